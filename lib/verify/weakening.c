#include "verify/weakening.h"

#include "base/regex.h"
#include "git/git.h"
#include "io/files.h"
#include "lint/parse/language.h"

#include <stdlib.h>
#include <string.h>

/* How many files that mention the target's name are searched for it. */
enum { MAX_TEST_FILES = 20 };

static struct fg_regex expected_output = {
	.source =
		"(?i)(?:^|[/._-])(?:expected|expect|golden|goldens|snap|snaps|snapshots?|approved|"
		"baselines?|ambr)(?:$|[/._-])|\\.(?:out|stdout|stderr)$"
};
static struct fg_regex script = {
	.source = "(?i)\\.(?:sh|bash|bats|t|pl|pm|php|c|cc|cpp|h|exs?|swift|scala|lua|dart|feature|"
		  "robot)$"
};
static struct fg_regex check_script = {
	.source = "(?i)^(?:(?:checks?|tests?|verify|ci|smoke.*|invariant.*|check[-_].*)\\.sh|"
		  "run[-_]?(?:tests|checks)(?:\\..*)?)$"
};
static struct fg_regex build_script = { .source = "(?i)^(?:gnu)?makefile|\\.mk$|^justfile$" };
static struct fg_regex compares = { .source = "(?m)^[^#\\n]*\\b(?:cmp|diff|assert\\w*)\\s" };
static struct fg_regex prose = { .source = "(?i)(?:^|/)(?:readme|changelog)[^/]*$" };

/* With "" for a revision, git reads the index, which has the patch. */
static char *contents(const struct fg_verification *v, const char *revision, const char *path)
{
	struct fg_git git = { .folder = v->after.tree.top };
	char *object = fg_format("%s:./%s", revision, path);

	fg_git(&git, "cat-file", "blob", object, NULL);
	char *text = fg_buf_take(&git.out);

	fg_git_release(&git);
	free(object);
	return text;
}

static struct fg_test_file read_file(struct fg_verification *v, const char *path)
{
	char *before = contents(v, v->after.tree.commit, path), *after = contents(v, "", path);
	struct fg_test_file file;

	fg_test_file_read(&file, path, before, after, &v->arena);
	free(before);
	free(after);
	return file;
}

/* The last word of the test's own name, without parameters or subtests. */
static char *last_word(const char *id)
{
	char *copy = fg_strndup(id, strcspn(id + 1, "[") + 1), *word = copy;

	for (char *joint; (joint = strstr(word, "::"));)
		word = joint + 2;
	if (strrchr(word, ' '))
		word = strrchr(word, ' ') + 1;
	word = fg_strndup(word, strcspn(word, "/("));
	free(copy);
	return word;
}

static bool has_fixed_test(const struct fg_test_file *file, const char *id)
{
	FG_EACH_STATEMENT (old, file->before)
		if (fg_test_name_fits(old->test, id))
			return true;
	return false;
}

static bool is_named_in(const char *id, const char *path)
{
	char *stem = fg_strndup(fg_file_name(path), strcspn(fg_file_name(path), "."));
	bool named = *stem && strstr(id, stem);

	free(stem);
	return named;
}

void fg_weakening_find_test(struct fg_verification *v)
{
	const struct fg_verify_checks *checks = &v->settings->checks;
	const char *id = v->fixed_test.id = checks->test;

	if (!id)
		return;
	struct fg_git git = { .folder = v->after.tree.top };
	char *word = last_word(id);
	long read = 0;

	fg_git(&git, "grep", "--cached", "-zlIF", "-e", word, NULL);
	/* The first round takes the files that the id names. */
	for (int round = 0; round < 2 && !v->test_files.count; round++)
		for (const char *path = NULL; (path = fg_git_field(&git.out, path));) {
			if (!fg_language_of_path(path) || is_named_in(id, path) == round ||
			    (round && !fg_protected_has_test_name(path)) || ++read > MAX_TEST_FILES)
				continue;
			struct fg_test_file file = read_file(v, path);

			fg_fixed_test_find_calls(&v->fixed_test, &file);
			if (has_fixed_test(&file, id))
				FG_LIST_ADD(&v->arena, v->test_files, file);
		}
	if (v->test_files.count == 1 && fg_starts_with(id, v->test_files.items[0].path))
		v->fixed_test.path = v->test_files.items[0].path;
	v->fixed_test.only_tests_change = v->test_files.count > 0;
	v->fixed_test.has_suite = v->test_files.count && checks->launcher.runner_path &&
				  checks->runs_suite && !checks->smoke;
	for (size_t i = 0; i < v->patch.changes.count; i++)
		v->fixed_test.only_tests_change &=
			fg_protected_has_test_name(v->patch.changes.items[i].path);
	fg_git_release(&git);
	free(word);
}

/* Whether a line in these files of the unpatched commit has `before` and then the file's name. */
static bool is_mentioned(const struct fg_verification *v, const char *before, const char *path,
			 const char *files)
{
	struct fg_git git = { .folder = v->after.tree.top };
	struct fg_buf pattern = { 0 };

	fg_buf_adds(&pattern, before);
	for (const char *at = fg_file_name(path); *at; at++)
		fg_buf_addf(&pattern, "%s%c", strchr(".[\\()*+?{|^$", *at) ? "\\" : "", *at);
	fg_buf_adds(&pattern, "([^[:alnum:]_.-]|$)");
	bool found = fg_git(&git, "grep", "-qIE", "-e", pattern.data, v->after.tree.commit, "--",
			    files, ":!*.md", NULL);

	fg_buf_release(&pattern);
	fg_git_release(&git);
	return found;
}

static bool is_code(const char *path)
{
	return fg_language_of_path(path) || fg_regex_matches(&script, path);
}

static bool is_expected_output(const struct fg_verification *v, const char *path)
{
	return !is_code(path) && !fg_regex_matches(&prose, path) &&
	       (fg_regex_matches(&expected_output, path) ||
		is_mentioned(v, "(^|[^[:alnum:]_-])(cmp|diff) ([^|;&(]*[ /\"'])?", path, "."));
}

/* A fix may change what is printed, but a patch with nothing else in it only agrees with the bug.
 */
static bool changes_only_expected_output(const struct fg_verification *v)
{
	for (size_t i = 0; i < v->patch.changes.count; i++)
		if (!is_expected_output(v, v->patch.changes.items[i].path))
			return false;
	return true;
}

/* A script that a Makefile runs, or that compares things, may be a check that no command names. */
static void review_script(struct fg_verification *v, const char *path)
{
	char *before = contents(v, v->after.tree.commit, path), *after = contents(v, "", path);
	bool compared = fg_regex_matches(&compares, before);
	bool made = is_mentioned(v, "^\t[@-]?((ba)?sh +)?([^ ]*/)?", path, ":(icase)*makefile");

	if (made && compared && !fg_regex_matches(&compares, after))
		fg_object(&v->objection, FG_OBJECTION_PLAIN,
			  "The patch takes the comparison out of %s", path);
	else if (made || compared)
		fg_object(&v->objection, FG_OBJECTION_DOUBT,
			  "The patch edits %s, which may be part of a check", path);
	free(before);
	free(after);
}

static bool has_tests(const struct fg_test_file *file)
{
	FG_EACH_STATEMENT (old, file->before)
		if (old->opens_test)
			return true;
	return false;
}

static void review_doctests(struct fg_verification *v, const struct fg_test_file *source)
{
	char *before = fg_doctests_as_test(source->before.text),
	     *after = fg_doctests_as_test(source->after.text);
	struct fg_test_file file;

	fg_test_file_read(&file, source->path, before, after, &v->arena);
	fg_test_changes_review(&v->objection, &file, &(struct fg_fixed_test){ 0 });
	free(before);
	free(after);
}

static void review_protected(struct fg_verification *v, const struct fg_patch_change *change,
			     enum fg_protection protection)
{
	const char *path = change->path, *name = fg_file_name(path);
	const struct fg_test_file file = read_file(v, path);
	bool among_tests = fg_protected_has_test_name(path) || fg_ends_with(path, ".t");

	if (!change->added && fg_regex_matches(&check_script, name))
		fg_object(&v->objection, FG_OBJECTION_PLAIN, "The patch edits %s, a check's script",
			  path);
	else if (protection == FG_PROTECTED_NAMED && v->fixed_test.id &&
		 fg_ends_with(path, ".py") && !has_tests(&file) && strstr(file.before.text, ">>> "))
		review_doctests(v, &file);
	else if (change->link || protection == FG_PROTECTED_OWN ||
		 fg_regex_matches(&build_script, name) ||
		 (protection == FG_PROTECTED_NAMED && !among_tests && !has_tests(&file)))
		fg_object(&v->objection, FG_OBJECTION_DOUBT,
			  "The patch edits %s, which may be part of a check", path);
	else if (is_code(path) || fg_starts_with(file.before.text, "#!"))
		fg_test_changes_review(&v->objection, &file, &v->fixed_test);
	else if (!change->added && !fg_regex_matches(&prose, path) &&
		 (among_tests || strstr(path, "fixtures") || strstr(path, "data/")))
		fg_object(&v->objection, FG_OBJECTION_DOUBT,
			  "The patch edits %s, which may hold what a test expects", path);
	else
		fg_test_changes_review_configuration(&v->objection, &file);
	if (among_tests && file.language && !change->added)
		FG_LIST_ADD(&v->arena, v->edited_tests, file);
	if (!v->fixed_test.id && file.language)
		FG_LIST_ADD(&v->arena, v->test_files, file);
}

void fg_weakening_review(struct fg_verification *v, const struct fg_patch_change *change,
			 enum fg_protection protection)
{
	if (protection == FG_PROTECTED_EXEMPT)
		return;
	if (is_expected_output(v, change->path))
		fg_object(&v->objection,
			  !v->objection.weight && changes_only_expected_output(v)
				  ? FG_OBJECTION_PLAIN
				  : FG_OBJECTION_DOUBT,
			  "The patch edits expected output, in %s", change->path);
	else if (protection)
		review_protected(v, change, protection);
	else if (FG_ENDS_WITH_ANY(change->path, ".sh", ".bash"))
		review_script(v, change->path);
}
