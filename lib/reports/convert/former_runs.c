#include "reports/convert/former_runs.h"

#include "formats/registry.h"
#include "io/files.h"
#include "io/tsv.h"

/* Whether the result is the pass that Flank's mark implies, of which the report has no record. */
static bool is_implied_pass(const struct fg_results *report, size_t at)
{
	const struct fg_reported_result *result = &report->results.items[at];

	return at && report->format == FG_JUNIT && result->try == 2 && result->status == FG_PASS &&
	       result->microseconds == FG_NO_DURATION && result[-1].microseconds != FG_NO_DURATION;
}

void fg_former_runs_add(struct fg_run_guesser *former, const struct fg_job_report *item)
{
	if (item->job.values[FG_COL_RUN] || !item->report.results.count ||
	    !FG_EQUALS_ANY(fg_formats_name(item->report.format), "junit", "trx", "nunit", "xunit",
			   "ctrf", "go", "tap"))
		return;
	struct fg_job_report copy = { .path = fg_strdup(item->path) };
	size_t kept = 0;

	fg_results_init(&copy.report);
	fg_results_append(&copy.report, &item->report);
	for (size_t i = 0; i < item->report.results.count; i++)
		if (!is_implied_pass(&item->report, i))
			copy.report.results.items[kept++] = copy.report.results.items[i];
	copy.report.results.count = kept;
	fg_run_guesser_add(former, &copy);
}

void fg_former_runs_write(struct fg_run_guesser *former, struct fg_run_guesser *current,
			  const char *path)
{
	struct fg_buf list = { 0 };

	fg_run_guesser_end_run(former);
	fg_run_guesser_end_run(current);
	for (uint32_t i = 0; i < fg_map_count(&former->names); i++) {
		const char *name = fg_map_key(&former->names, i);

		for (long use = 1; use <= former->name_uses.items[i]; use++) {
			if (fg_map_finds(&current->names, name) != FG_NONE)
				break;
			fg_tsv_escape(&list, name);
			if (use > 1)
				fg_buf_addf(&list, "-%ld", use);
			fg_buf_addc(&list, '\n');
		}
	}
	fg_replace_file(path, fg_buf_text(&list), list.length);
	fg_buf_release(&list);
}
