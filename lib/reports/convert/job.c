#include "reports/convert/job.h"

#include "base/map.h"
#include "base/number.h"
#include "base/text.h"
#include "ci_env/job.h"
#include "io/files.h"

#include <stdlib.h>
#include <string.h>

const char *fg_job_set_default(struct fg_job_values *job, enum fg_job_column column,
			       const char *value)
{
	struct fg_buf text = { 0 };
	const char *problem;
	fg_time time;
	long attempt;
	bool fork;

	if (job->values[column] || !value || !*value)
		return NULL;
	if (column == FG_COL_TIME) {
		if ((problem = fg_parse_time(value, &time)) != NULL)
			return problem;
		fg_buf_adds(&text, fg_time_text(time).text);
	} else if (column == FG_COL_ATTEMPT) {
		if (!fg_parse_count(value, &attempt) || !attempt)
			return "expected 1, 2, 3 and so on";
		fg_buf_addf(&text, "%ld", attempt);
	} else if (column == FG_COL_FORK) {
		if (!fg_parse_bool(value, &fork))
			return "expected 1 or 0";
		fg_buf_adds(&text, fork ? "1" : "");
	} else {
		fg_buf_add_utf8(&text, value, strlen(value));
	}
	job->values[column] = fg_buf_take(&text);
	return NULL;
}

/* A value that cannot be read is left unknown, since the user cannot correct it. */
void fg_job_from_environment(struct fg_job_values *job)
{
	struct fg_ci_env_job ci = fg_ci_env_job_read();

	for (enum fg_job_column column = 0; column < FG_JOB_COLUMNS; column++)
		for (size_t i = 0; i < ci.candidates[column].count; i++)
			fg_job_set_default(job, column, ci.candidates[column].items[i]);
	fg_ci_env_job_release(&ci);
}

void fg_job_set_defaults(struct fg_job_values *job, const struct fg_job_values *other)
{
	for (size_t i = 0; i < FG_JOB_COLUMNS; i++)
		if (!job->values[i] && other->values[i])
			job->values[i] = fg_strdup(other->values[i]);
}

void fg_job_values_release(struct fg_job_values *job)
{
	for (size_t i = 0; i < FG_JOB_COLUMNS; i++)
		free(job->values[i]);
	*job = (struct fg_job_values){ 0 };
}

uint64_t fg_job_hash(const struct fg_job_values *job)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < FG_JOB_COLUMNS; i++) {
		const char *value = job->values[i] ? job->values[i] : "";

		hash = fg_hash(hash, value, strlen(value) + 1);
	}
	return hash;
}

char *fg_manifest_resolve(const char *manifest, const char *path)
{
	/* A manifest that comes down a pipe has no folder of its own. */
	if (!*path || *path == '/' || fg_starts_with(manifest, "/dev/"))
		return fg_strdup(path);
	return fg_format("%.*s%s", (int)(fg_file_name(manifest) - manifest), manifest, path);
}
