#include "git/test_paths.h"

#include "base/glob.h"

#include <string.h>

static const char *const usual_tests[] = {
	"*/test/*", "*/tests/*",   "*/testing/*", "*/__tests__/*", "*/spec/*", "*/specs/*",
	"*/e2e/*",  "*/cypress/*", "*Test/*",	  "*Tests/*",	   "*/test_*", "*/test-*",
	"*/test.*", "*/tests.*",   "*_test.*",	  "*_tests.*",	   "*-test.*", "*.test.*",
	"*_spec.*", "*-spec.*",	   "*.spec.*",	  "*.cy.*",	   "*.e2e.*",  "*Test.*",
	"*Tests.*", "*IT.java",	   "*IT.kt",	  "*Spec.*",	   "*Specs.*",
};

void fg_test_paths_release(struct fg_test_paths *paths)
{
	fg_strings_release(&paths->include);
	fg_strings_release(&paths->exclude);
}

void fg_test_paths_add(struct fg_test_paths *paths, const char *pattern)
{
	fg_strings *globs = *pattern == '!' ? &paths->exclude : &paths->include;
	struct fg_buf glob = { 0 };

	pattern += *pattern == '!';
	const char *slash = strchr(pattern, '/');

	fg_buf_adds(&glob, slash && slash[1] ? "/" : "*/");
	pattern += fg_starts_with(pattern, "./") || fg_equal(pattern, ".");
	for (pattern += *pattern == '/'; *pattern; pattern++) {
		fg_buf_addc(&glob, *pattern);
		if (fg_starts_with(pattern, "**/")) /* any folders, or none */
			pattern += 2;
	}
	if (fg_ends_with(fg_buf_text(&glob), "/"))
		fg_buf_cut(&glob, glob.length - 1);
	fg_strings_add(globs, fg_buf_text(&glob));
	fg_buf_adds(&glob, "/*");
	FG_PUSH(*globs, fg_buf_take(&glob));
}

bool fg_test_paths_is_usual(const char *rooted)
{
	for (size_t i = 0; i < FG_LENGTH(usual_tests); i++)
		if (fg_glob_match(usual_tests[i], rooted))
			return true;
	return false;
}
