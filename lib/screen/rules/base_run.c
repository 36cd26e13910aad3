#include "screen/rules/base_run.h"

#include "run/single_run.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_documentation(const char *path)
{
	return FG_ENDS_WITH_ANY(path, ".md", ".rst", ".adoc") ||
	       FG_EQUALS_ANY(fg_file_name(path), "README", "README.txt", "LICENSE", "LICENSE.txt",
			     "CHANGELOG", "NEWS", "AUTHORS");
}

bool fg_is_only_documentation(const struct fg_changeset *change)
{
	for (size_t i = 0; i < change->paths.count; i++)
		if (!is_documentation(change->paths.items[i]))
			return false;
	return true;
}

enum fg_base_overlap fg_base_overlap(struct fg_changeset *change, const struct fg_job *job)
{
	const char *commit = job->text[FG_COL_COMMIT];

	if (!*commit || commit[strspn(commit, "0123456789abcdef")] ||
	    !fg_git(&change->git, "diff-tree", "-r", "-z", "--name-only", commit, change->base,
		    "--", NULL))
		return FG_BASE_OVERLAP_UNKNOWN;
	for (const char *path = NULL; (path = fg_git_field(&change->git.out, path));)
		if (fg_strings_have(&change->paths, path))
			return FG_BASE_OVERLAP_SOME;
	return FG_BASE_OVERLAP_NONE;
}

bool fg_base_run_is_useful(struct fg_screening *screening, const struct fg_base_results *stored)
{
	const struct fg_screen_settings *settings = &screening->settings;
	bool only_documentation = fg_is_only_documentation(&screening->change);

	if (!screening->can_rerun || screening->edited ||
	    (screening->suite_run && screening->suite_run->no_reruns))
		return false;
	if (settings->allow_broken)
		return only_documentation ||
		       (stored->streak &&
			fg_base_overlap(&screening->change, stored->seen) == FG_BASE_OVERLAP_NONE);
	/* Nobody has asked for it, so it must be sure to run the test as the suite did. */
	return only_documentation && screening->suite_run && screening->suite_run->runner;
}

/* A link that cannot be made would end the program, and the verdict matters more. */
static void add_link(struct fg_base_run *base, const char *path)
{
	char *real = fg_path_real(path);

	if (fg_exists(path) && fg_path_is_below(real, base->screening->change.root))
		fg_strings_add(&base->settings.links, path);
	free(real);
}

static void choose_settings(struct fg_base_run *base)
{
	const struct fg_worktree_settings *given = &base->screening->settings.worktree;

	base->settings = *given;
	base->settings.links = (fg_strings){ 0 };
	for (size_t i = 0; i < given->links.count; i++)
		add_link(base, given->links.items[i]);
	if (given->links.count || (given->setup && *given->setup))
		return;
	add_link(base, "node_modules");
	add_link(base, ".venv");
}

static void open_worktree(struct fg_base_run *base)
{
	const struct fg_changeset *change = &base->screening->change;
	struct fg_launcher *launcher = &base->launcher;

	fg_warn("running the failed tests at the base, %.7s, to see whether they fail there too",
		change->base);
	choose_settings(base);
	fg_worktree_open(&base->tree, &base->settings);
	base->ready =
		fg_worktree_checkout(&base->tree, change->base) && fg_worktree_set_up(&base->tree);
	if (!base->ready)
		fg_warn("warning: %s",
			fg_screening_sanitize(base->screening, fg_buf_text(&base->tree.problem),
					      200));
	*launcher = base->screening->settings.launcher;
	fg_launcher_enter(launcher, &base->tree);
	/* The project's own runner may look for the code beside itself. */
	const char *inner = launcher->runner_path && strchr(launcher->runner, '/')
				    ? fg_path_inside(launcher->runner_path, change->root)
				    : NULL;

	if (!inner)
		return;
	launcher->runner_path = base->own_runner = fg_format("%s/%s", base->tree.top, inner);
	base->ready &= access(base->own_runner, X_OK) == 0;
}

static enum fg_base_outcome run_once(const struct fg_base_run *base,
				     const struct fg_run_outcome *outcome)
{
	struct fg_single_run run = { 0 };
	fg_signed_failures seen = { 0 };
	enum fg_base_outcome result = FG_BASE_UNKNOWN;

	fg_single_run_execute(&run, &base->launcher,
			      outcome->raw_id ? outcome->raw_id : outcome->test, outcome->file);
	if (run.trial == FG_TRIAL_PASSED) {
		result = FG_BASE_PASSED;
	} else if (run.trial == FG_TRIAL_FAILED) {
		fg_sign_failures(&seen, run.message, run.detail);
		result = fg_base_failures_cover(outcome, seen.items, seen.count)
				 ? FG_BASE_FAILED_ALIKE
				 : FG_BASE_FAILED_OTHERWISE;
	}
	free(seen.items);
	fg_single_run_release(&run);
	return result;
}

enum fg_base_outcome fg_base_run_test(struct fg_base_run *base,
				      const struct fg_run_outcome *outcome, long runs)
{
	if (base->tests >= base->screening->settings.max_reruns)
		return FG_BASE_UNKNOWN;
	if (!base->tests++)
		open_worktree(base);
	enum fg_base_outcome result = base->ready ? FG_BASE_FAILED_ALIKE : FG_BASE_UNKNOWN;

	while (result == FG_BASE_FAILED_ALIKE && runs-- > 0)
		result = run_once(base, outcome);
	return result;
}

void fg_base_run_release(struct fg_base_run *base)
{
	fg_worktree_close(&base->tree);
	fg_strings_release(&base->settings.links);
	free(base->own_runner);
}
