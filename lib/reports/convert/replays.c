#include "reports/convert/replays.h"

#include <stdlib.h>

/* With no time, equal reports may be two runs that went alike. */
static bool is_comparable(const struct fg_report_id *id)
{
	return id->dated && id->origin != FG_RUN_GUESSED;
}

/* The key of `in_attempt`. */
struct sighting {
	uint32_t report, attempt;
};

/* A report that is read again in another way has moved to its new run, and is no replay. */
static struct sighting sighting_of(struct fg_replays *replays, const char *report,
				   const char *attempt)
{
	return (struct sighting){ fg_map_adds(&replays->reports, report),
				  fg_map_adds(&replays->attempts, attempt) };
}

void fg_replays_note(struct fg_replays *replays, const struct fg_report_id *id, const char *attempt)
{
	if (!is_comparable(id))
		return;
	struct sighting key = sighting_of(replays, fg_report_id_text(id).text, attempt);

	fg_map_add(&replays->in_attempt, &key, sizeof(key));
}

bool fg_replays_check(struct fg_replays *replays, struct fg_report_id *id, const char *attempt)
{
	if (!is_comparable(id))
		return false;
	uint32_t known = fg_map_count(&replays->reports);
	struct sighting key = sighting_of(replays, fg_report_id_text(id).text, attempt);

	if (key.report == known)
		fg_map_add(&replays->in_attempt, &key, sizeof(key));
	if (fg_map_find(&replays->in_attempt, &key, sizeof(key)) != FG_NONE)
		return false;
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
	fg_map_release(&replays->attempts);
	fg_map_release(&replays->in_attempt);
}
