#include "backtest/replay.h"
#include "base/threads.h"
#include "config/options.h"
#include "io/files.h"

#include <stdio.h>
#include <stdlib.h>

static struct fg_replay_settings settings = { .history = FG_STATS_HISTORY_DEFAULTS };
static struct fg_backtest_span span = { .from = FG_NO_TIME, .to = FG_NO_TIME };
static const char *sweeps, *label = "";
static bool replay;

static const struct fg_option options[] = {
	FG_OPTION(TEXT, "sweeps", &sweeps, "DIR", "judge these sweeps, instead of listing dates"),
	FG_OPTION(FLAG, "replay", &replay, NULL, "make those sweeps first"),
	FG_OPTION(TEXT, "label", &label, "TEXT", "the name of their settings"),
	FG_OPTION(TIME, "from", &span.from, "TIME", "the first date"),
	FG_OPTION(TIME, "to", &span.to, "TIME", "the end of the last period"),
	FG_OPTION(COUNT, "every", &span.every, "DAYS", "the days between dates"),
	FG_OPTION(LIST, "manifest", &settings.stats.manifests, "FILE", "a table of jobs"),
	FG_STATS_SETTINGS(&settings.history, &settings.stats.priors),
	FG_CLASSIFY_SETTINGS(&settings.classify),
	FG_GATE_SETTINGS(&settings.gate),
	{ 0 }
};

static const struct fg_command command = {
	.name = "fg-hindsight",
	.operands = "[FILE...]",
	.summary = "List the dates at which to replay a history, or make and judge the sweeps.",
	.example = "fg-hindsight --sweeps replayed/ history.tsv",
	.options = options,
};

/* A replay reads the observations twice, and the manifests for each date. */
static void require_file(const char *path)
{
	if (replay && (fg_equal(path, "-") || (fg_exists(path) && !fg_is_file(path))))
		fg_usage_error("--replay needs files that it can read again, and '%s' is none",
			       path);
}

static void read_history(struct fg_history *history, const char *const *paths)
{
	const fg_strings *manifests = &settings.stats.manifests;

	for (; *paths; paths++) {
		require_file(*paths);
		fg_history_read(history, *paths);
	}
	for (size_t i = 0; i < manifests->count; i++) {
		require_file(manifests->items[i]);
		fg_history_read_manifest(history, manifests->items[i]);
	}
	fg_history_arrange(history);
}

int main(int argc, char **argv)
{
	settings.stats.priors = fg_default_priors;
	settings.stats.threads = fg_thread_count(0);
	settings.classify = fg_classify_defaults;
	settings.gate = fg_gate_defaults;
	struct fg_args args = fg_parse_command(&command, argc, argv);
	struct fg_history history = settings.history;
	fg_time_list dates = { 0 };

	if (replay && !sweeps)
		fg_usage_error("--replay needs a new folder for the sweeps; name it with --sweeps");
	history.window.days = 0;
	read_history(&history, fg_input_paths(&args));
	if (replay || !sweeps)
		fg_backtest_dates(&history, span, &dates);
	if (replay)
		fg_backtest_replay(&settings, fg_input_paths(&args), &dates, sweeps);
	if (sweeps)
		fg_backtest_score(&history, sweeps, span.to, label);
	for (size_t i = 0; i < dates.count && !sweeps; i++)
		puts(fg_time_text(dates.items[i]).text);
	free(dates.items);
	fg_history_release(&history);
	fg_strings_release(&settings.stats.manifests);
	fg_strings_release(&settings.gate.ignore);
	fg_strings_release(&settings.gate.never_quarantine);
	return fg_finish(FG_EXIT_OK);
}
