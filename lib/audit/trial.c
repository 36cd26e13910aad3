/* One run of the test under a condition, and the command that repeats it. */
#include "audit/means.h"

#include "math/odds.h"

#include <stdlib.h>
#include <string.h>

/* A command that reproduces makes enough runs to miss this rarely. */
static const double missed = 0.01;

bool fg_audit_out_of_time(const struct fg_audit *audit)
{
	return audit->deadline && fg_process_clock() >= audit->deadline;
}

static void build_environment(fg_strings *changes, const struct fg_audit *audit,
			      const struct fg_under *under)
{
	for (const char *const *given = audit->launcher->environment; given && *given; given++)
		fg_strings_add(changes, *given);
	if (under->seed)
		fg_seed_environment(changes, audit, under->seed);
	if (under->zone)
		FG_PUSH(*changes, fg_format("TZ=%s", under->zone));
	if (under->clock)
		fg_clock_environment(changes, audit, under->clock);
	FG_PUSH(*changes, NULL);
}

/* We slow the test, so our own limit must not be what fails it. */
static bool set_timeout(struct fg_launcher *launcher, const struct fg_audit *audit,
			const struct fg_under *under)
{
	launcher->timeout *= 1 + under->load + under->copies;
	return fg_launcher_set_deadline(launcher, audit->end);
}

/* Only one of several copies counts, each in its turn: "any of them" would fail more by chance. */
static void run_copies(struct fg_audit *audit, const struct fg_launcher *launcher,
		       const struct fg_condition *condition, struct fg_single_run *kept)
{
	long count = condition->under.copies + 1;
	long counted = count - 1 - (condition->tally.executions + condition->not_run) % count;
	struct fg_single_run *others = fg_alloc((size_t)count, sizeof(*others));

	*kept = (struct fg_single_run){ 0 };
	for (long i = 0; i < count; i++)
		fg_single_run_start(i == counted ? kept : &others[i], launcher, audit->test,
				    audit->file);
	for (struct fg_single_run *one; (one = fg_single_run_wait()) != NULL;) {
		if (condition->under.clock)
			fg_libfaketime_tidy(one->process.pid);
		if (one != kept)
			fg_single_run_release(one);
	}
	free(others);
	audit->spent += count;
}

static enum fg_trial count_trial(struct fg_condition *condition, enum fg_trial trial)
{
	condition->not_run += trial == FG_TRIAL_NOT_RUN;
	condition->tally.executions += trial != FG_TRIAL_NOT_RUN;
	condition->tally.failures += trial == FG_TRIAL_FAILED;
	return trial;
}

enum fg_trial fg_audit_run_keeping(struct fg_audit *audit, struct fg_condition *condition,
				   struct fg_single_run *kept)
{
	const struct fg_under *under = &condition->under;
	struct fg_launcher launcher = *audit->launcher;
	bool by_budget = set_timeout(&launcher, audit, under);
	fg_strings changes = { 0 };
	fg_load load = { 0 };

	if (under->network)
		launcher.prepare =
			under->network == FG_NETWORK_KEPT ? fg_network_keep : fg_network_cut;
	fg_load_start(&load, under->load);
	build_environment(&changes, audit, under);
	launcher.environment = (const char *const *)changes.items;
	run_copies(audit, &launcher, condition, kept);
	fg_load_stop(&load);
	fg_strings_release(&changes);
	fg_process_exit_if_interrupted();
	if (by_budget && kept->process.ending == FG_PROCESS_TIMED_OUT)
		return FG_TRIAL_NOT_RUN;
	if (kept->trial == FG_TRIAL_FAILED && !condition->message)
		condition->message = fg_strdup(fg_single_run_summary(kept));
	if (kept->trial == FG_TRIAL_NOT_RUN && !condition->problem)
		condition->problem = fg_strdup(fg_single_run_summary(kept));
	return count_trial(condition, kept->trial);
}

enum fg_trial fg_audit_run(struct fg_audit *audit, struct fg_condition *condition)
{
	struct fg_single_run one;

	if (condition->run) {
		audit->spent++;
		return count_trial(condition, condition->run(audit, condition));
	}
	enum fg_trial trial = fg_audit_run_keeping(audit, condition, &one);

	fg_single_run_release(&one);
	return trial;
}

void fg_condition_release(struct fg_condition *condition)
{
	free(condition->name);
	free(condition->message);
	free(condition->problem);
	*condition = (struct fg_condition){ 0 };
}

static void add_word(struct fg_buf *out, const char *lead, const char *word)
{
	fg_buf_adds(out, lead);
	fg_buf_add_shell_word(out, word);
}

/* With nothing to vary, one run is a job for the fg-rerun beside us. */
static void add_program(struct fg_buf *out, const char *program, const struct fg_under *under)
{
	const char *slash = strrchr(program, '/');
	char *rerun = fg_format("%.*sfg-rerun", slash ? (int)(slash + 1 - program) : 0, program);
	struct fg_buf flags = { 0 };

	fg_under_add_flags(&flags, under);
	add_word(out, "", flags.length ? program : rerun);
	fg_buf_adds(out, flags.length ? flags.data : " -n 1");
	fg_buf_release(&flags);
	free(rerun);
}

char *fg_audit_command(const struct fg_audit *audit, const struct fg_condition *condition)
{
	const struct fg_launcher *launcher = audit->launcher, usual = FG_LAUNCHER_INIT;
	double rate = fg_wilson(condition->tally.failures, condition->tally.executions).low;
	struct fg_buf out = { 0 };

	add_program(&out, audit->program, &condition->under);
	if (condition->tally.failures && condition->tally.failures < condition->tally.executions)
		fg_buf_addf(&out, " --runs %ld", fg_passes_for_rate(rate, missed));
	if (launcher->timeout != usual.timeout)
		fg_buf_addf(&out, " --timeout %ld", launcher->timeout);
	if (launcher->runner_path)
		add_word(&out, " --runner ", launcher->runner);
	if (*audit->file)
		add_word(&out, " --file ", audit->file);
	add_word(&out, " --test ", audit->test);
	for (char **word = launcher->command; word && *word; word++)
		add_word(&out, word == launcher->command ? " -- " : " ", *word);
	return fg_buf_take(&out);
}
