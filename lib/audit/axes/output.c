/*
 * The output axis: how much a passing run prints, and whether it ends with its result. Noise buries
 * failures but does not cause them, so this axis is never implicated.
 */
#include "audit/axes/axes.h"

#include "secrets/redact.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { QUIET_LINES = 50, QUIET_BYTES = 8192, LINE_LIMIT = 200 };

static char *last_line(const char *tail)
{
	char *redacted = fg_redacted(tail), *text = fg_trim(redacted), *end = strrchr(text, '\n');
	struct fg_buf line = { 0 };

	fg_buf_add_printable(&line, fg_trim(end ? end : text));
	free(redacted);
	return fg_buf_take(&line);
}

static bool is_verdict(const char *line)
{
	char *copy = fg_strdup(line);
	bool found = false;

	for (char *at = copy; *at; at++)
		*at = isalnum((unsigned char)*at) || *at == '_' ? (char)tolower((unsigned char)*at)
								: ' ';
	for (char *word = strtok(copy, " "); word; word = strtok(NULL, " "))
		found |= FG_EQUALS_ANY(word, "ok", "pass", "passed", "passing", "success",
				       "successful", "succeeded", "failures", "failed", "fail");
	free(copy);
	return found;
}

static void examine(struct fg_audit *audit, struct fg_axis_finding *finding)
{
	const struct fg_process_capture *out = &audit->passed_run.process.out;

	if (!audit->passed_run.tail) {
		fg_axis_finding_set(finding, FG_AXIS_NOT_TRIED,
				    "No run passed, so there is no green run to measure.");
		return;
	}
	long bytes = (long)(out->text.length + out->dropped);
	long lines = (long)out->lines + (bytes && out->text.data[out->text.length - 1] != '\n');
	char *line = last_line(audit->passed_run.tail);
	bool verdict = is_verdict(line), noisy = lines > QUIET_LINES || bytes > QUIET_BYTES;

	line[fg_utf8_clip(line, strlen(line), LINE_LIMIT)] = '\0';
	finding->details = fg_json_object();
	fg_json_set_count(finding->details, "bytes", bytes);
	fg_json_set_count(finding->details, "lines", lines);
	fg_json_set_text(finding->details, "last_line", line);
	fg_json_set_flag(finding->details, "verdict_last", verdict);
	fg_json_set_flag(finding->details, "noisy", noisy);
	if (bytes)
		fg_axis_finding_set(
			finding, FG_AXIS_CLEAN,
			"A green run prints %ld line%s (%ld byte%s)%s. Its last line %s the verdict.",
			lines, fg_plural(lines), bytes, fg_plural(bytes),
			noisy ? ", enough to bury a failure" : "", verdict ? "is" : "is not");
	else
		fg_axis_finding_set(finding, FG_AXIS_CLEAN, "A green run prints nothing.");
	free(line);
}

const struct fg_axis fg_axis_output = {
	"output",
	"Keep logs for failures, and end with one line that gives the result, so that the end of a log is enough to read.",
	examine,
};
