/* Records to a ranked report; see fg-report(1). */
#include "config/options.h"
#include "render/report/formats.h"

#include <stdio.h>
#include <strings.h>

int main(int argc, char **argv)
{
	const char *format = "text", *notice = "";
	bool all = false;
	long limit = 0;
	const struct fg_option options[] = {
		FG_OPTION(TEXT, "format", &format, "NAME", "text, markdown or html"),
		FG_OPTION(COUNT, "limit", &limit, "N", "the first N entries, with their evidence"),
		FG_OPTION(FLAG, "all", &all, "", "every entry, with its evidence"),
		FG_OPTION(TEXT, "notice", &notice, "TEXT", "open the report with this warning"),
		{ 0 }
	};
	const struct fg_command command = {
		.name = "fg-report",
		.operands = "[FILE...]",
		.summary =
			"Print a ranked report of the records: breaks, then the costliest flakes.",
		.example = "fg-stats history.tsv | fg-classify | fg-gate | fg-report",
		.options = options,
	};
	struct fg_args args = fg_parse_command(&command, argc, argv);
	bool markdown = !strcasecmp(format, "markdown"), html = !strcasecmp(format, "html");
	struct fg_report report;
	struct fg_buf out = { 0 };

	if (!markdown && !html && strcasecmp(format, "text") != 0)
		fg_usage_error("bad value '%s' for --format: expected text, markdown or html",
			       format);
	size_t entries = all ? FG_EVERYTHING : (size_t)limit;

	(html ? fg_report_read_for_page : fg_report_read)(&report, fg_input_paths(&args));
	report.notice = notice;
	if (html)
		fg_render_html(&out, &report, entries);
	else
		(markdown ? fg_render_markdown : fg_render_text)(&out, &report, entries);
	fputs(fg_buf_text(&out), stdout);
	fg_buf_release(&out);
	fg_report_release(&report);
	return fg_finish(FG_EXIT_OK);
}
