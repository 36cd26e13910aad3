#include "records/problem.h"

#include "io/jsonl.h"

#include <stdio.h>
#include <stdlib.h>

/* clang-format off */
const struct fg_schema fg_problem_schema = FG_SCHEMA(
	struct fg_problem,
	{ FG_KEY(struct fg_problem, message, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_problem, url, TEXT, OPTIONAL) });
/* clang-format on */

static const char *problems_path;

/* It may be called while dying, so a failure is only a warning. */
static void save(const char *message, const char *url)
{
	cJSON *record = fg_record_new("problem");
	char *led = fg_format("%s: %s", fg_program, message);
	struct fg_buf line = { 0 };
	FILE *file = fopen(problems_path, "ae");

	fg_schema_write(&fg_problem_schema, &(struct fg_problem){ led, url }, record);
	fg_jsonl_add(&line, record);
	bool written = file && fputs(line.data, file) != EOF;

	if ((file && fclose(file)) || !written)
		fg_warn("warning: cannot write %s", problems_path);
	fg_buf_release(&line);
	free(led);
	cJSON_Delete(record);
}

static void save_fatal_message(void)
{
	save(fg_fatal_message, NULL);
}

void fg_problems_to(const char *path)
{
	problems_path = path;
	if (path)
		fg_at_die(save_fatal_message);
}

void fg_problem(const char *url, const char *format, ...)
{
	struct fg_buf message = { 0 };

	FG_BUF_ADD_VARARGS(&message, format);
	fg_warn("%s%s%s", message.data, url ? ": " : "", url ? url : "");
	if (problems_path)
		save(message.data, url);
	fg_buf_release(&message);
}
