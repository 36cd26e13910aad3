/*
 * Fits the model's priors to real histories by maximum likelihood; tests/bench/fit.sh runs it.
 * Each history is cut into windows of 90 days and prepared just as fg-stats would prepare it. Every
 * project weighs the same, however many failures it has.
 */
#include "config/options.h"
#include "stats/analysis.h"

#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WINDOW_DAYS = 90, MOST_ROUNDS = 30 };

/* The search moves each constant on a scale that has no ends. */
enum scale { CHANCE, POSITIVE };

#define FIT(name, scale, start)                                                                    \
	{                                                                                          \
#name, offsetof(struct fg_priors, name), scale, start                              \
	}

static const struct constant {
	const char *name;
	size_t offset;
	enum scale scale;
	double start;
} CONSTANTS[] = {
	FIT(median_rate, CHANCE, 0.004),       FIT(rate_spread, POSITIVE, 2),
	FIT(starts_flaky, CHANCE, 0.2),	       FIT(starts_broken, CHANCE, 0.01),
	FIT(turns_flaky, POSITIVE, 0.001),     FIT(rate_jumps, POSITIVE, 0.01),
	FIT(rate_drifts, POSITIVE, 0.1),       FIT(flake_fixed, POSITIVE, 0.002),
	FIT(breaks_at_commit, CHANCE, 0.0005), FIT(breaks_unchanged, CHANCE, 0.0001),
	FIT(fixed_at_commit, CHANCE, 0.1),     FIT(fixed_unchanged, CHANCE, 0.03),
	FIT(outlier, CHANCE, 0.0003),	       FIT(outlier_per_rate, CHANCE, 0.02),
	FIT(in_all_cells, CHANCE, 0.4),	       FIT(broken_passes, CHANCE, 0.01),
};

enum { COUNT = FG_LENGTH(CONSTANTS) };

struct point {
	double x[COUNT];
};

/* The tests of a window that behaved alike, as those that never failed do, share one of these. */
struct test {
	FG_ARRAY(struct fg_hmm_observation) runs;
	double copies;
};

struct window {
	uint32_t project;
	struct fg_project_counts counts;
	FG_ARRAY(struct test) tests;
};

static FG_ARRAY(struct window) windows;
static struct fg_map projects;
static FG_ARRAY(double) failing_runs, project_windows; /* by project */

static void add_test(struct window *window, struct fg_map *seen, const fg_hmm_series *series)
{
	struct test test = { .copies = 1 };

	for (size_t t = 0; t < series->count; t++) {
		FG_PUSH(test.runs, series->items[t].seen);
		failing_runs.items[window->project] +=
			series->items[t].seen.evidence.all.failures &&
			!series->items[t].seen.evidence.suspect.cells;
	}
	uint32_t number =
		fg_map_add(seen, test.runs.items, series->count * sizeof(*test.runs.items));

	if (number >= window->tests.count) {
		FG_PUSH(window->tests, test);
	} else {
		window->tests.items[number].copies++;
		free(test.runs.items);
	}
}

static void add_tests(struct window *window, struct fg_analysis *analysis)
{
	struct fg_analysis_worker *worker = &analysis->workers[0];
	struct fg_assess_workspace *workspace = &worker->workspace;
	struct fg_map seen = { 0 };

	for (uint32_t test = 0; test < analysis->history->tests.count; test++) {
		fg_analysis_assess_test(analysis, worker, test);
		fg_analysis_build_timeline(analysis, worker, test);
		fg_series_build(&workspace->series, &workspace->memory, &worker->timeline,
				&fg_scope_all, FG_SERIES_FOR_RISE);
		if (workspace->series.count)
			add_test(window, &seen, &workspace->series);
	}
	fg_map_release(&seen);
}

/* Adds the window that ends at `as_of`. Returns the end of the one before, or FG_NO_TIME. */
static fg_time add_window(uint32_t project, const char *path, fg_time as_of)
{
	struct fg_history history = { .window = { .as_of = as_of, .days = WINDOW_DAYS } };
	struct fg_map nothing = { 0 };
	struct fg_stats_settings settings = { .priors = fg_default_priors,
					      .quarantined = &nothing };
	struct fg_analysis analysis;

	fg_history_read(&history, path);
	fg_analysis_arrange(&history, &settings);
	fg_analysis_start(&analysis, &history, &settings);
	fg_analysis_for_each_test(&analysis, fg_analysis_scan_test);
	fg_analysis_find_mass_failures(&analysis);
	struct window window = { project, fg_analysis_count_project(&analysis), { 0 } };

	add_tests(&window, &analysis);
	FG_PUSH(windows, window);
	project_windows.items[project]++;
	as_of = history.first_run ? history.window.as_of - WINDOW_DAYS * FG_DAY : FG_NO_TIME;
	fg_analysis_release(&analysis);
	fg_history_release(&history);
	return as_of;
}

static struct point starting_point(void)
{
	struct point point;

	for (size_t i = 0; i < COUNT; i++) {
		double start = CONSTANTS[i].start;

		point.x[i] = log(CONSTANTS[i].scale == CHANCE ? start / (1 - start) : start);
	}
	return point;
}

static double value_of(const struct point *point, size_t i)
{
	return CONSTANTS[i].scale == CHANCE ? 1 / (1 + exp(-point->x[i])) : exp(point->x[i]);
}

typedef FG_ARRAY(double) doubles;

/* Each project counts as if it had this many onsets of failure. */
static double weight_of(const struct window *window, const struct test *test)
{
	return test->copies * 1000 / failing_runs.items[window->project];
}

static double test_log_likelihood(struct fg_hmm *hmm, const struct test *test)
{
	struct fg_hmm_state state;
	struct fg_hmm_step step;
	double sum = 0;

	for (size_t t = 0; t < test->runs.count; t++) {
		step.seen = test->runs.items[t];
		fg_hmm_advance(hmm, &state, &step, !t, 1);
		sum += log(step.scale);
	}
	return sum;
}

/* The defaults, with the geometric means of the three rates that describe a project. */
static struct fg_priors usual_priors(uint32_t left_out)
{
	struct fg_priors usual = fg_default_priors;
	double lasting = 0, transient = 0, rate = 0, total = 0;

	for (const struct window *w = windows.items; w < windows.items + windows.count; w++) {
		double weight = 1 / project_windows.items[w->project];

		if (w->project == left_out || !w->counts.transient)
			continue;
		lasting += weight * log((w->counts.lasting + 1) / w->counts.test_runs);
		transient += weight * log(w->counts.transient / w->counts.results);
		rate += weight *
			log((w->counts.pairs + 1) / fg_project_chances_of_pairs(w->counts));
		total += weight;
	}
	usual.usual_lasting = exp(lasting / total);
	usual.usual_transient = exp(transient / total);
	usual.usual_flake_rate = exp(rate / total);
	return usual;
}

/* Returns the weighted sum, and lists the terms and their weights. */
static double log_likelihood(const struct point *point, uint32_t left_out, doubles *terms,
			     doubles *weights)
{
	struct fg_priors usual = usual_priors(left_out);
	double sum = 0;

	for (size_t i = 0; i < COUNT; i++)
		*(double *)((char *)&usual + CONSTANTS[i].offset) = value_of(point, i);
	terms->count = weights->count = 0;
	for (const struct window *w = windows.items; w < windows.items + windows.count; w++) {
		if (w->project == left_out)
			continue;
		struct fg_priors priors = fg_priors_for_project(&usual, w->counts);
		struct fg_hmm hmm = fg_hmm_new(&priors);

		for (size_t i = 0; i < w->tests.count; i++) {
			double term = test_log_likelihood(&hmm, &w->tests.items[i]);

			FG_PUSH(*terms, term);
			FG_PUSH(*weights, weight_of(w, &w->tests.items[i]));
			sum += term * weight_of(w, &w->tests.items[i]);
		}
		fg_hmm_release(&hmm);
	}
	return sum;
}

/* A standard normal prior round the starting point holds a constant that the data leave open. */
static double log_prior(const struct point *point)
{
	struct point start = starting_point();
	double sum = 0;

	for (size_t i = 0; i < COUNT; i++)
		sum -= pow(point->x[i] - start.x[i], 2) / 2;
	return sum;
}

/* Gauss-Jordan elimination, with no pivoting since the matrix is positive definite. */
static struct point solve(double system[COUNT][COUNT + 1])
{
	struct point solution;

	for (size_t i = 0; i < COUNT; i++)
		for (size_t row = 0; row < COUNT; row++) {
			double factor = row == i ? 0 : system[row][i] / system[i][i];

			for (size_t column = i; column <= COUNT; column++)
				system[row][column] -= factor * system[i][column];
		}
	for (size_t i = 0; i < COUNT; i++)
		solution.x[i] = system[i][COUNT] / system[i][i];
	return solution;
}

/* Newton's step, with the outer product of the tests' gradients for the Hessian (BHHH). */
static struct point direction(const struct point *point, uint32_t left_out, const doubles *terms)
{
	const double nudge = 1e-4;
	struct point start = starting_point();
	double system[COUNT][COUNT + 1] = { { 0 } };
	doubles slopes[COUNT] = { { 0 } }, weights = { 0 };

	for (size_t i = 0; i < COUNT; i++) {
		struct point nudged = *point;

		nudged.x[i] += nudge;
		log_likelihood(&nudged, left_out, &slopes[i], &weights);
		system[i][i] = 1;
		system[i][COUNT] = start.x[i] - point->x[i];
		for (size_t k = 0; k < slopes[i].count && k < terms->count; k++)
			slopes[i].items[k] = (slopes[i].items[k] - terms->items[k]) / nudge;
	}
	for (size_t i = 0; i < COUNT; i++)
		for (size_t k = 0; k < weights.count; k++) {
			system[i][COUNT] += weights.items[k] * slopes[i].items[k];
			for (size_t j = 0; j < COUNT; j++)
				system[i][j] +=
					weights.items[k] * slopes[i].items[k] * slopes[j].items[k];
		}
	for (size_t i = 0; i < COUNT; i++)
		free(slopes[i].items);
	free(weights.items);
	return solve(system);
}

static struct point fit(uint32_t left_out)
{
	struct point best = starting_point();
	doubles terms = { 0 }, weights = { 0 };
	double height = log_likelihood(&best, left_out, &terms, &weights), gain = INFINITY;

	for (int round = 0; round < MOST_ROUNDS && gain > 1; round++) {
		struct point step = direction(&best, left_out, &terms), next;

		gain = 0;
		for (int halvings = 0; halvings < 6 && gain <= 0; halvings++) {
			for (size_t i = 0; i < COUNT; i++)
				next.x[i] = best.x[i] + ldexp(step.x[i], -halvings);
			gain = log_likelihood(&next, left_out, &terms, &weights) +
			       log_prior(&next) - height;
		}
		if (gain > 0) {
			best = next;
			height += gain;
		}
		fprintf(stderr, "round %d: log posterior %.1f\n", round + 1, height);
	}
	free(terms.items);
	free(weights.items);
	return best;
}

int main(int argc, char **argv)
{
	const char *without = "";
	const struct fg_option options[] = {
		FG_OPTION(TEXT, "without", &without, "PROJECT", "leave this project out"),
		{ 0 },
	};
	const struct fg_command command = {
		.name = "fit",
		.operands = "PROJECT FILE...",
		.summary =
			"Fit the priors to pairs of a project's name and a history, and print fitted.inc.",
		.options = options,
	};
	struct fg_args args = fg_parse_command(&command, argc, argv);

	for (const char *const *pair = args.operands; pair[0]; pair += 2) {
		if (!pair[1])
			fg_usage_error("project '%s' needs a history", pair[0]);
		uint32_t project = fg_map_adds(&projects, pair[0]);
		fg_time as_of = FG_NO_TIME;

		if (project == failing_runs.count) {
			FG_PUSH(failing_runs, 0);
			FG_PUSH(project_windows, 0);
		}
		do
			as_of = add_window(project, pair[1], as_of);
		while (as_of != FG_NO_TIME);
	}
	struct point best = fit(fg_map_finds(&projects, without));
	struct fg_priors usual = usual_priors(fg_map_finds(&projects, without));

	puts("/* Written by tests/bench/fit.sh. priors.h says what each one is. */");
	for (size_t i = 0; i < COUNT; i++)
		printf(".%s = %.3g,\n", CONSTANTS[i].name, value_of(&best, i));
	printf(".usual_lasting = %.3g,\n.usual_transient = %.3g,\n.usual_flake_rate = %.3g,\n",
	       usual.usual_lasting, usual.usual_transient, usual.usual_flake_rate);
	return fg_finish(FG_EXIT_OK);
}
