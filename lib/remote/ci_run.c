#include "remote/ci_run.h"

#include <stdio.h>

struct fg_ci_id fg_ci_id_read(const cJSON *object, const char *path)
{
	struct fg_ci_id id = { "" };

	if (cJSON_IsNumber(fg_json_get(object, path)))
		snprintf(id.text, sizeof(id.text), "%.0f", fg_json_real(object, path));
	return id;
}

void fg_ci_job_conclude(struct fg_ci_job *job, const char *conclusion)
{
	job->conclusion = conclusion;
	job->green = fg_equal(conclusion, "success");
	job->red = fg_equal(conclusion, "failure") || fg_equal(conclusion, "timed_out");
}

bool fg_ci_job_has(const struct fg_ci_run *run, const struct fg_ci_job *job,
		   enum fg_ci_download_state state)
{
	for (size_t i = 0; i < run->artifacts.count; i++)
		if (run->artifacts.items[i].job == job &&
		    run->artifacts.items[i].download.state == state)
			return true;
	return false;
}

bool fg_ci_job_has_failed_tests(const struct fg_ci_run *run, const struct fg_ci_job *job)
{
	for (size_t i = 0; i < run->artifacts.count; i++)
		if (run->artifacts.items[i].job == job &&
		    run->artifacts.items[i].failed_tests.count)
			return true;
	return false;
}
