#include "unit.h"

#include "base/glob.h"
#include "stats/history/failure_modes.h"
#include "stats/incidents/incident.h"
#include "stats/model/assessment.h"
#include "stats/priors/project.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void assert_near(double actual, double expected, double tolerance)
{
	if (!(fabs(actual - expected) <= tolerance))
		fail_msg("%.12g is not %.12g", actual, expected);
}

static void assert_chance(double chance)
{
	assert_near(chance, 0.5, 0.5 + 1e-9);
}

TEST(the_formulas_give_known_values)
{
	assert_near(fg_wilson(5, 10).low, 0.236593, 1e-6);
	assert_near(fg_wilson(0, 20).high, 0.161125, 1e-6);
	assert_near(fg_wilson(0, 0).high - fg_wilson(0, 0).low, 1, 0);
	assert_near(fg_fisher((struct fg_tally){ 4, 3 }, (struct fg_tally){ 4, 1 }), 17.0 / 70,
		    1e-12);
	assert_near(fg_beta_binomial(3, 9, 1, 1), 0.1, 1e-12);
}

TEST(intervals_hold_their_rate_and_chances_sum_to_one)
{
	uint64_t seed = 1;

	for (int i = 0; i < 200; i++) {
		long trials = 1 + random_below(&seed, 200),
		     hits = random_below(&seed, (uint32_t)trials + 1);
		struct fg_tally tally = { trials, hits };
		struct fg_interval interval = fg_wilson(hits, trials);
		double rate = (1 + random_below(&seed, 998)) / 1000.0, beta = 0, run = 0;

		assert_true(0 <= interval.low && interval.low <= fg_rate(tally));
		assert_true(fg_rate(tally) <= interval.high && interval.high <= 1);
		assert_near(interval.low, 1 - fg_wilson(trials - hits, trials).high, 1e-12);
		assert_chance(fg_fisher(tally, (struct fg_tally){ 1000000, hits }));
		for (long k = 0; k <= trials; k++) {
			beta += fg_beta_binomial(k, trials, rate, 3);
			run += exp(fg_log_choose(trials, k) + fg_log_trials(k, trials, rate));
		}
		assert_near(beta, 1, 1e-9);
		assert_near(run, 1, 1e-6);
	}
}

/* Failures per thousand are `before` until the last `changed` runs, and then `after`. */
struct world {
	uint32_t runs, cells, before, after, changed;
	uint32_t struck; /* how many cells change; 0 is all */
};

static struct fg_hmm_posterior infer(uint64_t *seed, struct world world)
{
	struct fg_hmm hmm = fg_hmm_new(&fg_default_priors);
	struct fg_cell_memory memory = { 0 };
	struct fg_cell_run *cell_runs = fg_alloc(world.cells, sizeof(*cell_runs));
	FG_ARRAY(const struct fg_cell_run *) pointers = { 0 };
	fg_hmm_series series = { 0 };

	for (uint32_t cell = 0; cell < world.cells; cell++)
		FG_PUSH(pointers, &cell_runs[cell]);
	for (uint32_t run = 0; run < world.runs; run++) {
		uint32_t left = world.runs - run,
			 rate = left > world.changed ? world.before : world.after;
		struct fg_hmm_observation seen = { .run = run,
						   .recent = left < 28,
						   .days = run && random_below(seed, 4) ? 0.7 : 0,
						   .new_commit = run > 0 };

		for (uint32_t cell = 0; cell < world.cells; cell++) {
			bool struck = !world.struck || cell < world.struck || left > world.changed;
			bool fails = random_below(seed, 1000) < (struck ? rate : world.before);

			cell_runs[cell] = (struct fg_cell_run){
				.cell = cell, .outcome = fails ? FG_CELL_ALL_FAILED : FG_CELL_PASSED
			};
		}
		seen.evidence =
			fg_cell_memory_add_run(&memory, &hmm.priors, pointers.items, world.cells);
		FG_PUSH(series, (struct fg_hmm_step){ .seen = seen });
	}
	struct fg_hmm_posterior posterior = fg_hmm_infer(&hmm, &series, 1);

	assert_near(posterior.broken + posterior.risen + posterior.steady, 1, 1e-6);
	assert_chance(posterior.broken);
	assert_chance(posterior.risen);
	assert_chance(posterior.steady);
	assert_chance(posterior.will_fail);
	assert_chance(posterior.rate);
	for (size_t i = 0; i < series.count; i++) {
		assert_chance(series.items[i].break_onset);
		assert_true(isfinite(series.items[i].rise_onset) &&
			    series.items[i].rise_onset >= 0);
	}
	free(series.items);
	free(cell_runs);
	free(pointers.items);
	free(memory.cells.items);
	fg_hmm_release(&hmm);
	return posterior;
}

TEST(posteriors_are_chances_at_any_size)
{
	static const uint32_t rates[] = { 0, 5, 100, 500, 1000 };
	uint64_t seed = 2;

	for (size_t i = 0; i < FG_LENGTH(rates); i++) {
		for (size_t j = 0; j < FG_LENGTH(rates); j++) {
			infer(&seed,
			      (struct world){ random_below(&seed, 200), 1 + random_below(&seed, 12),
					      rates[i], rates[j], 10, 0 });
			infer(&seed, (struct world){ 30, 1000, rates[i], rates[j], 5, 0 });
		}
		infer(&seed, (struct world){ 10000, 2, rates[i], 1000 - rates[i], 20, 0 });
	}
}

TEST(plain_histories_are_read_plainly)
{
	uint64_t seed = 3;

	for (int i = 0; i < 10; i++) {
		assert_true(infer(&seed, (struct world){ 150, 4, 10, 1000, 8, 0 }).broken > 0.9);
		assert_true(infer(&seed, (struct world){ 150, 30, 10, 1000, 5, 2 }).broken > 0.9);
		assert_true(infer(&seed, (struct world){ 150, 8, 0, 300, 16, 0 }).risen > 0.5);
		assert_true(infer(&seed, (struct world){ 150, 4, 50, 50, 0, 0 }).steady > 0.5);
		assert_true(infer(&seed, (struct world){ 300, 4, 200, 0, 250, 0 }).will_fail < 0.5);
	}
}

/* A test in one cell, run once a day: '.' is a pass and 'F' a failure. */
static void make_history(struct fg_history *history, const char *outcomes)
{
	struct fg_failure_mode mode = { .branch = "", .message = "", .detail = "" };
	fg_signed_failures failures = { 0 };

	*history = (struct fg_history){ .window = { .as_of = FG_NO_TIME, .recent_days = 14 } };
	fg_history_add_test(history, "t", 1);
	fg_sign_failures(&failures, "boom", "");
	for (int run = 0; outcomes[run]; run++) {
		struct fg_job job = { .time = 1700000000 + run * FG_DAY, .attempt = 1, .rows = 1 };
		char *id = fg_format("%d", run);

		for (size_t column = 0; column < FG_JOB_COLUMNS; column++)
			job.text[column] =
				fg_history_intern(history, column == FG_COL_RUN ? id : "");
		struct fg_result result = {
			.job = fg_history_add_job(history, job),
			.status = outcomes[run] == 'F' ? FG_FAIL : FG_PASS,
			.failure_mode = fg_failure_mode_merge(history, &mode, &failures),
		};

		FG_PUSH(history->tests.items[0].results, result);
		free(id);
	}
	fg_history_arrange(history);
	free(failures.items);
}

static double chance_of_break(const char *outcomes, const struct fg_priors *priors,
			      struct fg_assess_workspace *workspace)
{
	struct fg_history history;

	make_history(&history, outcomes);
	struct fg_timeline timeline = fg_timeline_new(&history, priors);

	fg_timeline_build(&timeline, 0, false);
	struct fg_assessment assessment = fg_assess(&timeline, priors, workspace);
	double broken = assessment.broken;

	assert_near(broken + assessment.risen + assessment.flaky + assessment.quiet, 1, 1e-9);
	fg_assessment_release(&assessment);
	fg_timeline_release(&timeline);
	fg_history_release(&history);
	return broken;
}

TEST(an_assessment_follows_the_priors_and_not_what_the_workspace_has_seen)
{
	static const char outcomes[] = "........F...........F.........FF";
	struct fg_assess_workspace used = { 0 }, fresh = { 0 };
	struct fg_priors priors = fg_default_priors;
	double usual = chance_of_break(outcomes, &priors, &used);

	priors.breaks_at_commit *= 100;
	double varied = chance_of_break(outcomes, &priors, &used);

	assert_true(varied > 2 * usual);
	assert_near(varied, chance_of_break(outcomes, &priors, &fresh), 0);
	assert_near(usual, chance_of_break(outcomes, &fg_default_priors, &used), 0);
	fg_assess_workspace_release(&used);
	fg_assess_workspace_release(&fresh);
}

/* A likelihood that leaked or invented probability would tilt every verdict. */
TEST(the_chances_of_all_that_a_run_can_show_sum_to_one)
{
	enum { CELLS = 6 };
	struct fg_emission_cache cache = { 0 };

	for (int level = 0; level < FG_RATE_LEVELS; level++) {
		double usual = 0, begins = 0;

		for (uint32_t k = 0; k <= CELLS; k++) {
			struct fg_run_evidence run = { .all = { CELLS, k, k, CELLS, k, k },
						       .affinity = 1 };
			const struct fg_emission *emission =
				fg_emission_of(&cache, &fg_default_priors, &run);

			usual += emission->usual[level];
			begins += emission->begins[level];
		}
		assert_near(usual, 1, 1e-9);
		assert_true(level ? begins < 1 : begins > 0.999);
	}
	fg_emission_cache_release(&cache);
}

TEST(a_project_moves_the_priors_that_its_history_speaks_of)
{
	const struct fg_priors *usual = &fg_default_priors;
	struct fg_project_counts counts = { 0 };
	struct fg_priors own = fg_priors_for_project(usual, counts);

	assert_near(own.breaks_at_commit, usual->breaks_at_commit, 1e-15);
	assert_near(own.starts_flaky, usual->starts_flaky, 1e-15);
	counts = (struct fg_project_counts){
		.tests = 100, .results = 1e4, .test_runs = 1e4, .lasting = 100
	};
	own = fg_priors_for_project(usual, counts);
	assert_true(own.breaks_at_commit > 5 * usual->breaks_at_commit);
	assert_true(own.starts_flaky < usual->starts_flaky / 2);

	/* More steady tests make flakes rarer, and leave their rates alone. */
	counts.transient = 200;
	counts.pairs = 3000;
	own = fg_priors_for_project(usual, counts);
	counts.tests *= 50;
	counts.results *= 50;
	struct fg_priors diluted = fg_priors_for_project(usual, counts);

	assert_true(own.median_rate > usual->median_rate);
	assert_near(diluted.median_rate, own.median_rate, 1e-12);
	assert_true(diluted.starts_flaky < own.starts_flaky / 10);
}

TEST(cases_and_subtests_share_a_family)
{
	static const char *const cases[][2] = {
		{ "a.b::test_c[1-x]", "a.b::test_c" },
		{ "shop.CartTest::adds(int)[2]", "shop.CartTest::adds" },
		{ "example.com/shop::TestCart/empty", "example.com/shop::TestCart" },
		{ "tests/a.py::test_c", "tests/a.py::test_c" },
		{ "app/[id].spec.ts::loads", "app/[id].spec.ts::loads" },
		{ "api::GET /users works", "api::GET /users works" },
		{ "api::[slow] works", "api::[slow] works" },
		{ "Tests/a.py::test_c", "Tests/a.py::test_c" },
		{ "", "" },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++)
		assert_int_equal(fg_family_length(cases[i][0]), strlen(cases[i][1]));
}

/* Checks that each scope's globs match just its cells, and returns those of the scope of `word`. */
static char *globs_for(const char *const *cells, const char *word)
{
	struct fg_timeline timeline = { .history = &(struct fg_history){ .has_shards = false } };
	struct fg_scopes scopes = { 0 };
	struct fg_buf found = { 0 };

	for (; *cells; cells++)
		FG_PUSH(timeline.cells, (struct fg_cell_history){ .name = *cells });
	fg_scopes_find(&scopes, &fg_default_priors, &timeline);
	for (size_t i = 0; i < scopes.list.count; i++) {
		const struct fg_scope *scope = &scopes.list.items[i];
		bool wanted =
			scope->words[0] && !scope->words[1] && fg_equal(scope->words[0], word);
		fg_strings globs = { 0 };

		fg_scope_globs(scope, &timeline, &globs);
		for (uint32_t cell = 0; cell < timeline.cells.count; cell++)
			assert_int_equal(!!fg_glob_find(&globs, timeline.cells.items[cell].name),
					 scope->has[cell]);
		for (size_t j = 0; wanted && j < globs.count; j++)
			fg_buf_adds(&found, globs.items[j]);
		fg_strings_release(&globs);
	}
	fg_scopes_release(&scopes);
	fg_timeline_release(&timeline);
	return fg_buf_take(&found);
}

TEST(globs_name_an_axis_value)
{
	static const struct {
		const char *cells[5], *word, *globs;
	} cases[] = {
		{ { "win-3.1", "win-3.10", "mac-3.1", "mac-3.10" }, "win", "win-*" },
		{ { "win-3.1", "win-3.10", "mac-3.1", "mac-3.10" }, "3.1", "*-3.1" },
		{ { "t (a, 1)", "t (a, 2)", "t (b, 1)" }, "a", "*(a,*" },
		{ { "win_a", "win_b", "mac_a" }, "win", "win_*" },
		{ { "a-x86_64", "b-x86_64", "a-arm" }, "x86_64", "*-x86_64" },
		{ { "*-a", "*-b", "c-a" }, "*", "\\*-*" },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		char *globs = globs_for(cases[i].cells, cases[i].word);

		assert_string_equal(globs, cases[i].globs);
		free(globs);
	}
}

TEST(globs_never_reach_another_cell)
{
	uint64_t seed = 4;

	for (int i = 0; i < 300; i++) {
		struct fg_map names = { 0 };
		const char *cells[9] = { 0 };

		for (size_t j = 0; j + 1 < FG_LENGTH(cells); j++) {
			char name[7] = "";

			for (uint32_t left = random_below(&seed, sizeof(name)); left; left--)
				name[left - 1] = "aab--_ *?\\"[random_below(&seed, 10)];
			uint32_t number = fg_map_adds(&names, name);

			cells[number] = fg_map_key(&names, number);
		}
		free(globs_for(cells, ""));
		fg_map_release(&names);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_formulas_give_known_values),
		cmocka_unit_test(intervals_hold_their_rate_and_chances_sum_to_one),
		cmocka_unit_test(posteriors_are_chances_at_any_size),
		cmocka_unit_test(plain_histories_are_read_plainly),
		cmocka_unit_test(
			an_assessment_follows_the_priors_and_not_what_the_workspace_has_seen),
		cmocka_unit_test(the_chances_of_all_that_a_run_can_show_sum_to_one),
		cmocka_unit_test(a_project_moves_the_priors_that_its_history_speaks_of),
		cmocka_unit_test(cases_and_subtests_share_a_family),
		cmocka_unit_test(globs_name_an_axis_value),
		cmocka_unit_test(globs_never_reach_another_cell),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
