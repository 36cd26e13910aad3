#include "lint/inputs.h"

#include "git/git.h"
#include "io/files.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* With this much context a diff holds each file whole, so the work tree is not needed. */
#define WHOLE_DIFF                                                                                 \
	"diff", "--unified=100000000", "--find-renames", "--diff-filter=du", "--no-color",         \
		"--no-ext-diff", "--no-textconv", "--ignore-submodules", "--src-prefix=a/",        \
		"--dst-prefix=b/"

static void check_saved_diff(struct fg_lint_session *session, const char *path)
{
	struct fg_buf text = { 0 };
	fg_diff diff = { 0 };

	fg_diff_read(&diff, &text, path);
	fg_lint_session_check_diff(session, &diff, true);
	fg_diff_release(&diff);
	fg_buf_release(&text);
}

static void check_file(struct fg_lint_session *session, const char *location, const char *path)
{
	struct fg_buf text = { 0 };

	fg_read_file(location, &text);
	if (memchr(fg_buf_text(&text), 0, text.length))
		fg_warn("%s: passed over, as it is not UTF-8 text", path);
	fg_lint_session_check_text(session, path, &text);
	fg_buf_release(&text);
}

/* Symbolic links are not followed, since they may form a loop or lead out of the project. */
static void check_tree(struct fg_lint_session *session, const char *path, bool vendored)
{
	char *location =
		*path == '/' ? fg_strdup(path) : fg_format("%s/%s", session->project.top, path);
	fg_strings names = { 0 };
	struct stat status;

	if (lstat(location, &status))
		fg_die_errno("cannot open %s", location);
	if (S_ISREG(status.st_mode) && fg_project_is_test_file(&session->project, path))
		check_file(session, location, path);
	if (S_ISDIR(status.st_mode) && !vendored)
		fg_list_folder(location, &names);
	for (size_t i = 0; i < names.count; i++) {
		char *below = fg_format("%s%s%s", path, *path ? "/" : "", names.items[i]);

		check_tree(session, below, fg_project_is_vendored(names.items[i]));
		free(below);
	}
	fg_strings_release(&names);
	free(location);
}

void fg_lint_check_operand(struct fg_lint_session *session, const char *operand)
{
	if (fg_equal(operand, "-") || FG_ENDS_WITH_ANY(operand, ".diff", ".patch") ||
	    fg_starts_with(operand, "/dev/")) {
		check_saved_diff(session, operand);
		return;
	}
	if (!fg_exists(operand))
		fg_die("cannot open %s: no such file or folder", operand);
	char *path = fg_project_from_top(&session->project, operand);

	if (fg_is_folder(operand))
		check_tree(session, path, false);
	else if (fg_language_of_path(path))
		check_file(session, operand, path);
	else
		fg_warn("%s: passed over, as its language is unknown; give a diff on standard input",
			operand);
	free(path);
}

static void check_git_diff(struct fg_lint_session *session, struct fg_git *git, const char *against)
{
	fg_diff diff = { 0 };

	if (!fg_git(git, WHOLE_DIFF, against, "--", NULL))
		fg_die("cannot read the change: %s", fg_buf_text(&git->problem));
	fg_diff_parse(&diff, &git->out, "git diff");
	fg_lint_session_check_diff(session, &diff, false);
	fg_diff_release(&diff);
}

static struct fg_git open_git(const struct fg_lint_session *session, const char *flag)
{
	struct fg_git git = { .folder = session->project.top, .as_in_hook = true };

	if (!fg_git(&git, "rev-parse", "--git-dir", NULL))
		fg_die("%s needs a git work tree (%s)", flag, fg_buf_text(&git.problem));
	return git;
}

void fg_lint_check_staged(struct fg_lint_session *session)
{
	struct fg_git git = open_git(session, "--staged");

	check_git_diff(session, &git, "--cached");
	fg_git_release(&git);
}

void fg_lint_check_since(struct fg_lint_session *session, const char *ref)
{
	struct fg_git git = open_git(session, "--base");

	if (*ref == '-' || !fg_git(&git, "merge-base", ref, "HEAD", NULL))
		fg_die("cannot find where HEAD left '%s'; check the name, and fetch it with its "
		       "history (fetch-depth: 0 in GitHub Actions)",
		       ref);
	char *range = fg_format("%s..HEAD", fg_trim(git.out.data));

	check_git_diff(session, &git, range);
	free(range);
	fg_git_release(&git);
}
