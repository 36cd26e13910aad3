#include "verify/fixed.h"

#include "git/git.h"
#include "io/files.h"
#include "lint/parse/language.h"
#include "math/odds.h"
#include "process/scratch.h"
#include "verify/stages.h"
#include "verify/verify.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The user's settings for git must not change the patch. */
#define DIFF                                                                                       \
	"-c", "diff.relative=false", "diff", "--binary", "--no-color", "--no-ext-diff",            \
		"--no-textconv", "--no-renames", "--ignore-submodules", "--src-prefix=a/",         \
		"--dst-prefix=b/", "-U3"

/* A new file may be part of a fix if it is source code; reports and logs lie about too. */
static void add_new_files(struct fg_buf *patch, const char *root,
			  const struct fg_worktree_settings *worktree)
{
	struct fg_git list = { .folder = root }, git = { .folder = root };

	fg_git(&list, "ls-files", "-z", "--others", "--exclude-standard", "--exclude=.*/",
	       "--exclude=node_modules", "--exclude=site-packages", NULL);
	for (const char *path = NULL; (path = fg_git_field(&list.out, path));) {
		bool lent = fg_strings_have(&worktree->scripts, path);

		for (size_t i = 0; i < worktree->links.count; i++)
			lent |= fg_starts_with(path, worktree->links.items[i]);
		if (lent || !fg_language_of_path(path))
			continue;
		fg_git(&git, DIFF, "--no-index", "--", "/dev/null", path, NULL);
		fg_buf_add(patch, fg_buf_text(&git.out), git.out.length);
	}
	fg_git_release(&git);
	fg_git_release(&list);
}

static void make_patch(struct fg_buf *patch, const char *unfixed, const struct fg_fixed_code *code,
		       const struct fg_worktree_settings *worktree)
{
	char *root = fg_git_rev_parse("--show-toplevel");
	char *fixed = code->revision ? fg_git_resolve_commit(code->revision) : NULL;
	const char *side = code->staged ? "--cached" : fixed ? fixed : "--no-color";
	struct fg_git git = { .folder = root, .as_in_hook = true };

	if (code->revision && !fixed)
		fg_die("'%s' names no commit", code->revision);
	if (!fg_git(&git, DIFF, unfixed, side, "--", ".", ":!.flakeguard", NULL))
		fg_die("cannot tell what has changed: %s", fg_buf_text(&git.problem));
	fg_buf_add(patch, fg_buf_text(&git.out), git.out.length);
	if (!fixed && !code->staged)
		add_new_files(patch, root, worktree);
	fg_git_release(&git);
	free(fixed);
	free(root);
}

/* Returns the `verify` record, or NULL if `revision` names no commit or nothing has changed. */
static cJSON *verify_since(const char *revision, struct fg_verify_settings settings,
			   const struct fg_fixed_code *code)
{
	char *commit = fg_git_resolve_commit(revision);
	struct fg_buf patch = { 0 };
	cJSON *record = NULL;

	if (commit)
		make_patch(&patch, commit, code, &settings.checks.worktree);
	if (patch.length) {
		char *scratch = fg_scratch_make(), *path = fg_format("%s/fix.patch", scratch);

		fg_replace_file(path, patch.data, patch.length);
		settings.patch = path;
		settings.revision = commit;
		record = fg_verify(&settings);
		fg_scratch_remove(scratch);
		free(scratch);
		free(path);
	}
	fg_buf_release(&patch);
	free(commit);
	return record;
}

static bool saw_failure(const cJSON *verified)
{
	return verified && fg_json_count(fg_stage_record(verified, FG_STAGE_BASELINE), "failures");
}

/* HEAD comes first, because it differs least. If the test passes there, the fix is committed. */
static cJSON *verify_fix(const struct fg_verify_settings *settings,
			 const struct fg_fixed_code *code)
{
	char *named = code->unfixed ? fg_git_resolve_commit(code->unfixed) : NULL;

	if (code->unfixed && !named)
		fg_die("--unfixed: '%s' names no commit", code->unfixed);
	cJSON *verified = verify_since(named ? named : "HEAD", *settings, code);
	char *head = fg_git_resolve_commit("HEAD");

	if (!named && !saw_failure(verified) && code->found_at && fg_git_is_hash(code->found_at) &&
	    head && !fg_starts_with(head, code->found_at)) {
		cJSON *earlier = verify_since(code->found_at, *settings, code);

		if (earlier) {
			cJSON_Delete(verified);
			verified = earlier;
		}
	}
	free(head);
	free(named);
	return verified;
}

int fg_verify_fixed(cJSON *record, struct fg_verify_settings settings,
		    const struct fg_fixed_code *code)
{
	double began = fg_process_clock();

	settings.allow_test_changes = true;
	cJSON *verified = verify_fix(&settings, code), *rerun = fg_json_set_object(record, "rerun");
	const cJSON *target = verified ? fg_stage_record(verified, FG_STAGE_TARGET) : NULL;
	long runs = fg_json_count(target, "runs"), failures = fg_json_count(target, "failures");
	bool fixed = fg_json_is(verified, "result", "verified");
	bool refuted = fg_json_is(verified, "result", "refuted");

	fg_json_set_text(rerun, "result",
			 fixed			 ? "transient"
			 : !refuted || !failures ? "error"
			 : failures < runs	 ? "flaky"
						 : "failing");
	fg_json_set_text(
		rerun, "why",
		verified
			? fg_json_text(verified, "why")
			: "No unfixed code differs from this, so it cannot be seen to fail. If the fix is committed, give --unfixed REV.");
	fg_json_set_count(rerun, "planned", fg_json_count(target, "needed"));
	fg_json_set_count(rerun, "runs", runs);
	fg_json_set_count(rerun, "passes", runs - failures);
	fg_json_set_count(rerun, "failures", failures);
	fg_json_set_real(rerun, "seconds", round((fg_process_clock() - began) * 1000) / 1000);
	fg_json_set_flag(rerun, "fixed", fixed);
	if (fixed)
		fg_json_set_real(rerun, "possible_rate", fg_odds_possible_rate(runs));
	if (failures) {
		fg_json_set_text(rerun, "message", fg_json_text(target, "message"));
		fg_json_set_text(rerun, "output", fg_json_text(target, "output"));
	}
	if (verified) {
		cJSON_DeleteItemFromObjectCaseSensitive(verified, "patch");
		cJSON_AddItemToObject(rerun, "proof", verified);
	}
	return fixed ? FG_EXIT_OK : refuted ? FG_EXIT_NO : FG_EXIT_TROUBLE;
}
