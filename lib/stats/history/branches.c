#include "stats/history/branches.h"

#include "base/text.h"

#include <stdlib.h>

static const char *choose_mainline(struct fg_history *history)
{
	if (history->window.branch)
		return fg_branch_short_name(history->window.branch);
	for (size_t i = 0; i < history->runs.count; i++) {
		const char *const *text = history->runs.items[i].first->text;

		fg_mainline_vote_add(&history->vote, text[FG_COL_EVENT], text[FG_COL_BRANCH]);
	}
	return fg_history_intern(history, fg_mainline_vote_result(&history->vote, NULL));
}

/* Its number in `lines`. Where the branch does not tell changes apart, the commit or the run must.
 */
static uint32_t line_of(struct fg_map *lines, const char *mainlines, const struct fg_run *run)
{
	const char *const *text = run->first->text, *branch = text[FG_COL_BRANCH];
	long number = fg_branch_pull_request(branch);
	bool names_mainline = fg_mainline_matches(mainlines, branch);

	if (run->kind == FG_RUN_MAINLINE)
		return fg_map_addf(lines, "mainline %s", *branch ? branch : mainlines);
	if (number)
		return fg_map_addf(lines, "number %ld", number);
	if (names_mainline && fg_event_hides_head(text[FG_COL_EVENT]))
		return fg_map_addf(lines, "run %s", text[FG_COL_RUN]);
	if (*branch && !(names_mainline && run->kind == FG_RUN_QUEUE))
		return fg_map_addf(lines, "branch %s", branch);
	return *text[FG_COL_COMMIT] ? fg_map_addf(lines, "commit %s", text[FG_COL_COMMIT])
				    : fg_map_addf(lines, "run %s", text[FG_COL_RUN]);
}

static uint32_t series_of(struct fg_map *series, const struct fg_run *run)
{
	if (run->kind == FG_RUN_MAINLINE)
		return fg_map_addf(series, "line %u", run->line);
	if (run->kind != FG_RUN_QUEUE)
		return fg_map_adds(series, "changes");
	char *base = fg_queue_base(run->first->text[FG_COL_EVENT], run->first->text[FG_COL_BRANCH]);
	uint32_t number = fg_map_addf(series, "queue %s", base);

	free(base);
	return number;
}

/* A branch that stays on an old commit for more runs than this has been reset to it. */
enum { OLD_COMMIT_RUNS = 2 };

/* Commits are numbered as they first appear, so a lower number than the tip's is an older one. */
static void find_old_commits(struct fg_history *history)
{
	struct fg_map commits = { 0 };
	struct tip {
		uint32_t commit, in_a_row;
	} *tips = fg_alloc(history->lines, sizeof(*tips));

	for (uint32_t i = history->first_in_margin; i < history->runs.count; i++) {
		struct fg_run *run = &history->runs.items[i];
		struct tip *tip = &tips[run->line];

		if (run->kind != FG_RUN_MAINLINE || !*fg_run_commit(history, i))
			continue;
		uint32_t commit =
			fg_map_addf(&commits, "%u %s", run->line, fg_run_commit(history, i));

		tip->in_a_row = commit < tip->commit ? tip->in_a_row + 1 : 0;
		run->old_commit = tip->in_a_row && tip->in_a_row <= OLD_COMMIT_RUNS;
		tip->commit = run->old_commit ? tip->commit : commit;
	}
	fg_map_release(&commits);
	free(tips);
}

/*
 * With no run of a mainline or its queue in the window, the changes are all there is to go by. But
 * if the user named a mainline and only other branches have runs, the name is probably wrong.
 */
static bool has_only_changes(const struct fg_history *history, bool named)
{
	bool any = false;

	for (size_t i = history->first_run; i < history->runs.count; i++) {
		enum fg_run_kind kind = history->runs.items[i].kind;

		if (kind <= FG_RUN_QUEUE || (named && kind == FG_RUN_BRANCH))
			return false;
		any = true;
	}
	return any;
}

void fg_history_mark_branches(struct fg_history *history)
{
	const char *mainlines = history->window.branch = choose_mainline(history);
	struct fg_map lines = { 0 }, series = { 0 };

	for (size_t i = 0; i < history->runs.count; i++) {
		struct fg_run *run = &history->runs.items[i];

		run->kind = fg_run_kind_of(mainlines, run->first->text[FG_COL_EVENT],
					   run->first->text[FG_COL_BRANCH]);
		run->line = line_of(&lines, mainlines, run);
		run->series = series_of(&series, run);
	}
	history->lines = fg_map_count(&lines);
	history->only_changes = has_only_changes(history, *mainlines);
	for (size_t i = 0; i < history->runs.count; i++) {
		struct fg_run *run = &history->runs.items[i];

		run->mainline = run->kind <= FG_RUN_QUEUE ||
				(history->only_changes && i >= history->first_run);
	}
	fg_map_release(&lines);
	fg_map_release(&series);
	find_old_commits(history);
}
