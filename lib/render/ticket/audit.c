#include "render/ticket/audit.h"

#include "base/number.h"
#include "base/text.h"
#include "render/text/markdown.h"
#include "render/text/reproduce.h"
#include "render/text/sanitize.h"

#include <stdlib.h>

/* A command that had to be cut or cleared would not be the one that was quoted. */
static void add_command(struct fg_buf *out, const char *lead, const char *command)
{
	char *tamed = fg_sanitize(command, FG_MAX_PHRASE);

	if (*command && fg_equal(tamed, command)) {
		fg_buf_adds(out, lead);
		fg_md_block(out, command);
		fg_buf_addc(out, '\n');
	}
	free(tamed);
}

static void add_rate(struct fg_buf *out, const char *lead, const cJSON *tally)
{
	const cJSON *interval = fg_json_get(tally, "interval");

	if (cJSON_GetArraySize(interval) == 2)
		fg_buf_addf(out, "%s%s (%s to %s)", lead,
			    fg_percent(fg_json_real(tally, "rate")).text,
			    fg_percent(interval->child->valuedouble).text,
			    fg_percent(interval->child->next->valuedouble).text);
}

static void add_result(struct fg_buf *out, const cJSON *axis)
{
	fg_sanitize_add(out, "- ", fg_md_code, fg_json_text(axis, "axis"));
	fg_sanitize_add(out, ", ", fg_md_text,
			fg_json_is(axis, "result", "not_tried") ? "not tried"
								: fg_json_text(axis, "result"));
	fg_sanitize_add(out, ": ", fg_md_text, fg_json_text(axis, "why"));
	fg_buf_addc(out, '\n');
}

static void add_cause(struct fg_buf *out, const cJSON *axis)
{
	fg_sanitize_add(out, "Implicated: ", fg_md_code, fg_json_text(axis, "axis"));
	add_rate(out, ", failing ", fg_json_get(axis, "with"));
	add_rate(out, " against ", fg_json_get(axis, "without"));
	fg_sanitize_add(out, ". ", fg_md_text, fg_json_text(axis, "advice"));
	fg_buf_adds(out, "\n\n");
	add_command(out, "", fg_json_text(axis, "reproduce"));
}

void fg_ticket_add_audit(struct fg_buf *out, const cJSON *record, size_t room)
{
	const cJSON *axes = fg_json_get(record, "audit.axes"), *axis;
	size_t start = out->length;

	if (!cJSON_GetArraySize(axes))
		return;
	fg_buf_adds(out, "### Audit\n\n");
	cJSON_ArrayForEach (axis, axes)
		add_result(out, axis);
	fg_buf_addc(out, '\n');
	if (!fg_md_keep_if_fits(out, start, room))
		return;
	cJSON_ArrayForEach (axis, axes) {
		start = out->length;
		if (fg_json_is(axis, "result", "implicated"))
			add_cause(out, axis);
		fg_md_keep_if_fits(out, start, room);
	}
}

void fg_ticket_add_axes(struct fg_buf *out, const cJSON *record)
{
	const char *runner = fg_reproduce_guess_runner(record);
	struct fg_buf command = { 0 };

	fg_buf_adds(out, "### Find the cause\n\n"
			 "- **seeds:** random data, or the order of a set\n"
			 "- **clocks:** midnight, a month's end, daylight saving, the time zone\n"
			 "- **network:** a server that the test does not start\n"
			 "- **isolation:** what other tests leave behind\n"
			 "- **contention:** a busy machine, or a shared port or file\n"
			 "- **output:** noise that buries the failure\n\n"
			 "`fg-audit` tries each of these by experiment.\n\n");
	fg_buf_addf(&command, "fg-audit --runner %s --test ", runner ? runner : "RUNNER");
	fg_buf_add_shell_word(&command, fg_json_text(record, "test"));
	add_command(out, runner ? "" : "For RUNNER, see `man flakeguard-runners`.\n\n",
		    command.data);
	fg_buf_release(&command);
}
