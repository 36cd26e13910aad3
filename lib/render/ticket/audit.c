/* The sections of a flake's ticket about fg-audit: what an audit found, and how to run one. */
#include "base/number.h"
#include "base/text.h"
#include "render/record/finding_text.h"
#include "render/record/reproduce.h"
#include "render/text/markdown.h"
#include "render/text/sanitize.h"
#include "render/ticket/parts.h"

static void add_command(struct fg_buf *out, const char *prefix, const char *command)
{
	if (!*command || !fg_sanitize_is_intact(command))
		return;
	fg_buf_adds(out, prefix);
	fg_md_block(out, command);
	fg_buf_addc(out, '\n');
}

static void add_rate(struct fg_buf *out, const char *prefix, const struct fg_record_rate *rate)
{
	if (rate->interval.count == 2)
		fg_buf_addf(out, "%s%s (%s to %s)", prefix, fg_percent(rate->rate).text,
			    fg_percent(rate->interval.items[0]).text,
			    fg_percent(rate->interval.items[1]).text);
}

static void add_result(struct fg_buf *out, const struct fg_annotated_axis *axis)
{
	fg_sanitize_add(out, "- ", fg_md_code, axis->axis);
	fg_sanitize_add(out, ", ", fg_md_text,
			fg_equal(axis->result, "not_tried") ? "not tried" : axis->result);
	fg_sanitize_add(out, ": ", fg_md_text, axis->why);
	fg_buf_addc(out, '\n');
}

static void add_implicated(struct fg_buf *out, const struct fg_annotated_axis *axis)
{
	fg_sanitize_add(out, "Implicated: ", fg_md_code, axis->axis);
	add_rate(out, ", failing ", &axis->with);
	add_rate(out, " against ", &axis->without);
	fg_sanitize_add(out, ". ", fg_md_text, axis->advice);
	fg_buf_adds(out, "\n\n");
	add_command(out, "", axis->reproduce);
}

void fg_ticket_add_audit(struct fg_buf *out, const struct fg_annotated_audit *audit, size_t limit)
{
	size_t start = out->length;

	if (!audit->axes.count)
		return;
	fg_buf_adds(out, "### Audit\n\n");
	for (size_t i = 0; i < audit->axes.count; i++)
		add_result(out, &audit->axes.items[i]);
	fg_buf_addc(out, '\n');
	if (!fg_md_keep_if_fits(out, start, limit))
		return;
	for (size_t i = 0; i < audit->axes.count; i++) {
		start = out->length;
		if (fg_equal(audit->axes.items[i].result, "implicated"))
			add_implicated(out, &audit->axes.items[i]);
		fg_md_keep_if_fits(out, start, limit);
	}
}

void fg_ticket_add_finding(struct fg_buf *out, const struct fg_annotated_record *records,
			   size_t count, size_t limit)
{
	size_t start = out->length, first = 0;

	while (first < count && !records[first].has_finding)
		first++;
	if (first == count)
		return;
	struct fg_finding_text text = fg_finding_text_make(&records[first].finding);

	fg_md_end_paragraph(out);
	fg_buf_adds(out, "### Found by experiment\n");
	if (count > 1)
		fg_ticket_add_field(out, "Test", records[first].test.test);
	for (size_t i = 0; i < FG_FINDING_FACTS; i++) {
		struct fg_finding_fact fact = fg_finding_text_fact(&text, i);

		if (*fact.text)
			fg_buf_addf(out, "\n- **%s:** ", fact.label);
		fg_md_text(out, fact.text);
	}
	fg_md_end_paragraph(out);
	if (*text.reproduce)
		fg_md_block(out, text.reproduce);
	fg_md_end_paragraph(out);
	fg_md_keep_if_fits(out, start, limit);
	fg_finding_text_release(&text);
}

void fg_ticket_add_axes(struct fg_buf *out, const struct fg_test_record *test)
{
	const char *runner = fg_reproduce_guess_runner(test);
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
	fg_buf_add_shell_word(&command, test->test);
	add_command(out, runner ? "" : "For RUNNER, see `man flakeguard-runners`.\n\n",
		    command.data);
	fg_buf_release(&command);
}
