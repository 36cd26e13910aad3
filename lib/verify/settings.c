#include "verify/settings.h"

#include "git/git.h"
#include "io/files.h"
#include "math/odds.h"
#include "worktree/scripts.h"

void fg_verify_check_proof_options(const struct fg_verify_settings *settings)
{
	if (settings->chance <= 0 || settings->chance >= 1)
		fg_usage_error("--fixed-chance must be above 0 and below 1");
	if (settings->rule_out <= 0 ||
	    fg_odds_passes_at_rate(settings->rule_out, settings->chance) >= FG_MOST_PASSES)
		fg_usage_error("--rule-out is too low for %d runs to show a fix", FG_MOST_PASSES);
	if (!settings->baseline_runs)
		fg_usage_error("--baseline-runs must be at least 1");
}

/* Installed packages are the same with and without a patch, unless a setup installs them. */
static void link_packages(struct fg_worktree_settings *worktree)
{
	static const char *const folders[] = { "node_modules", ".venv", "vendor" };
	struct fg_git git = { .folder = "." };

	if (worktree->links.count || (worktree->setup && *worktree->setup))
		return;
	for (size_t i = 0; i < FG_LENGTH(folders); i++)
		if (fg_is_folder(folders[i]) && fg_git(&git, "ls-files", "--", folders[i], NULL) &&
		    !git.out.length)
			fg_strings_add(&worktree->links, folders[i]);
	fg_git_release(&git);
}

/* As fg-bisect does, so that one command serves both. */
void fg_verify_find_untracked(struct fg_verify_checks *checks, fg_strings *kept)
{
	const char *const shell[] = { checks->target, checks->smoke, checks->invariant };
	struct fg_buf commands = { 0 }, contents = { 0 };

	for (size_t i = 0; i < FG_LENGTH(shell); i++)
		fg_buf_addf(&commands, " %s", shell[i] ? shell[i] : "");
	char *as_words[] = { commands.data, NULL };

	fg_scripts_find(&checks->worktree, as_words, &contents, kept);
	/* A runner of the user's own may look for the code beside itself. */
	if (checks->launcher.runner_path)
		fg_scripts_find(&checks->worktree, (char *[]){ checks->launcher.runner_path, NULL },
				&contents, kept);
	if (checks->launcher.command)
		fg_scripts_find(&checks->worktree, checks->launcher.command, &contents, kept);
	link_packages(&checks->worktree);
	fg_buf_release(&commands);
	fg_buf_release(&contents);
}

void fg_verify_take_finding(struct fg_verify_settings *settings, const struct fg_finding *finding)
{
	struct fg_condition *under = &settings->checks.launcher.under, found = { 0 };
	struct fg_buf given_flags = { 0 }, found_flags = { 0 };
	bool given = !fg_condition_is_empty(under);

	for (size_t i = 0; i < finding->under.count; i++) {
		const char *expected = fg_condition_parse(&found, finding->under.items[i]);

		if (expected && !given)
			fg_die("bad condition '%s' in the finding of '%s': expected %s; run fg-audit again, or give --under",
			       finding->under.items[i], finding->test, expected);
	}
	fg_condition_add_flags(&given_flags, under);
	fg_condition_add_flags(&found_flags, &found);
	/* Another condition may provoke another failure. */
	if (!given || fg_equal(fg_buf_text(&given_flags), fg_buf_text(&found_flags))) {
		settings->message = finding->message;
		settings->signature = finding->signature;
	}
	if (!settings->checks.file || !*settings->checks.file)
		settings->checks.file = finding->file;
	if (given)
		fg_condition_release(&found);
	else
		*under = found;
	if (!given && found_flags.length)
		fg_warn("from the test's finding:%s", found_flags.data);
	fg_buf_release(&given_flags);
	fg_buf_release(&found_flags);
}
