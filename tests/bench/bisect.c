/* Simulates bisections through the real search; see flakeguard-benchmarks(7). */
#include "bisect/search/search.h"
#include "config/options.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct setup {
	long commits, trials, seed, max_runs, history_before, history_after;
	double confidence;
};

/* The rates before and after, and git_bayesect 1.2's median runs where they are known. */
static const struct row {
	double before, after;
	int peer_runs;
} ROWS[] = {
	{ 0, 1, 15 },	 { 0.1, 1, 19 },    { 0.3, 1, 32 },  { 0, 0.3, 88 }, { 0.05, 0.3, 164 },
	{ 0.2, 0.2, 0 }, { 0, 0.7, 0 },	    { 0.1, 0.6, 0 }, { 0, 0.1, 0 },  { 0.5, 0.9, 0 },
	{ 0, 0, 0 },	 { 0.05, 0.05, 0 }, { 0.5, 0.5, 0 }, { 1, 1, 0 },
};

static uint64_t state;

static double uniform(void)
{
	state = state * 6364136223846793005U + 1442695040888963407U;
	return (double)(state >> 11) / 0x1p53;
}

static struct fg_tally sample(long runs, double rate)
{
	struct fg_tally tally = { runs, 0 };

	while (runs--)
		tally.failures += uniform() < rate;
	return tally;
}

static struct fg_search_state bisect(const struct setup *setup, const struct row *row,
				     size_t culprit, bool from_store)
{
	struct fg_search_options options = { .confidence = setup->confidence,
					     .max_runs = setup->max_runs,
					     .bad_end_first = true };
	struct fg_search_probe probe;

	if (from_store) {
		options.before = sample(setup->history_before, row->before);
		options.after = sample(setup->history_after, row->after);
	}
	struct fg_search *search = fg_search_new(&options);
	size_t last = fg_search_add_commit(search, NULL, 0, false);

	for (long i = 0; i < setup->commits; i++)
		last = fg_search_add_commit(search, &last, 1, true);
	while (fg_search_next(search, &probe)) {
		bool failed = uniform() < (probe.commit < culprit ? row->before : row->after);

		fg_search_report(search, probe.commit, failed ? FG_PROBE_FAILED : FG_PROBE_PASSED);
	}
	struct fg_search_state end = fg_search_state(search);

	fg_search_free(search);
	return end;
}

static int by_value(const void *a, const void *b)
{
	return FG_COMPARE(*(const long *)a, *(const long *)b);
}

static void measure(const struct setup *setup, const struct row *row, bool from_store)
{
	size_t trials = (size_t)setup->trials;
	long *runs = fg_alloc(trials, sizeof(long));
	double right = 0, wrong = 0, none = 0, rise = 0, percent = 100.0 / (double)trials;

	for (size_t i = 0; i < trials; i++) {
		size_t culprit = 1 + (size_t)(uniform() * (double)setup->commits);
		struct fg_search_state end = bisect(setup, row, culprit, from_store);
		bool is_right = row->before < row->after && end.likeliest == culprit;

		right += end.result == FG_SEARCH_CULPRIT && is_right;
		wrong += end.result == FG_SEARCH_CULPRIT && !is_right;
		none += end.result == FG_SEARCH_NO_CULPRIT;
		runs[i] = end.runs;
		rise += end.possible_rise;
	}
	fg_sort(runs, trials, sizeof(long), by_value);
	size_t middle = trials / 2;
	double median = (double)(runs[middle] + runs[trials - 1 - middle]) / 2;

	printf("%.0f%%\t%.0f%%\t%s\t%.1f%%\t%.1f%%\t%.1f%%\t%.1f", row->before * 100,
	       row->after * 100, from_store ? "store" : "-", right * percent, wrong * percent,
	       none * percent, median);
	if (row->peer_runs)
		printf("\t%.2f of git_bayesect's", median / row->peer_runs);
	if (row->before >= row->after && none > 0)
		printf("\tcould miss a rise of %.0f%%", rise / none * 100);
	putchar('\n');
	free(runs);
}

int main(int argc, char **argv)
{
	struct setup setup = {
		128, 200, 1, FG_SEARCH_DEFAULT_MAX_RUNS, 100, 30, FG_SEARCH_DEFAULT_CONFIDENCE
	};
	long rows = FG_LENGTH(ROWS);
	const struct fg_option options[] = {
		FG_OPTION(COUNT, "commits", &setup.commits, "N", "in the range"),
		FG_OPTION(COUNT, "trials", &setup.trials, "N", "for each row"),
		FG_OPTION(COUNT, "rows", &rows, "N", "stop after so many pairs of rates"),
		FG_OPTION(COUNT, "seed", &setup.seed, "N", "of all the trials"),
		FG_OPTION(COUNT, "max-runs", &setup.max_runs, "N", "as for fg-bisect"),
		FG_OPTION(SHARE, "confidence", &setup.confidence, "SHARE", "as for fg-bisect"),
		FG_OPTION(COUNT, "history-before", &setup.history_before, "N",
			  "results in the store before the range"),
		FG_OPTION(COUNT, "history-after", &setup.history_after, "N", "and after it"),
		{ 0 }
	};
	const struct fg_command command = {
		.name = "bisect",
		.operands = "",
		.summary = "Simulate bisections.",
		.example = "bisect --seed 2",
		.options = options,
	};

	fg_parse_command(&command, argc, argv);
	if (!setup.trials || !setup.commits)
		fg_usage_error("--trials and --commits must be at least 1");
	state = (uint64_t)setup.seed * 0x9e3779b97f4a7c15U;
	puts("before\tafter\tstart\tright\twrong\tnone\truns");
	for (size_t i = 0; i < FG_MIN((size_t)rows, FG_LENGTH(ROWS)); i++) {
		measure(&setup, &ROWS[i], false);
		if (ROWS[i].before < ROWS[i].after)
			measure(&setup, &ROWS[i], true);
	}
	return fg_finish(FG_EXIT_OK);
}
