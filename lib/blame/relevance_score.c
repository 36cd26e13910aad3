/* The signs that a changed file matters to a test. The weights are chosen, not measured. */
#include "blame/relevance.h"

#include "base/glob.h"
#include "base/text.h"
#include "git/paths.h"

#include <stdlib.h>
#include <string.h>

/* The scores of a file that shows no sign. */
#define ANY_CODE 0.1
#define DOCUMENTATION 0.01

struct candidate {
	const struct fg_relevance *relevance;
	const char *path, *name;
	const char *test; /* the test's file, or "" */
	char *module, *stem;
};

static bool matches_any(const char *const *globs, const char *text)
{
	for (; *globs; globs++)
		if (fg_glob_match(*globs, text))
			return true;
	return false;
}

/* A new string: "cart" for cart.py, test_cart.py, cart.spec.ts and CartTest.java. */
static char *stem_of(const char *path)
{
	static const char *const ends[] = { "_test", "_tests", "_spec", "-test",
					    "Test",  "Tests",  "Spec" };
	const char *name = fg_file_name(path);

	if (fg_starts_with(name, "test_"))
		name += strlen("test_");
	char *stem = fg_strndup(name, strcspn(name, "."));

	for (size_t i = 0; i < FG_LENGTH(ends); i++)
		if (fg_ends_with(stem, ends[i]))
			stem[strlen(stem) - strlen(ends[i])] = '\0';
	fg_lowercase(stem);
	return stem;
}

static bool is_test_file(const struct candidate *file)
{
	return fg_equal(file->path, file->test);
}

static bool is_installed(const char *path)
{
	return strstr(path, "site-packages/") || strstr(path, "node_modules/") ||
	       strstr(path, "/lib/python");
}

/* The test's own file is in nearly every traceback, so being there says nothing more about it. */
static bool is_in_traceback(const struct candidate *file)
{
	for (size_t i = 0; i < file->relevance->mentioned.count && !is_test_file(file); i++) {
		const char *mention = file->relevance->mentioned.items[i];

		if (!fg_equal(fg_file_name(mention), file->name))
			continue;
		/* An installed copy of src/shop/cart.py is site-packages/shop/cart.py. */
		if (is_installed(mention)
			    ? fg_equal(fg_path_tail(mention), fg_path_tail(file->path))
			    : fg_path_ends_with(mention, file->path) ||
				      fg_path_ends_with(file->path, mention))
			return true;
	}
	return false;
}

static bool is_imported(const struct candidate *file)
{
	const struct fg_relevance *relevance = file->relevance;

	return !is_test_file(file) &&
	       (fg_map_finds(&relevance->tails, fg_path_tail(file->module)) != FG_NONE ||
		fg_map_finds(&relevance->imported, fg_file_name(file->module)) != FG_NONE);
}

static bool is_named_like_test(const struct candidate *file)
{
	char *stem = stem_of(file->test);
	bool same = *stem && fg_equal(stem, file->stem);

	free(stem);
	return same && !is_test_file(file);
}

static bool is_in_message(const struct candidate *file)
{
	return strlen(file->stem) > 3 && !is_test_file(file) && !is_in_traceback(file) &&
	       fg_map_finds(&file->relevance->words, file->stem) != FG_NONE;
}

/* Whether the file is in the test's folder, or in one that contains it. */
static bool is_above_test(const struct candidate *file)
{
	return *file->test &&
	       strncmp(file->path, file->test, (size_t)(file->name - file->path)) == 0;
}

static bool is_test_setup(const struct candidate *file)
{
	static const char *const globs[] = { "conftest.py",    "pytest.ini",	  "jest.config.*",
					     "jest.setup.*",   "vitest.config.*", "setupTests.*",
					     "spec_helper.rb", "test_helper.*",	  NULL };

	return matches_any(globs, file->name) && is_above_test(file);
}

static bool is_build_setup(const struct candidate *file)
{
	static const char *const globs[] = { "*.lock",
					     "*-lock.*",
					     "requirements*.txt",
					     "constraints*.txt",
					     "package.json",
					     "pyproject.toml",
					     "setup.py",
					     "setup.cfg",
					     "tox.ini",
					     "environment*.y*ml",
					     "go.mod",
					     "go.sum",
					     "Cargo.toml",
					     "pom.xml",
					     "*.gradle",
					     "*.gradle.kts",
					     "Gemfile",
					     "*.csproj",
					     "CMakeLists.txt",
					     "Makefile",
					     "Dockerfile*",
					     NULL };

	return matches_any(globs, file->name) || fg_starts_with(file->path, ".github/workflows/");
}

static bool is_beside_test(const struct candidate *file)
{
	return is_above_test(file) && !is_test_file(file) && !is_test_setup(file) &&
	       fg_file_name(file->test) - file->test == file->name - file->path;
}

static bool is_documentation(const struct candidate *file)
{
	static const char *const globs[] = { "*.md",	 "*.rst",      "*.adoc",
					     "LICENSE*", "CHANGE*",    "README*",
					     "AUTHORS*", "CODEOWNERS", NULL };

	return matches_any(globs, file->name) && !is_test_file(file) && !is_in_traceback(file);
}

static const struct sign {
	bool (*shows)(const struct candidate *file);
	double weight;
	const char *why;
} signs[] = {
	{ is_in_traceback, 0.8, "in the traceback" },
	{ is_test_file, 0.7, "the test's own file" },
	{ is_imported, 0.5, "imported by the test" },
	{ is_named_like_test, 0.45, "named like the test" },
	{ is_test_setup, 0.35, "sets the test up" },
	{ is_in_message, 0.3, "named in the failure's message" },
	{ is_build_setup, 0.25, "sets dependencies or the build" },
	{ is_beside_test, 0.05, "in the test's folder" },
};

double fg_relevance_score(const struct fg_relevance *relevance, const char *path,
			  struct fg_buf *why)
{
	struct candidate file = {
		.relevance = relevance,
		.path = path,
		.name = fg_file_name(path),
		.test = relevance->found ? relevance->found : relevance->file,
		.module = fg_path_module(path),
		.stem = stem_of(path),
	};
	bool documentation = is_documentation(&file);
	double irrelevant = 1 - (documentation ? DOCUMENTATION : ANY_CODE);

	fg_buf_cut(why, 0);
	for (size_t i = 0; i < FG_LENGTH(signs) && !documentation; i++) {
		if (!signs[i].shows(&file))
			continue;
		irrelevant *= 1 - signs[i].weight;
		fg_buf_addf(why, "%s%s", why->length ? "; " : "", signs[i].why);
	}
	if (!why->length)
		fg_buf_adds(why, documentation ? "documentation"
					       : "changed, with no known link to the test");
	free(file.module);
	free(file.stem);
	return 1 - irrelevant;
}
