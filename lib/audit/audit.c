#include "audit/audit.h"

#include "audit/conclusion.h"
#include "audit/isolation/project_copy.h"
#include "process/scratch.h"
#include "secrets/redact.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An earlier finding outweighs every other clue. */
enum { HEADLINE_LIMIT = 300, FINDING_WEIGHT = 8 };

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
	fg_audit_failures_release(&audit->failures);
	free(audit->real_id);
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

/* The history is looked up after the first run, which shows the test's id in a report. */
static void read_clues(struct fg_audit *audit, struct fg_clues *clues, const char *id,
		       cJSON *record)
{
	if (!strstr(audit->test, "[in ")) {
		audit->test = audit->real_id = fg_strdup(id);
		if (!fg_json_is(record, "test", id))
			fg_json_set_text(record, "test", id);
	}
	fg_clues_read(clues, audit, record);
	audit->suspects = &clues->polluters;
}

/* A test that only ever fails in another way than it used to can be audited only for that. */
static void seek_plain_failures(struct fg_audit *audit)
{
	for (size_t i = 0; i < audit->failures.list.count; i++)
		audit->failures.list.items[i].sought |= audit->failures.list.items[i].count > 0;
	audit->plain = audit->overall = (struct fg_tally){ .executions = audit->other_failures,
							   .failures = audit->other_failures };
	fg_warn("%s: it always fails here, and not as in its history", audit->test);
}

/* Runs the test with nothing varied. Sets `problem` if it cannot be run. */
static void run_plain(struct fg_audit *audit, struct fg_audit_results *results, cJSON *record)
{
	struct fg_audit_condition plain = { 0 };

	do {
		struct fg_launcher launcher = *audit->launcher;
		bool by_budget = fg_launcher_set_deadline(&launcher, audit->end);
		struct fg_single_run run;

		fg_single_run_execute(&run, &launcher, audit->test, audit->file);
		if (!audit->total_runs++)
			read_clues(audit, &results->clues, run.test, record);
		/* The shortest run counts, because the first may include a build. */
		audit->seconds = audit->seconds ? fmin(audit->seconds, run.process.seconds)
						: run.process.seconds;
		if (!by_budget || run.process.ending != FG_PROCESS_TIMED_OUT)
			fg_audit_judge(audit, &plain, &run, true);
		plain.not_run += run.trial == FG_TRIAL_NOT_RUN;
		if (plain.not_run > audit->overall.executions) {
			results->problem = fg_format("The test could not be run: it %s.", run.how);
			show_output(run.tail);
		}
		if (run.trial == FG_TRIAL_PASSED) {
			fg_single_run_release(&audit->passed_run);
			audit->passed_run = run;
		} else {
			fg_single_run_release(&run);
		}
	} while (audit->overall.executions < (audit->runs + 1) / 2 && !results->problem &&
		 !fg_audit_out_of_time(audit));
	audit->plain = audit->overall;
	if (audit->other_failures && audit->other_failures == audit->plain.executions)
		seek_plain_failures(audit);
	fg_audit_condition_release(&plain);
}

/* Most axes end early, so each may take twice its even share, but never all the time left. */
static void allow_time(struct fg_audit *audit, double deadline, long waiting)
{
	double now = fg_process_clock();

	audit->deadline = deadline ? now + (deadline - now) * 2 / (double)(waiting + 2) : 0;
}

/*
 * With no clue, the plain runs decide. The axes that can fail a sound test come last: stalls, and
 * the want of a network.
 */
static int usual_rank(const struct fg_audit *audit, const struct fg_axis *axis)
{
	const struct fg_axis *const steady[] = { &fg_axis_isolation, &fg_axis_seeds,
						 &fg_axis_clocks, &fg_axis_contention,
						 &fg_axis_network };
	const struct fg_axis *const by_chance[] = { &fg_axis_seeds, &fg_axis_contention,
						    &fg_axis_isolation, &fg_axis_clocks,
						    &fg_axis_network };
	const struct fg_axis *const never_passes[] = { &fg_axis_isolation, &fg_axis_clocks,
						       &fg_axis_seeds, &fg_axis_contention,
						       &fg_axis_network };
	/* One pass and then only failures is the mark of something that the test leaves behind. */
	bool spoils_itself =
		audit->plain.failures > 1 && audit->plain.failures + 1 == audit->plain.executions;
	const struct fg_axis *const *order = !audit->plain.failures || spoils_itself ? steady
					     : audit->passed_run.tail		     ? by_chance
										     : never_passes;
	int rank = 0;

	while (rank < (int)FG_LENGTH(steady) && order[rank] != axis)
		rank++;
	return rank;
}

/* The likeliest of the axes that are chosen and have no entry yet, or FG_AXIS_COUNT. */
static size_t next_axis(const struct fg_audit *audit, const struct fg_audit_results *results,
			const bool chosen[FG_AXIS_COUNT])
{
	size_t best = FG_AXIS_COUNT;
	int most = 0;

	for (size_t i = 0; i < FG_AXIS_COUNT; i++) {
		int weight = fg_clues_weigh(&results->clues, audit, fg_axes[i]->name, NULL) +
			     (fg_equal(results->clues.found_axis, fg_axes[i]->name) ? FINDING_WEIGHT
										    : 0);
		int score = FG_AXIS_COUNT * (1 + weight) - usual_rank(audit, fg_axes[i]);

		if (chosen[i] && !results->entries[i] && score > most) {
			best = i;
			most = score;
		}
	}
	return best;
}

/* A failure has one cause, though other conditions may set that off too, as copies do a leftover
 * file. */
static void drop_second_cause(struct fg_audit_results *results, size_t axis)
{
	struct fg_axis_finding *finding = &results->of[axis];

	for (size_t i = 0; i < FG_AXIS_COUNT && finding->result == FG_AXIS_IMPLICATED; i++)
		if (i != axis && results->of[i].result == FG_AXIS_IMPLICATED &&
		    results->of[i].failure == finding->failure)
			fg_axis_finding_set(
				finding, FG_AXIS_UNCLEAR,
				"%s That is the failure that %s provokes, so it is not taken for a second cause.",
				finding->why, fg_axes[i]->name);
}

static void note_other_failure(const struct fg_audit *audit, struct fg_axis_finding *finding)
{
	if (!audit->other_failures || finding->result == FG_AXIS_IMPLICATED)
		return;
	const struct fg_audit_failure *other = &audit->failures.list.items[audit->other_failure];
	bool only_that = finding->result == FG_AXIS_NOT_TRIED && !finding->with.executions;

	fg_axis_finding_set(
		finding, finding->result == FG_AXIS_CLEAN ? FG_AXIS_CLEAN : FG_AXIS_OTHER_FAILURE,
		"%s%s%ld run%s failed in another way than the known one, which makes no cause.",
		only_that ? "" : finding->why, only_that ? "" : " ", audit->other_failures,
		fg_plural(audit->other_failures));
	free(finding->message);
	finding->message = fg_strdup(other->headline);
}

static void try_axis(struct fg_audit *audit, struct fg_audit_results *results, size_t axis,
		     bool has_cause)
{
	struct fg_axis_finding *finding = &results->of[axis];
	bool runs_test = fg_axes[axis] != &fg_axis_output;
	bool needless = runs_test && has_cause && !audit->thorough;

	audit->other_failures = audit->comparisons = 0;
	if (results->problem)
		fg_axis_finding_set(finding, FG_AXIS_NOT_TRIED, "%s", results->problem);
	else if (needless)
		fg_axis_finding_set(finding, FG_AXIS_NOT_TRIED,
				    "A cause was found first; ask for this axis with --axis.");
	else if (runs_test && (fg_audit_out_of_time(audit) || !audit->plain.executions))
		fg_axis_finding_set(finding, FG_AXIS_NOT_TRIED,
				    "The time ran out; raise --audit-budget.");
	else
		fg_axes[axis]->examine(audit, finding);
	note_other_failure(audit, finding);
	drop_second_cause(results, axis);
	fg_audit_report_axis(results, axis, !results->problem && !needless);
}

/* A rare failure that showed itself only later, by chance, earns the seeds a longer search. */
static void try_seeds_again(struct fg_audit *audit, struct fg_audit_results *results, size_t seeds)
{
	if (!audit->overall.failures || fg_audit_out_of_time(audit))
		return;
	cJSON_Delete(results->entries[seeds]);
	fg_axis_finding_release(&results->of[seeds]);
	try_axis(audit, results, seeds, false);
}

static void report_plain(const struct fg_audit *audit)
{
	const struct fg_audit_failure *sought = fg_audit_failures_sought(&audit->failures);

	fg_warn("%s: alone and with nothing varied, it failed %ld of %ld run%s", audit->test,
		audit->plain.failures, audit->plain.executions, fg_plural(audit->plain.executions));
	if (!sought)
		return;
	char *headline = fg_redacted(sought->headline);

	fg_warn("  looking for the cause of: %.*s",
		(int)fg_utf8_clip(headline, strcspn(headline, "\n"), HEADLINE_LIMIT), headline);
	free(headline);
}

int fg_audit_run_axes(struct fg_audit *audit, const bool chosen[FG_AXIS_COUNT], cJSON *record)
{
	struct fg_audit_results results = { 0 };
	double deadline = audit->whole_deadline = audit->deadline;
	long waiting = 0;
	bool has_cause = false;
	size_t quiet_seeds = FG_AXIS_COUNT; /* that axis, if no run had failed by its end */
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
	run_plain(audit, &results, record);
	if (!results.problem)
		report_plain(audit);
	for (size_t axis; (axis = next_axis(audit, &results, chosen)) < FG_AXIS_COUNT;) {
		waiting -= waiting > 0;
		allow_time(audit, deadline, waiting);
		try_axis(audit, &results, axis, has_cause);
		has_cause |= results.of[axis].result == FG_AXIS_IMPLICATED;
		if (fg_axes[axis] == &fg_axis_seeds && !audit->overall.failures)
			quiet_seeds = axis;
	}
	audit->deadline = deadline;
	if (!has_cause && quiet_seeds < FG_AXIS_COUNT)
		try_seeds_again(audit, &results, quiet_seeds);
	int status = fg_audit_conclude(audit, &results, record);

	if (audit->copy)
		fg_project_copy_close(&copy);
	audit->copy = NULL;
	for (size_t i = 0; i < FG_AXIS_COUNT; i++)
		fg_axis_finding_release(&results.of[i]);
	fg_clues_release(&results.clues);
	audit->suspects = NULL;
	free(results.problem);
	return status;
}

int fg_audit_reproduce(struct fg_audit *audit, const struct fg_condition *variation)
{
	struct fg_audit_condition condition = { .variation = *variation };
	enum fg_trial trial = FG_TRIAL_PASSED;
	long runs = 0;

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
