#include "classify/why.h"

#include "base/number.h"
#include "base/text.h"

void fg_why_add(struct fg_buf *why, const char *format, ...)
{
	if (why->length)
		fg_buf_addc(why, ' ');
	FG_BUF_ADD_VARARGS(why, format);
}

/* Adds " in windows-* and macos-*", or nothing if the scope is every cell. */
static void add_cells(struct fg_buf *why, const struct fg_record_scope *scope)
{
	enum { MOST_NAMED = 3 };
	size_t count = scope->cell_globs.count;

	if (count > MOST_NAMED) {
		fg_buf_addf(why, " in %zu cells", scope->cells.count);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		const char *joint = i + 1 < count ? ", " : " and ";

		fg_buf_addf(why, "%s%s", i ? joint : " in ", scope->cell_globs.items[i]);
	}
}

/* Adds " commit 3f210fd (2024-04-07)", or names the run instead if there is no commit. */
static void add_place(struct fg_buf *why, const struct fg_record_place *place, bool by_commit)
{
	if (*place->commit && by_commit)
		fg_buf_addf(why, " commit %.10s", place->commit);
	else
		fg_buf_addf(why, " run %s", place->run);
	if (place->time != FG_NO_TIME)
		fg_buf_addf(why, " (%s)", fg_date_text(place->time).text);
}

static void explain_onset(struct fg_buf *why, const struct fg_record_change *change)
{
	const struct fg_record_counts *after = &change->after;
	bool same_code = change->to == FG_CHANGE_TO_ALWAYS && change->commit_had_passed;

	fg_why_add(why, "Since");
	add_place(why, &change->first_bad, !same_code);
	fg_buf_addf(why, " it has failed %ld of %ld times", after->failures, after->executions);
	add_cells(why, &change->scope);
	fg_buf_addf(why, ", in %ld of %ld run%s.", after->failing_runs, after->runs,
		    fg_plural(after->runs));
	fg_why_add(why, "Before that it failed %ld of %ld.", change->before.failures,
		   change->before.executions);
	if (same_code) {
		fg_why_add(why,
			   "The same commit, %.10s, had passed, so the cause is outside the code.",
			   change->first_bad.commit);
	} else {
		fg_why_add(why, change->to == FG_CHANGE_TO_ALWAYS
					? "It last passed at"
					: "The rise began at some point after");
		add_place(why, &change->last_good, true);
		fg_buf_addc(why, '.');
	}
	if (!*change->first_bad.commit)
		fg_why_add(why,
			   "With no commit recorded, code and environment cannot be told apart.");
}

void fg_why_change(struct fg_buf *why, const struct fg_record_change *change)
{
	const struct fg_record_counts *after = &change->after;

	if (change->unmerged) {
		fg_why_add(why, "Of late it has failed %ld of %ld times", after->failures,
			   after->executions);
		add_cells(why, &change->scope);
		fg_buf_adds(
			why,
			", but only on changes that were not yet merged, which proves no break.");
		fg_why_add(why, "A run of the mainline itself would tell.");
		return;
	}
	if (*change->branch)
		fg_why_add(why, "It is failing on %s.", change->branch);
	if (change->has_first_bad) {
		explain_onset(why, change);
		return;
	}
	fg_why_add(why, "It has failed %ld of %ld times", after->failures, after->executions);
	add_cells(why, &change->scope);
	fg_buf_addf(why, ", over %ld run%s, with no onset in view.", after->runs,
		    fg_plural(after->runs));
}

void fg_why_failures(struct fg_buf *why, const struct fg_record_counts *counted)
{
	fg_why_add(why, "It failed %ld of %ld time%s (%s), in %ld of %ld run%s.", counted->failures,
		   counted->executions, fg_plural(counted->executions),
		   fg_percent(counted->rate).text, counted->failing_runs, counted->runs,
		   fg_plural(counted->runs));
}

void fg_why_confined(struct fg_buf *why, const struct fg_record_concentration *concentration)
{
	fg_why_add(why, "It failed %ld of %ld times", concentration->inside.failures,
		   concentration->inside.executions);
	if (concentration->scope.cell_globs.count)
		add_cells(why, &concentration->scope);
	else
		fg_buf_adds(why, " in cells where it no longer runs");
	fg_buf_addf(why, ", and %ld of %ld elsewhere.", concentration->outside.failures,
		    concentration->outside.executions);
}

void fg_why_flake(struct fg_buf *why, const struct fg_test_record *test)
{
	const struct fg_record_same_code *same = &test->same_code;

	if (test->red_runs.mended)
		fg_why_add(why,
			   "Apart from breaks that were mended, it failed %ld of %ld times (%s).",
			   test->flake.failures, test->flake.executions,
			   fg_percent(test->flake.rate).text);
	if (same->retries)
		fg_why_add(why, "It passed on a retry %ld time%s.", same->retries,
			   fg_plural(same->retries));
	if (same->commits)
		fg_why_add(why, "It both passed and failed on %ld commit%s.", same->commits,
			   fg_plural(same->commits));
	if (same->other_branches)
		fg_why_add(why, "On other branches it passed on a retry %ld time%s.",
			   same->other_branches, fg_plural(same->other_branches));
	if (same->isolated)
		fg_why_add(why, "Run alone, it passed on code that had failed %ld time%s.",
			   same->isolated, fg_plural(same->isolated));
	if (test->unmerged.failing_runs)
		fg_why_add(why, "On other branches it failed in %ld of %ld runs.",
			   test->unmerged.failing_runs, test->unmerged.runs);
	if (test->unmerged.changes > 1)
		fg_why_add(why, "It failed alike on %ld different changes.",
			   test->unmerged.changes);
	else if (!same->retries && !same->commits && !same->other_branches && !same->isolated)
		fg_why_add(why, "It keeps passing again after it fails.");
	if (test->flake.days > 1)
		fg_why_add(why, "This has gone on for %ld days.", test->flake.days);
}

void fg_why_clean(struct fg_buf *why, const struct fg_record_clean *clean)
{
	const double least = 0.001;

	if (clean->runs && clean->has_chance)
		fg_why_add(
			why,
			"It has since passed %ld run%s in a row; its old rate gives that %s%s of the time.",
			clean->runs, fg_plural(clean->runs), clean->chance < least ? "under " : "",
			fg_percent(FG_MAX(clean->chance, least)).text);
}

void fg_why_context(struct fg_buf *why, const struct fg_test_record *test)
{
	long in_incidents = test->failures - test->counted.failures;
	long others = test->together.tests - 1;
	static const char *const links[] = {
		[FG_TOGETHER_BY_FAMILY] = "failed in the same way",
		[FG_TOGETHER_BY_SIGNATURE] = "failed in the same way",
		[FG_TOGETHER_BY_COMMIT] = "broke with it",
		[FG_TOGETHER_BY_RUN] = "broke with it",
		[FG_TOGETHER_BY_JOBS] = "failed together with it",
	};

	if (*test->group)
		fg_why_add(why, "%ld other test%s %s.", others, fg_plural(others),
			   links[test->together.by]);
	if (in_incidents > 0)
		fg_why_add(
			why,
			"%ld failure%s in incidents, when many tests failed at once, %s not count.",
			in_incidents, fg_plural(in_incidents), in_incidents == 1 ? "does" : "do");
	if (test->unmerged.unproved)
		fg_why_add(
			why,
			"Not counted: %ld failure%s on changes that were not yet merged, and may have been at fault.",
			test->unmerged.unproved, fg_plural(test->unmerged.unproved));
	if (test->gone && test->idle.runs)
		fg_why_add(why, "It has not run in the last %ld runs.", test->idle.runs);
}
