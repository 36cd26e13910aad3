/* Records to a ranked report; see fg-report(1). */
#include "backtest/report.h"
#include "config/options.h"
#include "render/html/data.h"
#include "render/html/html.h"
#include "render/report/finding_list.h"
#include "render/report/formats.h"
#include "render/report/screened.h"
#include "triage/report.h"

#include <stdio.h>
#include <strings.h>

/* The pipelines' other reports, which have only the text format. */
static int print_view(const char *view, const char *const *paths, const char *preview)
{
	fg_record_list records = { 0 };
	struct fg_buf out = { 0 };

	fg_record_list_read(&records, paths);
	if (fg_equal(view, "screened"))
		fg_report_screened_flakes(&out, &records);
	else if (fg_equal(view, "findings"))
		fg_report_finding_list(&out, &records);
	else if (!(fg_equal(view, "triage") ? fg_triage_report(&out, &records, preview)
					    : fg_backtest_report(&out, &records)))
		fg_die("these are not the records of a %s", view);
	fputs(fg_buf_text(&out), stdout);
	fg_buf_release(&out);
	fg_record_list_release(&records);
	return fg_finish(FG_EXIT_OK);
}

int main(int argc, char **argv)
{
	const char *format = "text", *notice = "", *view = "tests", *preview = NULL;
	bool all = false;
	long limit = 0;
	const struct fg_option options[] = {
		FG_OPTION(TEXT, "format", &format, "NAME", "text, markdown or html"),
		FG_OPTION(COUNT, "limit", &limit, "N", "the first N entries, with their evidence"),
		FG_OPTION(FLAG, "all", &all, "", "every entry, with its evidence"),
		FG_OPTION(TEXT, "notice", &notice, "TEXT", "open the report with this warning"),
		FG_OPTION(TEXT, "view", &view, "NAME",
			  "tests, triage, backtest, screened or findings"),
		FG_OPTION(TEXT, "preview", &preview, "FILE",
			  "where a triage's dry run can be read"),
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
	if (FG_EQUALS_ANY(view, "triage", "backtest", "screened", "findings")) {
		if (markdown || html)
			fg_usage_error("--view %s has only the text format", view);
		return print_view(view, fg_input_paths(&args), preview);
	}
	if (!fg_equal(view, "tests"))
		fg_usage_error(
			"bad value '%s' for --view: expected tests, triage, backtest, screened or findings",
			view);
	size_t entries = all ? FG_REPORT_ALL : (size_t)limit;

	fg_report_read(&report, fg_input_paths(&args), html ? fg_html_page_keys : NULL);
	report.notice = notice;
	if (html)
		fg_html_report(&out, &report, entries);
	else
		(markdown ? fg_report_markdown : fg_report_text)(&out, &report, entries);
	fputs(fg_buf_text(&out), stdout);
	fg_buf_release(&out);
	fg_report_release(&report);
	return fg_finish(FG_EXIT_OK);
}
