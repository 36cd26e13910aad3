#include "reports/convert/replays.h"

#include <stdlib.h>

/* With no time, equal reports may be two runs that went alike. */
static bool is_comparable(const struct fg_report_id *id)
{
	return id->dated && id->origin != FG_RUN_GUESSED;
}

/* A report that is read again in another way has moved to its new run, and is no replay. */
static char *key_of(const struct fg_report_id *id, const char *attempt)
{
	return fg_format("%s %s", fg_report_id_text(id).text, attempt);
}

void fg_replays_note(struct fg_replays *replays, const struct fg_report_id *id, const char *attempt)
{
	if (!is_comparable(id))
		return;
	char *key = key_of(id, attempt);

	fg_map_adds(&replays->reports, fg_report_id_text(id).text);
	fg_map_adds(&replays->in_attempt, key);
	free(key);
}

bool fg_replays_check(struct fg_replays *replays, struct fg_report_id *id, const char *attempt)
{
	char *key = key_of(id, attempt);
	bool replayed = fg_map_finds(&replays->reports, fg_report_id_text(id).text) != FG_NONE &&
			fg_map_finds(&replays->in_attempt, key) == FG_NONE;

	free(key);
	if (!replayed) {
		fg_replays_note(replays, id, attempt);
		return false;
	}
	/* Stores keep this hash, so it must never change. */
	id->hash = fg_stable_hash_number(id->hash, FG_CACHED);
	replays->count++;
	return true;
}

static const char *value_or(const struct fg_job_report *item, enum fg_job_column column,
			    const char *otherwise)
{
	return item->job.values[column] ? item->job.values[column] : otherwise;
}

void fg_replays_mark(struct fg_replays *replays, struct fg_job_report *item)
{
	struct fg_results *report = &item->report;

	/* A fork's run must not be able to cancel a later one. */
	if (*value_or(item, FG_COL_FORK, "") || report->results.items->source == FG_ISOLATED)
		return;
	char *attempt =
		fg_format("%s\t%s\t%s", value_or(item, FG_COL_WORKFLOW, ""),
			  value_or(item, FG_COL_RUN, ""), value_or(item, FG_COL_ATTEMPT, "1"));

	if (fg_replays_check(replays, &item->id, attempt)) {
		for (size_t i = 0; i < report->results.count; i++)
			report->results.items[i].source = FG_CACHED;
		/* Its time is the first run's, and would date this run too. */
		report->time = FG_NO_TIME;
	}
	free(attempt);
}

void fg_replays_warn(const struct fg_replays *replays)
{
	if (replays->count)
		fg_warn("%ld report%s the very time and results of another run's, as when a build cache "
			"replays one; each counts once, and after that as cached",
			replays->count, replays->count == 1 ? " has" : "s have");
}

void fg_replays_release(struct fg_replays *replays)
{
	fg_map_release(&replays->reports);
	fg_map_release(&replays->in_attempt);
}
