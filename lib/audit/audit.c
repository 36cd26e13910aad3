#include "audit/audit.h"

#include "audit/isolation/project_copy.h"
#include "condition/faketime.h"
#include "process/scratch.h"
#include "secrets/redact.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_LIMIT = 600 };

const struct fg_axis *const fg_axes[FG_AXIS_COUNT] = { &fg_axis_seeds,	    &fg_axis_clocks,
						       &fg_axis_network,    &fg_axis_isolation,
						       &fg_axis_contention, &fg_axis_output };

static const char *const result_names[] = { "not_tried", "clean", "unclear", "implicated" };
static char *scratch;

static void remove_scratch(void)
{
	if (scratch)
		fg_scratch_remove(scratch);
	free(scratch);
	scratch = NULL;
}

void fg_audit_open(struct fg_audit *audit)
{
	fg_process_on_interrupt(remove_scratch);
	audit->scratch = scratch = fg_scratch_make();
}

void fg_audit_close(struct fg_audit *audit)
{
	fg_single_run_release(&audit->passed_run);
	remove_scratch();
	audit->scratch = NULL;
}

static void show_output(const char *output)
{
	char *redacted = fg_redacted(output);

	for (char *line = strtok(redacted, "\n"); line; line = strtok(NULL, "\n"))
		fg_warn("  | %s", line);
	free(redacted);
}

/* Runs the test with nothing varied. Returns NULL, or why it cannot run; the caller frees that. */
static char *run_plain(struct fg_audit *audit, long runs)
{
	struct fg_audit_condition plain = { 0 };
	char *problem = NULL;

	while (plain.tally.executions < runs && !problem && !fg_audit_out_of_time(audit)) {
		struct fg_single_run run;
		enum fg_trial trial = fg_audit_run_and_keep(audit, &plain, &run);

		/* The shortest run counts, because the first may include a build. */
		audit->seconds = audit->seconds ? fmin(audit->seconds, run.process.seconds)
						: run.process.seconds;
		if (plain.not_run > plain.tally.executions) {
			problem = fg_format("The test could not be run: it %s.", run.how);
			show_output(run.tail);
		}
		if (trial == FG_TRIAL_PASSED) {
			fg_single_run_release(&audit->passed_run);
			audit->passed_run = run;
		} else {
			fg_single_run_release(&run);
		}
	}
	audit->plain = plain.tally;
	fg_audit_condition_release(&plain);
	return problem;
}

static void set_tally(cJSON *parent, const char *key, struct fg_tally tally)
{
	if (!tally.executions)
		return;
	cJSON *object = fg_json_set_object(parent, key);
	struct fg_interval interval = fg_wilson(tally.failures, tally.executions);

	fg_json_set_count(object, "runs", tally.executions);
	fg_json_set_count(object, "failures", tally.failures);
	fg_json_set_real(object, "rate", fg_rate(tally));
	cJSON *pair = fg_json_set_array(object, "interval");

	fg_json_set_real(pair, NULL, interval.low);
	fg_json_set_real(pair, NULL, interval.high);
}

static void set_redacted(cJSON *parent, const char *key, const char *text, size_t limit)
{
	char *redacted = fg_redacted(text ? text : "");

	redacted[fg_utf8_clip(redacted, strlen(redacted), limit)] = '\0';
	fg_json_set_nonempty(parent, key, redacted);
	free(redacted);
}

static void set_finding(cJSON *entry, const struct fg_axis *axis,
			const struct fg_axis_finding *finding)
{
	const cJSON *detail;

	fg_json_set_text(entry, "axis", axis->name);
	fg_json_set_text(entry, "result", result_names[finding->result]);
	set_tally(entry, "with", finding->with);
	set_tally(entry, "without", finding->without);
	set_redacted(entry, "condition", finding->condition, SIZE_MAX);
	set_redacted(entry, "control", finding->control, SIZE_MAX);
	set_redacted(entry, "message", finding->message, MESSAGE_LIMIT);
	if (finding->reproduce && !fg_holds_credential(finding->reproduce))
		fg_json_set_text(entry, "reproduce", finding->reproduce);
	else
		set_redacted(entry, "reproduce", finding->reproduce, SIZE_MAX);
	fg_json_set_text(entry, "advice", axis->advice);
	set_redacted(entry, "why", finding->why, SIZE_MAX);
	cJSON_ArrayForEach (detail, finding->details)
		fg_json_copy(entry, detail->string, finding->details, detail->string);
}

static void report_axis(const cJSON *entry)
{
	bool implicated = fg_json_is(entry, "result", "implicated");

	fg_warn("  %-10s  %-10s  %s", fg_json_text(entry, "axis"), fg_json_text(entry, "result"),
		fg_json_text(entry, "why"));
	if (implicated && fg_json_get(entry, "message"))
		fg_warn("    failure: %s", fg_json_text(entry, "message"));
	if (fg_json_get(entry, "reproduce"))
		fg_warn("    reproduce: %s", fg_json_text(entry, "reproduce"));
	if (implicated || fg_json_flag(entry, "noisy"))
		fg_warn("    advice: %s", fg_json_text(entry, "advice"));
}

/* Most axes end early, so each may take twice its even share, but never all the time left. */
static void allow_time(struct fg_audit *audit, double deadline, long waiting)
{
	double now = fg_process_clock();

	audit->deadline = deadline ? now + (deadline - now) * 2 / (double)(waiting + 2) : 0;
}

static void try_axis(struct fg_audit *audit, const struct fg_axis *axis, const char *problem,
		     cJSON *entries)
{
	struct fg_axis_finding finding = { 0 };
	cJSON *entry = fg_json_set_object(entries, NULL);

	if (problem)
		fg_axis_finding_set(&finding, FG_AXIS_NOT_TRIED, "%s", problem);
	else if (axis != &fg_axis_output &&
		 (fg_audit_out_of_time(audit) || !audit->plain.executions))
		fg_axis_finding_set(&finding, FG_AXIS_NOT_TRIED,
				    "The time ran out; raise --audit-budget.");
	else
		axis->examine(audit, &finding);
	set_finding(entry, axis, &finding);
	if (!problem)
		report_axis(entry);
	fg_axis_finding_release(&finding);
}

static double effect_size(const cJSON *entry)
{
	return fabs(fg_json_real(entry, "with.rate") - fg_json_real(entry, "without.rate"));
}

/* Lists the implicated axes, the largest effect first. */
static void list_causes(cJSON *causes, const cJSON *entries)
{
	for (const cJSON *best = NULL, *entry;; best = NULL) {
		cJSON_ArrayForEach (entry, entries)
			if (fg_json_is(entry, "result", "implicated") &&
			    !fg_json_has_string(causes, fg_json_text(entry, "axis")) &&
			    (!best || effect_size(entry) > effect_size(best)))
				best = entry;
		if (!best)
			return;
		fg_json_set_text(causes, NULL, fg_json_text(best, "axis"));
	}
}

static int summarize(const struct fg_audit *audit, cJSON *object, const char *problem)
{
	const cJSON *entries = fg_json_get(object, "axes"), *entry;
	cJSON *causes = fg_json_set_array(object, "causes");
	struct fg_buf why = { 0 };
	bool unresolved = false, clean = false;

	list_causes(causes, entries);
	cJSON_ArrayForEach (entry, causes)
		fg_buf_addf(&why, "%s%s",
			    why.length ? ", " : "Implicated: ", fg_json_string(entry));
	cJSON_ArrayForEach (entry, entries) {
		unresolved |= !fg_json_is(entry, "result", "clean");
		clean |= fg_json_is(entry, "result", "clean") &&
			 (!fg_json_is(entry, "axis", "output") || entries->child == entry);
	}
	if (why.length)
		fg_buf_addc(&why, '.');
	else if (problem)
		fg_buf_adds(&why, problem);
	else if (audit->plain.executions && !audit->passed_run.tail)
		fg_buf_adds(&why, "It never passed alone: it looks broken here, not flaky.");
	else
		fg_buf_addf(&why, "No axis is implicated%s.",
			    unresolved ? ", but not all are ruled out" : "");
	fg_json_set_count(object, "runs", audit->total_runs);
	fg_json_set_text(object, "why", why.data);
	fg_warn("%s: %s (%ld run%s)", audit->test, why.data, audit->total_runs,
		fg_plural(audit->total_runs));
	fg_buf_release(&why);
	if (causes->child)
		return FG_EXIT_NO;
	return clean && audit->passed_run.tail ? FG_EXIT_OK : FG_EXIT_TROUBLE;
}

int fg_audit_run_axes(struct fg_audit *audit, const bool chosen[FG_AXIS_COUNT], cJSON *record)
{
	cJSON *object = fg_json_set_object(record, "audit");
	cJSON *entries = fg_json_set_array(object, "axes");
	double deadline = audit->deadline;
	long waiting = 0;
	struct fg_project_copy copy;

	audit->copy = NULL;
	for (size_t i = 0; i < FG_AXIS_COUNT; i++) {
		waiting += chosen[i] && fg_axes[i] != &fg_axis_output;
		if (chosen[i] && fg_axes[i] == &fg_axis_isolation)
			audit->copy = &copy;
	}
	/* The copy is made before the test has had the chance to leave files in the checkout. */
	if (audit->copy)
		fg_project_copy_open(&copy, audit->scratch, audit->links);
	allow_time(audit, deadline, waiting);
	char *problem = run_plain(audit, (audit->runs + 1) / 2);

	set_tally(object, "plain", audit->plain);
	if (!problem)
		fg_warn("%s: alone and with nothing varied, it failed %ld of %ld run%s",
			audit->test, audit->plain.failures, audit->plain.executions,
			fg_plural(audit->plain.executions));
	for (size_t i = 0; i < FG_AXIS_COUNT; i++) {
		if (!chosen[i])
			continue;
		waiting -= waiting > 0;
		allow_time(audit, deadline, waiting);
		try_axis(audit, fg_axes[i], problem, entries);
	}
	int status = summarize(audit, object, problem);

	if (audit->copy)
		fg_project_copy_close(&copy);
	audit->copy = NULL;
	free(problem);
	return status;
}

int fg_audit_reproduce(struct fg_audit *audit, const struct fg_condition *variation)
{
	struct fg_audit_condition condition = { .variation = *variation };
	enum fg_trial trial = FG_TRIAL_PASSED;
	long runs = 0;

	if (variation->clock && !fg_faketime_works(audit->libfaketime)) {
		fg_warn("moving the clock takes libfaketime, on Linux: install it, or give its path with --libfaketime");
		return FG_EXIT_TROUBLE;
	}
	while (trial == FG_TRIAL_PASSED && runs < audit->runs) {
		struct fg_single_run run;

		runs++;
		trial = fg_audit_run_and_keep(audit, &condition, &run);
		if (trial != FG_TRIAL_PASSED) {
			show_output(run.tail);
			fg_warn("%s: run %ld %s: it %s", audit->test, runs,
				trial == FG_TRIAL_FAILED ? "failed" : "could not be made", run.how);
		}
		fg_single_run_release(&run);
	}
	fg_audit_condition_release(&condition);
	if (trial != FG_TRIAL_PASSED)
		return trial == FG_TRIAL_FAILED ? FG_EXIT_NO : FG_EXIT_TROUBLE;
	fg_warn("%s: passed %ld run%s", audit->test, runs, fg_plural(runs));
	return FG_EXIT_OK;
}
