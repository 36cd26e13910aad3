#include "bisect/conclusion.h"

#include "base/number.h"
#include "process/output.h"
#include "worktree/needs.h"
#include "worktree/withheld.h"

#include <string.h>

enum { MAX_CANDIDATES = 100, SHOWN_CANDIDATES = 8 };

static const char *const result_names[] = { [FG_SEARCH_UNDECIDED] = "undecided",
					    [FG_SEARCH_CULPRIT] = "culprit",
					    [FG_SEARCH_NO_CULPRIT] = "no_culprit" };

static void explain_no_culprit(struct fg_buf *why, const struct fg_probes *probes,
			       double possible_rise)
{
	if (!probes->failures)
		fg_buf_addf(why,
			    "It never failed in %ld runs, so the failure may need something that "
			    "these runs lack.",
			    probes->runs);
	else if (probes->failures == probes->runs)
		fg_buf_addf(why,
			    "It failed in all %ld runs, old commits included: check the command "
			    "and its setup, or give an older --good.",
			    probes->runs);
	else
		fg_buf_addf(
			why,
			"It failed in %ld of %ld runs, and not clearly more often after any commit.",
			probes->failures, probes->runs);
	fg_buf_addf(why, " A rise of up to %s of runs could have been missed.",
		    fg_percent(possible_rise).text);
	if (fg_bisect_range_moves_submodule(&probes->range))
		fg_buf_adds(why, " The range moves a submodule, which is tested only if --setup "
				 "checks it out; see flakeguard-runners(7).");
	if (probes->settings->range_from_record)
		fg_buf_adds(why,
			    " The sweep's range is an estimate, which --good and --bad can widen.");
}

static void explain_giving_up(struct fg_buf *why, const struct fg_probes *probes)
{
	const char *how = fg_json_text(probes->skip, "how");

	if (probes->other_failures)
		fg_buf_adds(why,
			    "No run passed or failed with the signature, even at the ends of the "
			    "range. Check the command and --signature.");
	else
		fg_buf_addf(
			why,
			"Nothing could run, even at the ends of the range (%s). Check the command; "
			"what git does not track needs --setup or --link.",
			how);
}

static void explain(struct fg_buf *why, const struct fg_probes *probes,
		    const struct fg_search_state *state)
{
	if (probes->gave_up)
		explain_giving_up(why, probes);
	else if (state->result == FG_SEARCH_CULPRIT)
		fg_buf_addf(why,
			    "It failed %ld of %ld runs with this commit, and %ld of %ld without.",
			    state->after.failures, state->after.executions, state->before.failures,
			    state->before.executions);
	else if (state->result == FG_SEARCH_NO_CULPRIT)
		explain_no_culprit(why, probes, state->possible_rise);
	else if (state->blocked)
		fg_buf_adds(
			why,
			"Commits that cannot be tested hide the answer, so more runs would not help.");
	else
		fg_buf_addf(
			why,
			"The budget of %ld run%s is spent; a larger --max-runs goes on from here.",
			probes->settings->search_options.max_runs,
			fg_plural(probes->settings->search_options.max_runs));
	if (probes->other_failures && !probes->gave_up)
		fg_buf_addf(why, " %ld failure%s %s counted for nothing.", probes->other_failures,
			    fg_plural(probes->other_failures),
			    probes->sought.count ? "unlike those at the bad end"
						 : "without the signature");
	if (probes->sought.count && state->blocked && probes->other_failures)
		fg_buf_adds(why, " With --signature any they would count.");
	if (probes->incomplete)
		fg_buf_addf(why, " %ld run%s passed at commits that lack a test of the condition.",
			    probes->incomplete, fg_plural(probes->incomplete));
}

static void set_tally(cJSON *record, const char *key, struct fg_tally tally)
{
	cJSON *side = fg_json_set_object(record, key);

	fg_json_set_count(side, "runs", tally.executions);
	fg_json_set_count(side, "failures", tally.failures);
}

static void set_answer(cJSON *record, const struct fg_probes *probes,
		       const struct fg_search_state *state)
{
	const struct fg_bisect_commit *likeliest = &probes->range.commits.items[state->likeliest];
	double confidence = fg_search_probability(probes->search, state->likeliest);

	fg_json_set_text(record, "result", result_names[state->result]);
	fg_json_set(record, "commit", cJSON_CreateNull());
	if (state->result == FG_SEARCH_CULPRIT) {
		fg_json_set_text(record, "commit", likeliest->hash);
		fg_json_set_text(record, "subject", likeliest->subject);
	}
	fg_json_set_real(record, "confidence",
			 state->result == FG_SEARCH_NO_CULPRIT ? state->unchanged : confidence);
	if (state->result == FG_SEARCH_NO_CULPRIT)
		fg_json_set_real(record, "possible_rise", state->possible_rise);
}

static void set_condition(cJSON *record, const struct fg_condition *under)
{
	fg_strings words = { 0 };

	fg_condition_add_words(&words, under);
	if (words.count)
		fg_json_set_strings(record, "under", &words);
	fg_strings_release(&words);
}

static void set_skipped(cJSON *record, const struct fg_probes *probes)
{
	cJSON *skipped = fg_json_set_array(record, "skipped");

	for (size_t i = 0; i < probes->range.commits.count; i++)
		if (probes->commits[i].untestable)
			fg_json_set_text(skipped, NULL, probes->range.commits.items[i].hash);
	if (probes->settings->filter.count || probes->other_failures)
		fg_json_set_count(record, "other_failures", probes->other_failures);
}

/*
 * Worktrees do not get variables that look secret. A commit that merely begins to need one would
 * look like a culprit, so this looks for signs of that.
 */
static void find_needs(struct fg_needs *needs, const struct fg_probes *probes,
		       const struct fg_search_state *state, const cJSON *example)
{
	const struct fg_bisect_settings *settings = probes->settings;
	bool never_after = state->result == FG_SEARCH_CULPRIT &&
			   state->after.failures == state->after.executions;
	bool never = probes->failures == probes->runs && example;

	if (never || never_after) {
		fg_needs_search_text(needs, fg_json_text(example, "message"));
		fg_needs_search_output(needs, fg_json_text(example, "output"));
	}
	if (never_after)
		fg_needs_search_change(needs, probes->range.commits.items[state->likeliest].hash);
	if (never) {
		fg_needs_search_code(needs, probes->range.bad);
		fg_needs_search_command(needs, settings->worktree.setup);
		fg_needs_search_command(needs, settings->launcher.runner);
		fg_needs_search_words(needs, settings->launcher.command);
	}
}

cJSON *fg_bisect_conclude(const struct fg_probes *probes)
{
	struct fg_search_state state = fg_search_state(probes->search);
	const cJSON *example = probes->commits[state.likeliest].failure;
	cJSON *record = fg_record_new("bisect");
	struct fg_buf why = { 0 };
	fg_strings withheld = { 0 };
	struct fg_needs needs = { .withheld = &withheld };

	if (!example)
		example = probes->failure ? probes->failure : probes->skip;
	explain(&why, probes, &state);
	fg_withheld_variables(&probes->settings->worktree.passed, &withheld);
	find_needs(&needs, probes, &state, example);
	if (needs.found.count) {
		state.result = FG_SEARCH_UNDECIDED;
		fg_buf_addc(&why, ' ');
		fg_needs_explain(&why, &needs);
	}
	set_answer(record, probes, &state);
	fg_json_set_count(record, "runs", probes->runs);
	fg_json_set_count(record, "commits", probes->range.suspects);
	fg_json_set_text(record, "good", probes->range.good);
	fg_json_set_text(record, "bad", probes->range.bad);
	fg_json_set_nonempty(record, "test", probes->settings->test ? probes->settings->test : "");
	set_condition(record, &probes->settings->launcher.under);
	fg_probes_set_candidates(probes, record, MAX_CANDIDATES, true);
	set_tally(record, "before", state.before);
	set_tally(record, "after", state.after);
	set_skipped(record, probes);
	fg_json_copy(record, "message", example,
		     fg_json_get(example, "message") ? "message" : "how");
	fg_json_copy(record, "output", example, "output");
	fg_needs_describe(record, &needs);
	fg_json_set_text(record, "why", fg_buf_text(&why));
	fg_needs_release(&needs);
	fg_strings_release(&withheld);
	fg_buf_release(&why);
	return record;
}

static void list_candidates(const cJSON *conclusion)
{
	const cJSON *candidates = fg_json_get(conclusion, "candidates");
	int count = cJSON_GetArraySize(candidates);

	for (int i = 0; i < FG_MIN(count, SHOWN_CANDIDATES); i++) {
		const cJSON *item = cJSON_GetArrayItem(candidates, i);

		fg_warn("  %6s  %.10s %s", fg_percent(fg_json_real(item, "probability")).text,
			fg_json_text(item, "commit"), fg_json_text(item, "subject"));
	}
	if (count > SHOWN_CANDIDATES)
		fg_warn("  %6s  and more, in the record", "");
	fg_warn("  %6s  nothing changed", fg_percent(fg_json_real(conclusion, "unchanged")).text);
}

void fg_bisect_print_conclusion(const struct fg_probes *probes, const cJSON *conclusion)
{
	const char *why = fg_json_text(conclusion, "why");
	const char *message = fg_json_text(conclusion, "message");
	long skipped = cJSON_GetArraySize(fg_json_get(conclusion, "skipped"));

	if (fg_json_is(conclusion, "result", "culprit")) {
		fg_warn("the culprit is %.10s %s", fg_json_text(conclusion, "commit"),
			fg_json_text(conclusion, "subject"));
		fg_warn("  %s Confidence: %s, after %ld runs.", why,
			fg_percent(fg_json_real(conclusion, "confidence")).text, probes->runs);
	} else if (fg_json_is(conclusion, "result", "no_culprit")) {
		fg_warn("no culprit. %s", why);
	} else {
		fg_warn("undecided. %s", why);
		if (probes->runs)
			list_candidates(conclusion);
	}
	if (probes->failures == probes->runs)
		fg_output_show_tail(fg_json_text(conclusion, "output"));
	else if (probes->failures)
		fg_warn("  > %.*s", (int)strcspn(message, "\n"), message);
	if (skipped && !probes->gave_up)
		fg_warn("  %ld commit%s could not be tested, such as %.10s (%s)", skipped,
			fg_plural(skipped), fg_json_text(probes->untestable, "commit"),
			fg_json_text(probes->untestable, "how"));
}
