#include "run/repeat.h"

#include "base/number.h"
#include "io/files.h"
#include "math/odds.h"
#include "process/output.h"
#include "signature/signature.h"

#include <math.h>
#include <stdlib.h>

const char *const fg_repeat_result_names[] = { "transient", "flaky", "failing", "error", NULL };

static long runs_of(const struct fg_repeat *repeat)
{
	return repeat->passes + repeat->failures;
}

static bool should_stop(const struct fg_repeat *repeat, const struct fg_repeat_plan *plan)
{
	if (repeat->could_not_run || repeat->out_of_time)
		return true;
	if (repeat->passes)
		return repeat->failures && !plan->keep_going;
	return plan->enough_failures && repeat->failures >= plan->enough_failures;
}

/* Starts a run, with its timeout cut to the time that is left. Returns false if there is none. */
static bool start(const struct fg_repeat_plan *plan, const char *test, const char *file)
{
	struct fg_launcher launcher = *plan->launcher;

	if (plan->deadline && fg_process_clock() >= plan->deadline)
		return false;
	fg_launcher_set_deadline(&launcher, plan->deadline);
	/* fg_single_run_wait() returns this allocation, and fg_repeat() frees it. */
	fg_single_run_start(fg_alloc(1, sizeof(struct fg_single_run)), &launcher, test, file);
	return true;
}

/* Searches the test's own file if it is known: the whole project may name other tests' secrets. */
static void find_needs(struct fg_needs *needs, const struct fg_repeat_plan *plan,
		       const struct fg_single_run *run, const char *file)
{
	char *path = fg_format("%s/%s", plan->tree->folder, file ? file : "");

	fg_needs_search_text(needs, run->message);
	fg_needs_search_output(needs, fg_buf_text(&run->process.out.text));
	fg_needs_search_command(needs, plan->launcher->runner);
	fg_needs_search_words(needs, plan->launcher->command);
	if (fg_exists(path) && !fg_is_folder(path))
		fg_needs_search_file(needs, path);
	else
		fg_needs_search_code(needs, plan->revision ? plan->tree->commit : NULL);
	free(path);
}

/* Returns false, and counts nothing, if it was our time budget that ended the run. */
static bool count(struct fg_repeat *repeat, const struct fg_repeat_plan *plan,
		  const struct fg_single_run *run, const char *file)
{
	const struct fg_process *process = &run->process;

	if (process->ending == FG_PROCESS_TIMED_OUT &&
	    (long)process->timeout != plan->launcher->timeout) {
		repeat->out_of_time = true;
		return false;
	}
	if (run->trial == FG_TRIAL_PASSED)
		fg_needs_release(&repeat->needs);
	else if (plan->tree && run->trial == FG_TRIAL_FAILED && !runs_of(repeat))
		find_needs(&repeat->needs, plan, run, file);
	repeat->passes += run->trial == FG_TRIAL_PASSED;
	repeat->failures += run->trial == FG_TRIAL_FAILED;
	repeat->could_not_run |= run->trial == FG_TRIAL_NOT_RUN;
	repeat->timeouts += process->ending == FG_PROCESS_TIMED_OUT;
	repeat->crashes += process->ending == FG_PROCESS_CRASHED;
	return true;
}

/* Runs that have been counted, but not yet passed to the plan's `observe`. */
struct queue {
	FG_ARRAY(struct fg_single_run *) runs;
	long observed;
};

/* Passes each run to `observe` and frees it, except for the one that becomes the example. */
static void flush_queue(struct fg_repeat *repeat, const struct fg_repeat_plan *plan,
			struct queue *queue, const char *file)
{
	for (size_t i = 0; i < queue->runs.count; i++) {
		struct fg_single_run *run = queue->runs.items[i], *example = &repeat->example;

		if (plan->observe && run->trial != FG_TRIAL_NOT_RUN && !repeat->needs.found.count)
			plan->observe(plan->context, run, file, ++queue->observed);
		if (run->trial != FG_TRIAL_PASSED &&
		    (!example->test ||
		     (run->trial == FG_TRIAL_FAILED && example->trial != FG_TRIAL_FAILED))) {
			fg_single_run_release(example);
			*example = *run;
		} else {
			fg_single_run_release(run);
		}
		free(run);
	}
	queue->runs.count = 0;
}

static enum fg_repeat_result result_of(const struct fg_repeat *repeat)
{
	if (repeat->needs.found.count)
		return FG_REPEAT_ERROR;
	if (repeat->failures)
		return repeat->passes ? FG_REPEAT_FLAKY : FG_REPEAT_FAILING;
	return repeat->passes == repeat->planned ? FG_REPEAT_TRANSIENT : FG_REPEAT_ERROR;
}

void fg_repeat(struct fg_repeat *repeat, const struct fg_repeat_plan *plan, const char *test,
	       const char *file)
{
	double began = fg_process_clock();
	long started = 0, ended = 0;
	struct queue queue = { 0 };

	*repeat = (struct fg_repeat){ .planned = plan->runs,
				      .needs.withheld = plan->tree ? &plan->tree->withheld : NULL };
	for (;;) {
		while (started < plan->runs && started - ended < plan->jobs &&
		       !should_stop(repeat, plan)) {
			if (start(plan, test, file))
				started++;
			else
				repeat->out_of_time = true;
		}
		struct fg_single_run *run = fg_single_run_wait();

		if (!run)
			break;
		ended++;
		if (count(repeat, plan, run, file)) {
			FG_PUSH(queue.runs, run);
		} else {
			fg_single_run_release(run);
			free(run);
		}
		if (!repeat->needs.found.count)
			flush_queue(repeat, plan, &queue, file);
	}
	flush_queue(repeat, plan, &queue, file);
	free(queue.runs.items);
	fg_process_exit_if_interrupted();
	repeat->result = result_of(repeat);
	repeat->seconds = fg_process_clock() - began;
}

static void explain(struct fg_buf *why, const struct fg_repeat *repeat)
{
	long runs = runs_of(repeat);

	if (repeat->result == FG_REPEAT_TRANSIENT)
		fg_buf_addf(why,
			    "It passed %ld of %ld; a failure rate of up to %s is still possible.",
			    runs, runs, fg_percent(fg_odds_possible_rate(runs)).text);
	else if (repeat->failures)
		fg_buf_addf(why, "It failed %ld of %ld on unchanged code.", repeat->failures, runs);
	else if (repeat->could_not_run)
		fg_buf_addf(why, "It could not run: the command %s.", repeat->example.how);
	else
		fg_buf_addf(why, "The time budget ran out after %ld of %ld runs.", runs,
			    repeat->planned);
	if (repeat->needs.found.count) {
		fg_buf_addc(why, ' ');
		fg_needs_explain(why, &repeat->needs);
	}
}

static void describe_example(cJSON *rerun, const struct fg_single_run *example)
{
	fg_json_set_text(rerun, "how", example->how);
	fg_output_set_redacted(rerun, "message", example->message);
	if (*example->message)
		fg_json_set_text(rerun, "signature",
				 fg_signature(example->message, example->detail).text);
	fg_output_set_redacted(rerun, "output", example->tail);
}

cJSON *fg_repeat_describe(cJSON *record, const struct fg_repeat *repeat)
{
	cJSON *rerun = fg_json_set_object(record, "rerun");
	struct fg_buf why = { 0 };

	explain(&why, repeat);
	fg_json_set_text(rerun, "result", fg_repeat_result_names[repeat->result]);
	fg_json_set_text(rerun, "why", fg_buf_text(&why));
	fg_json_set_count(rerun, "planned", repeat->planned);
	fg_json_set_count(rerun, "runs", runs_of(repeat));
	fg_json_set_count(rerun, "passes", repeat->passes);
	fg_json_set_count(rerun, "failures", repeat->failures);
	fg_json_set_count(rerun, "timeouts", repeat->timeouts);
	fg_json_set_count(rerun, "crashes", repeat->crashes);
	fg_json_set_real(rerun, "seconds", round(repeat->seconds * 1000) / 1000);
	if (repeat->passes && !repeat->failures)
		fg_json_set_real(rerun, "possible_rate", fg_odds_possible_rate(repeat->passes));
	if (repeat->out_of_time || repeat->could_not_run)
		fg_json_set_text(rerun, "stopped",
				 repeat->could_not_run ? "could_not_run" : "time_budget");
	if (repeat->needs.withheld)
		fg_needs_describe(rerun, &repeat->needs);
	if (repeat->example.test)
		describe_example(rerun, &repeat->example);
	fg_buf_release(&why);
	return rerun;
}

void fg_repeat_release(struct fg_repeat *repeat)
{
	fg_needs_release(&repeat->needs);
	fg_single_run_release(&repeat->example);
}
