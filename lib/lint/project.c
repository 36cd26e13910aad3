#include "lint/project.h"

#include "base/glob.h"
#include "git/paths.h"
#include "io/files.h"
#include "lint/check.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Matched against the path with a slash before it. */
static const char *const usual_tests[] = {
	"*/test/*", "*/tests/*",   "*/testing/*", "*/__tests__/*", "*/spec/*", "*/specs/*",
	"*/e2e/*",  "*/cypress/*", "*Test/*",	  "*Tests/*",	   "*/test_*", "*/test-*",
	"*/test.*", "*/tests.*",   "*_test.*",	  "*_tests.*",	   "*-test.*", "*.test.*",
	"*_spec.*", "*-spec.*",	   "*.spec.*",	  "*.cy.*",	   "*.e2e.*",  "*Test.*",
	"*Tests.*", "*IT.java",	   "*IT.kt",	  "*Spec.*",	   "*Specs.*",
};

static const char *const foreign_folders[] = { "node_modules", "vendor", "third_party",
					       "site-packages", "testdata" };

static bool is_top(const char *folder, size_t length)
{
	char *marker = fg_format("%.*s/.git", (int)length, folder);
	bool found = fg_exists(marker);

	free(marker);
	return found;
}

void fg_project_open(struct fg_project *project)
{
	char *current = realpath(".", NULL);

	if (!current)
		fg_die_errno("cannot find the current folder");
	size_t whole = fg_equal(current, "/") ? 0 : strlen(current), length = whole;

	while (length && !is_top(current, length))
		while (current[--length] != '/')
			;
	if (!length)
		length = whole;
	*project = (struct fg_project){ .top = fg_strndup(current, length) };
	project->here = length < whole ? fg_format("%s/", current + length + 1) : fg_strdup("");
	free(current);
}

void fg_project_release(struct fg_project *project)
{
	free(project->top);
	free(project->here);
	fg_strings_release(&project->only);
	fg_strings_release(&project->never);
}

/* A pattern names files, or a folder of them. One without a slash in it applies at any depth. */
void fg_project_add_test_path(struct fg_project *project, const char *pattern)
{
	fg_strings *globs = *pattern == '!' ? &project->never : &project->only;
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

bool fg_is_foreign_folder(const char *name)
{
	for (size_t i = 0; i < FG_LENGTH(foreign_folders); i++)
		if (fg_equal(name, foreign_folders[i]))
			return true;
	return false;
}

bool fg_is_usual_test_path(const char *rooted)
{
	for (size_t i = 0; i < FG_LENGTH(usual_tests); i++)
		if (fg_glob_match(usual_tests[i], rooted))
			return true;
	return false;
}

/* Rust keeps tests in any of its files. */
static bool has_usual_name(const char *rooted)
{
	char *parts = fg_strdup(rooted), *rest = NULL;
	bool foreign = false;

	for (char *part = strtok_r(parts, "/", &rest); part; part = strtok_r(NULL, "/", &rest))
		foreign = foreign || fg_is_foreign_folder(part);
	free(parts);
	return !foreign && (fg_is_usual_test_path(rooted) || fg_ends_with(rooted, ".rs"));
}

bool fg_project_holds_tests(const struct fg_project *project, const char *path)
{
	if (!fg_lint_language(path))
		return false;
	char *rooted = fg_format("/%s", path);
	bool holds = !fg_glob_find(&project->never, rooted) &&
		     (project->only.count ? fg_glob_find(&project->only, rooted) != NULL
					  : has_usual_name(rooted));

	free(rooted);
	return holds;
}

char *fg_project_from_top(const struct fg_project *project, const char *typed)
{
	char *real = fg_path_real(typed);
	const char *inside = fg_path_inside(real, project->top);
	char *path = fg_strdup(inside ? inside : real);

	free(real);
	return path;
}

char *fg_project_from_here(const struct fg_project *project, const char *path)
{
	struct fg_buf out = { 0 };
	const char *here = *path == '/' ? "" : project->here;

	for (size_t part; *here && !strncmp(here, path, part = strcspn(here, "/") + 1);) {
		here += part;
		path += part;
	}
	for (; *here; here++)
		if (*here == '/')
			fg_buf_adds(&out, "../");
	fg_buf_adds(&out, path);
	return fg_buf_take(&out);
}

char *fg_project_locate(const struct fg_project *project, const char *untrusted_path)
{
	char *joined = *untrusted_path == '/' ? fg_strdup(untrusted_path)
					      : fg_format("%s/%s", project->top, untrusted_path);
	char *real = realpath(joined, NULL);
	struct stat status;

	free(joined);
	if (real && fg_path_inside(real, project->top) && !stat(real, &status) &&
	    S_ISREG(status.st_mode))
		return real;
	free(real);
	return NULL;
}
