#include "records/finding.h"

#include "base/text.h"

#include <string.h>

/* clang-format off */
const struct fg_schema fg_finding_schema = FG_SCHEMA(
	struct fg_finding,
	{ FG_KEY(struct fg_finding, test, TEXT, REQUIRED) },
	{ FG_KEY(struct fg_finding, file, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_finding, by, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_finding, time, TIME, REQUIRED) },
	{ FG_KEY(struct fg_finding, commit, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_finding, dirty, FLAG, OPTIONAL) },
	{ FG_KEY(struct fg_finding, runner, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_finding, arguments, TEXTS, OPTIONAL) },
	{ FG_KEY(struct fg_finding, runner_command, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_finding, axis, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_finding, detail, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_finding, under, TEXTS, REQUIRED) },
	{ FG_KEY(struct fg_finding, failures, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_finding, runs, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_finding, control_failures, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_finding, control_runs, COUNT, ALWAYS) },
	{ FG_KEY(struct fg_finding, message, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_finding, signature, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_finding, polluters, TEXTS, OPTIONAL) },
	{ FG_KEY(struct fg_finding, reproduce, TEXT, OPTIONAL) });
/* clang-format on */

bool fg_finding_of_record(const cJSON *record, struct fg_finding *finding, struct fg_arena *arena)
{
	if (!fg_json_get(record, FG_FINDING_KEY)) {
		fg_schema_clear(&fg_finding_schema, finding);
		return false;
	}
	return !fg_schema_read_at(&fg_finding_schema, record, FG_FINDING_KEY, finding, arena) &&
	       fg_equal(finding->test, fg_json_text(record, "test"));
}

const char *fg_finding_reproducer(const struct fg_finding *finding)
{
	return finding->under.count ? "fg-audit" : "fg-rerun -n 100";
}

static void add_flag(struct fg_buf *out, const char *name, const char *value)
{
	if (!value || !*value)
		return;
	fg_buf_addf(out, " --%s%c", name, *value == '-' ? '=' : ' ');
	fg_buf_add_shell_word(out, value);
}

void fg_finding_add_command(struct fg_buf *out, const struct fg_finding *finding,
			    const char *program, const char *flags)
{
	const char *feed = strstr(program, "| ");

	/* The variable is for the program that reads from the pipe. */
	if (feed) {
		fg_buf_addf(out, "%.*s| ", (int)(feed - program), program);
		program = feed + 2;
	}
	if (finding->runner_command && *finding->runner_command) {
		fg_buf_adds(out, "FLAKEGUARD_RUNNER_COMMAND=");
		fg_buf_add_shell_word(out, finding->runner_command);
		fg_buf_addc(out, ' ');
	}
	fg_buf_addf(out, "%s%s%s", program, *flags ? " " : "", flags);
	add_flag(out, "runner", finding->runner);
	add_flag(out, "test", finding->test);
	add_flag(out, "file", finding->file);
	for (size_t i = 0; i < finding->under.count; i++)
		add_flag(out, "under", finding->under.items[i]);
	for (size_t i = 0; i < finding->arguments.count; i++) {
		fg_buf_addf(out, "%s", i ? " " : " -- ");
		fg_buf_add_shell_word(out, finding->arguments.items[i]);
	}
}
