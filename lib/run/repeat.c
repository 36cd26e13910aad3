#include "run/repeat.h"

#include "base/number.h"
#include "history/signature.h"
#include "run/odds.h"
#include "run/output.h"

#include <math.h>
#include <stdlib.h>

static const char *const result_names[] = { "transient", "flaky", "failing", "error" };

static long runs_of(const struct fg_repeat *repeat)
{
	return repeat->passes + repeat->failures;
}

static bool settled(const struct fg_repeat *repeat, const struct fg_repeat_plan *plan)
{
	if (repeat->could_not_run || repeat->out_of_time)
		return true;
	if (repeat->passes)
		return repeat->failures && !plan->keep_going;
	return plan->enough_failures && repeat->failures >= plan->enough_failures;
}

/* Returns false if no time is left. The run's timeout is cut to what is. */
static bool start(const struct fg_repeat_plan *plan, const char *test, const char *file)
{
	struct fg_launcher launcher = *plan->launcher;

	if (plan->deadline && fg_process_clock() >= plan->deadline)
		return false;
	fg_launcher_limit(&launcher, plan->deadline);
	/* fg_one_wait() hands it back. */
	fg_one_start(fg_alloc(1, sizeof(struct fg_one)), &launcher, test, file);
	return true;
}

/* Takes the run's contents if it is the one to show. */
static void count(struct fg_repeat *repeat, const struct fg_repeat_plan *plan, struct fg_one *one,
		  const char *file)
{
	const struct fg_process *process = &one->process;

	/* Our budget ended it, which says nothing of the test. */
	if (process->ending == FG_TIMED_OUT && (long)process->timeout != plan->launcher->timeout) {
		repeat->out_of_time = true;
		return;
	}
	repeat->passes += one->trial == FG_TRIAL_PASSED;
	repeat->failures += one->trial == FG_TRIAL_FAILED;
	repeat->could_not_run |= one->trial == FG_TRIAL_NOT_RUN;
	repeat->timeouts += process->ending == FG_TIMED_OUT;
	repeat->crashes += process->ending == FG_CRASHED;
	if (plan->observe && one->trial != FG_TRIAL_NOT_RUN)
		plan->observe(plan->context, one, file, runs_of(repeat));
	if (one->trial == FG_TRIAL_FAILED
		    ? repeat->failures == 1
		    : one->trial == FG_TRIAL_NOT_RUN && !repeat->example.test) {
		fg_one_release(&repeat->example);
		repeat->example = *one;
		*one = (struct fg_one){ 0 };
	}
}

static enum fg_repeat_result result_of(const struct fg_repeat *repeat)
{
	if (repeat->failures)
		return repeat->passes ? FG_REPEAT_FLAKY : FG_REPEAT_FAILING;
	return repeat->passes == repeat->planned ? FG_REPEAT_TRANSIENT : FG_REPEAT_ERROR;
}

void fg_repeat(struct fg_repeat *repeat, const struct fg_repeat_plan *plan, const char *test,
	       const char *file)
{
	double began = fg_process_clock();
	long started = 0, ended = 0;

	*repeat = (struct fg_repeat){ .planned = plan->runs };
	for (;;) {
		while (started < plan->runs && started - ended < plan->jobs &&
		       !settled(repeat, plan)) {
			if (start(plan, test, file))
				started++;
			else
				repeat->out_of_time = true;
		}
		struct fg_one *one = fg_one_wait();

		if (!one)
			break;
		ended++;
		count(repeat, plan, one, file);
		fg_one_release(one);
		free(one);
	}
	fg_process_obey_interrupt();
	repeat->result = result_of(repeat);
	repeat->seconds = fg_process_clock() - began;
}

static void explain(struct fg_buf *why, const struct fg_repeat *repeat)
{
	long runs = runs_of(repeat);

	if (repeat->result == FG_REPEAT_TRANSIENT)
		fg_buf_addf(why,
			    "It passed %ld of %ld; a failure rate of up to %s is still possible.",
			    runs, runs, fg_percent(fg_possible_rate(runs)).text);
	else if (repeat->failures)
		fg_buf_addf(why, "It failed %ld of %ld on unchanged code.", repeat->failures, runs);
	else if (repeat->could_not_run)
		fg_buf_addf(why, "It could not run: the command %s.", repeat->example.how);
	else
		fg_buf_addf(why, "The time budget ran out after %ld of %ld runs.", runs,
			    repeat->planned);
}

static void describe_example(cJSON *rerun, const struct fg_one *example)
{
	fg_json_set_text(rerun, "how", example->how);
	fg_json_set_redacted(rerun, "message", example->message);
	if (*example->message)
		fg_json_set_text(rerun, "signature", fg_signature(example->message).text);
	fg_json_set_redacted(rerun, "output", example->tail);
}

cJSON *fg_repeat_describe(cJSON *record, const struct fg_repeat *repeat)
{
	cJSON *rerun = fg_json_set_object(record, "rerun");
	struct fg_buf why = { 0 };

	explain(&why, repeat);
	fg_json_set_text(rerun, "result", result_names[repeat->result]);
	fg_json_set_text(rerun, "why", fg_buf_text(&why));
	fg_json_set_count(rerun, "planned", repeat->planned);
	fg_json_set_count(rerun, "runs", runs_of(repeat));
	fg_json_set_count(rerun, "passes", repeat->passes);
	fg_json_set_count(rerun, "failures", repeat->failures);
	fg_json_set_count(rerun, "timeouts", repeat->timeouts);
	fg_json_set_count(rerun, "crashes", repeat->crashes);
	fg_json_set_real(rerun, "seconds", round(repeat->seconds * 1000) / 1000);
	if (repeat->passes && !repeat->failures)
		fg_json_set_real(rerun, "possible_rate", fg_possible_rate(repeat->passes));
	if (repeat->out_of_time || repeat->could_not_run)
		fg_json_set_text(rerun, "stopped",
				 repeat->could_not_run ? "could_not_run" : "time_budget");
	if (repeat->example.test)
		describe_example(rerun, &repeat->example);
	fg_buf_release(&why);
	return rerun;
}

void fg_repeat_release(struct fg_repeat *repeat)
{
	fg_one_release(&repeat->example);
}
