/* Where a survey's text comes from: files, folders, saved diffs and git. */
#include "lint/survey.h"

#include "git/git.h"
#include "io/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* With so much context, a diff holds each file whole, as git has it. */
#define WHOLE_DIFF                                                                                 \
	"diff", "--unified=100000000", "--find-renames", "--diff-filter=du", "--no-color",         \
		"--no-ext-diff", "--no-textconv", "--ignore-submodules", "--src-prefix=a/",        \
		"--dst-prefix=b/"

static void survey_saved_diff(struct fg_survey *survey, const char *path)
{
	struct fg_buf text = { 0 };
	fg_diff diff = { 0 };

	fg_diff_read(&diff, &text, path);
	fg_survey_diff(survey, &diff, true);
	fg_diff_release(&diff);
	fg_buf_release(&text);
}

static void survey_file(struct fg_survey *survey, const char *location, const char *path)
{
	struct fg_buf text = { 0 };

	fg_read_file(location, &text);
	if (memchr(fg_buf_text(&text), 0, text.length))
		fg_warn("%s: passed over, as it is not UTF-8 text", path);
	fg_survey_whole(survey, path, &text);
	fg_buf_release(&text);
}

/* Links are not followed: they lead in circles, or out of the project. */
static void survey_entry(struct fg_survey *survey, const char *path, bool foreign)
{
	char *location =
		*path == '/' ? fg_strdup(path) : fg_format("%s/%s", survey->project.top, path);
	fg_strings names = { 0 };
	struct stat status;

	if (lstat(location, &status))
		fg_die_errno("cannot open %s", location);
	if (S_ISREG(status.st_mode) && fg_project_holds_tests(&survey->project, path))
		survey_file(survey, location, path);
	if (S_ISDIR(status.st_mode) && !foreign)
		fg_list_folder(location, &names);
	for (size_t i = 0; i < names.count; i++) {
		char *below = fg_format("%s%s%s", path, *path ? "/" : "", names.items[i]);

		survey_entry(survey, below, fg_is_foreign_folder(names.items[i]));
		free(below);
	}
	fg_strings_release(&names);
	free(location);
}

void fg_survey_operand(struct fg_survey *survey, const char *operand)
{
	if (fg_equal(operand, "-") || fg_ends_with(operand, ".diff") ||
	    fg_ends_with(operand, ".patch") || fg_starts_with(operand, "/dev/")) {
		survey_saved_diff(survey, operand);
		return;
	}
	if (!fg_exists(operand))
		fg_die("cannot open %s: no such file or folder", operand);
	char *path = fg_project_from_top(&survey->project, operand);

	if (fg_is_folder(operand))
		survey_entry(survey, path, false);
	else if (fg_lint_language(path))
		survey_file(survey, operand, path);
	else
		fg_warn("%s: passed over, as its language is unknown; give a diff on standard input",
			operand);
	free(path);
}

static void survey_git_diff(struct fg_survey *survey, struct fg_git *git, const char *against)
{
	fg_diff diff = { 0 };

	if (!fg_git(git, WHOLE_DIFF, against, "--", NULL))
		fg_die("cannot read the change: %s", fg_buf_text(&git->problem));
	fg_diff_parse(&diff, &git->out, "git diff");
	fg_survey_diff(survey, &diff, false);
	fg_diff_release(&diff);
}

static struct fg_git open_git(const struct fg_survey *survey, const char *flag)
{
	struct fg_git git = { .folder = survey->project.top, .as_in_hook = true };

	if (!fg_git(&git, "rev-parse", "--git-dir", NULL))
		fg_die("%s needs a git work tree (%s)", flag, fg_buf_text(&git.problem));
	return git;
}

void fg_survey_staged(struct fg_survey *survey)
{
	struct fg_git git = open_git(survey, "--staged");

	survey_git_diff(survey, &git, "--cached");
	fg_git_release(&git);
}

void fg_survey_since(struct fg_survey *survey, const char *ref)
{
	struct fg_git git = open_git(survey, "--base");

	if (*ref == '-' || !fg_git(&git, "merge-base", ref, "HEAD", NULL))
		fg_die("cannot find where HEAD left '%s'; check the name, and fetch it with its "
		       "history (fetch-depth: 0 in GitHub Actions)",
		       ref);
	char *range = fg_format("%s..HEAD", fg_trim(git.out.data));

	survey_git_diff(survey, &git, range);
	free(range);
	fg_git_release(&git);
}
