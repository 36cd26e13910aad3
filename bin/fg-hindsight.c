#include "backtest/hindsight.h"
#include "config/options.h"

#include <stdio.h>
#include <stdlib.h>

static struct fg_history history = { .window.as_of = FG_NO_TIME, .infer_passes = true };
static struct fg_backtest_span span = { .from = FG_NO_TIME, .to = FG_NO_TIME };
static const char *sweeps, *label = "";
static fg_strings manifests;

static const struct fg_option options[] = {
	FG_OPTION(TEXT, "sweeps", &sweeps, "DIR", "judge these sweeps, instead of listing dates"),
	FG_OPTION(TEXT, "label", &label, "TEXT", "the name of their settings"),
	FG_OPTION(TIME, "from", &span.from, "TIME", "the first date"),
	FG_OPTION(TIME, "to", &span.to, "TIME", "the end of the last period"),
	FG_OPTION(COUNT, "every", &span.every, "DAYS", "the days between dates"),
	FG_OPTION(LIST, "manifest", &manifests, "FILE", "a table of jobs"),
	FG_SETTING(TEXT, "branch", &history.window.branch, "NAME", "the mainline"),
	FG_SETTING(FLAG, "infer-passes", &history.infer_passes, NULL,
		   "a green job with no report passed its cell's usual tests"),
	{ 0 }
};

static const struct fg_command command = {
	.name = "fg-hindsight",
	.operands = "[FILE...]",
	.summary = "List the dates at which to replay a history, or judge the sweeps made at them.",
	.example = "fg-hindsight --sweeps replayed/ history.tsv",
	.options = options,
};

static void print_dates(void)
{
	fg_time_list dates = { 0 };

	fg_backtest_dates(&history, span, &dates);
	for (size_t i = 0; i < dates.count; i++)
		puts(fg_time_text(dates.items[i]).text);
	free(dates.items);
}

int main(int argc, char **argv)
{
	struct fg_args args = fg_parse_command(&command, argc, argv);

	for (const char *const *path = fg_input_paths(&args); *path; path++)
		fg_history_read(&history, *path);
	for (size_t i = 0; i < manifests.count; i++)
		fg_history_read_manifest(&history, manifests.items[i]);
	fg_history_arrange(&history);
	if (sweeps)
		fg_backtest_score(&history, sweeps, span.to, label);
	else
		print_dates();
	fg_history_release(&history);
	fg_strings_release(&manifests);
	return fg_finish(FG_EXIT_OK);
}
