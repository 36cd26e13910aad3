#include "stats/evidence/place.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define NAME_CHARACTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-._"

/* An OWNER/NAME and a run id far too long for a build number are GitHub's. */
static bool is_github_run(const char *repo, const char *run)
{
	size_t owner = strspn(repo, NAME_CHARACTERS), digits = strspn(run, DIGITS);

	return owner && repo[owner] == '/' && repo[owner + 1] &&
	       !repo[owner + 1 + strspn(repo + owner + 1, NAME_CHARACTERS)] && digits >= 9 &&
	       !run[digits];
}

void fg_set_url(cJSON *place, const struct fg_history *history, const struct fg_job *job)
{
	const char *pattern = history->run_url, *run = job->text[FG_COL_RUN];
	struct fg_buf url = { 0 };

	if (*job->text[FG_COL_URL]) {
		fg_json_set_text(place, "url", job->text[FG_COL_URL]);
		return;
	}
	if (!pattern && is_github_run(job->text[FG_COL_REPO], run))
		pattern = "https://github.com/{repo}/actions/runs/{run}";
	while (pattern && *pattern) {
		size_t column = 0, length = 0;

		for (; column < FG_JOB_COLUMNS && *pattern == '{'; column++) {
			length = strlen(fg_observation_columns[column].name);
			if (fg_starts_with(pattern + 1, fg_observation_columns[column].name) &&
			    pattern[length + 1] == '}')
				break;
		}
		if (*pattern != '{' || column == FG_JOB_COLUMNS) {
			fg_buf_addc(&url, *pattern++);
			continue;
		}
		const char *value = job->text[column];
		const char *end = column == FG_COL_RUN ? strstr(value, FG_REUSED_RUN) : NULL;

		for (const char *at = value; *at && at != end; at++)
			fg_buf_addf(&url, strchr(NAME_CHARACTERS "/", *at) ? "%c" : "%%%02X",
				    (unsigned char)*at);
		pattern += length + 2;
	}
	fg_json_set_nonempty(place, "url", fg_buf_text(&url));
	fg_buf_release(&url);
}

static cJSON *set_place(cJSON *parent, const char *key, const struct fg_history *history,
			const struct fg_job *job)
{
	cJSON *place = fg_json_set_object(parent, key);

	fg_json_set_text(place, "run", job->text[FG_COL_RUN]);
	fg_json_set_time(place, "time", history->runs.items[job->run].time);
	fg_json_set_nonempty(place, "commit", fg_run_commit(history, job->run));
	return place;
}

cJSON *fg_set_run(cJSON *parent, const char *key, const struct fg_history *history, uint32_t run)
{
	cJSON *place = set_place(parent, key, history, history->runs.items[run].first);

	fg_set_url(place, history, history->runs.items[run].first);
	return place;
}

void fg_set_job(cJSON *parent, const char *key, const struct fg_history *history, uint32_t job)
{
	cJSON *place = set_place(parent, key, history, &history->jobs.items[job]);

	fg_json_set_nonempty(place, "cell", history->jobs.items[job].text[FG_COL_CELL]);
	fg_set_url(place, history, &history->jobs.items[job]);
}

void fg_set_rate(cJSON *object, long hits, long trials)
{
	struct fg_interval interval = fg_wilson(hits, trials);

	fg_json_set_real(object, "rate", fg_rate((struct fg_tally){ trials, hits }));
	cJSON *pair = fg_json_set_array(object, "interval");

	fg_json_set_real(pair, NULL, interval.low);
	fg_json_set_real(pair, NULL, interval.high);
}

void fg_set_tally(cJSON *object, struct fg_tally tally)
{
	fg_json_set_count(object, "executions", tally.executions);
	fg_json_set_count(object, "failures", tally.failures);
}

cJSON *fg_set_passed(cJSON *parent, const char *key, struct fg_tally tally)
{
	cJSON *object = fg_json_set_object(parent, key);

	fg_json_set_count(object, "total", tally.executions);
	fg_json_set_count(object, "passed", tally.executions - tally.failures);
	return object;
}
