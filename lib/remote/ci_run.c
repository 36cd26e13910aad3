#include "remote/ci_run.h"

#include "base/sha256.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { HASH_DIGITS = 16 };

/* A leading dot would hide a file or leave its folder, and a leading dash would be an option. */
static size_t safe_length(const char *text)
{
	size_t length = 0;

	if (*text == '.' || *text == '-')
		return 0;
	while (text[length] && !iscntrl((unsigned char)text[length]) &&
	       !strchr("/\\", text[length]))
		length++;
	return length;
}

struct fg_ci_id fg_ci_id_format(const char *format, ...)
{
	struct fg_ci_id id = { "" };
	struct fg_buf whole = { 0 };

	FG_BUF_ADD_VARARGS(&whole, format);
	const char *text = fg_buf_text(&whole);
	size_t safe = safe_length(text);

	if (safe == whole.length && safe < sizeof(id.text))
		memcpy(id.text, text, safe);
	else
		snprintf(id.text, sizeof(id.text), "%.*s_%.*s",
			 (int)fg_utf8_clip(text, safe, sizeof(id.text) - HASH_DIGITS - 2), text,
			 HASH_DIGITS, fg_sha256(text, whole.length, HASH_DIGITS).hex);
	fg_buf_release(&whole);
	return id;
}

struct fg_ci_id fg_ci_id_read(const cJSON *object, const char *path)
{
	if (!cJSON_IsNumber(fg_json_get(object, path)))
		return (struct fg_ci_id){ "" };
	return fg_ci_id_format("%.0f", fg_json_real(object, path));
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
