#include "audit/experiment/trial.h"

#include "audit/vary/cpu_load.h"
#include "audit/vary/environment.h"
#include "audit/vary/faketime.h"
#include "audit/vary/netns.h"
#include "io/files.h"
#include "math/odds.h"

#include <stdlib.h>

/* A command that reproduces a failure makes enough runs to miss it only this often. */
static const double miss_chance = 0.01;

bool fg_audit_out_of_time(const struct fg_audit *audit)
{
	return audit->deadline && fg_process_clock() >= audit->deadline;
}

static void build_environment(fg_strings *changes, const struct fg_audit *audit,
			      const struct fg_variation *variation)
{
	for (const char *const *given = audit->launcher->environment; given && *given; given++)
		fg_strings_add(changes, *given);
	if (variation->seed)
		fg_environment_add_seed(changes, audit->scratch, variation->seed);
	if (variation->zone)
		FG_PUSH(*changes, fg_format("TZ=%s", variation->zone));
	if (variation->clock)
		fg_environment_add_clock(changes, audit->scratch, audit->libfaketime,
					 variation->clock);
	FG_PUSH(*changes, NULL);
}

/*
 * Runs the test and its copies at once. Only one of them counts, a different one each time, because
 * "any of them failed" would be likelier than one failure even by chance.
 */
static void run_copies(struct fg_audit *audit, const struct fg_launcher *launcher,
		       const struct fg_audit_condition *condition, struct fg_single_run *kept)
{
	long count = condition->variation.copies + 1;
	long counted = count - 1 - (condition->tally.executions + condition->not_run) % count;
	struct fg_single_run *others = fg_alloc((size_t)count, sizeof(*others));

	*kept = (struct fg_single_run){ 0 };
	for (long i = 0; i < count; i++)
		fg_single_run_start(i == counted ? kept : &others[i], launcher, audit->test,
				    audit->file);
	for (struct fg_single_run *run; (run = fg_single_run_wait()) != NULL;) {
		if (condition->variation.clock)
			fg_faketime_clean_up(run->process.pid);
		if (run != kept)
			fg_single_run_release(run);
	}
	free(others);
	audit->total_runs += count;
}

static enum fg_trial count_trial(struct fg_audit_condition *condition, enum fg_trial trial)
{
	condition->not_run += trial == FG_TRIAL_NOT_RUN;
	condition->tally.executions += trial != FG_TRIAL_NOT_RUN;
	condition->tally.failures += trial == FG_TRIAL_FAILED;
	return trial;
}

enum fg_trial fg_audit_run_and_keep(struct fg_audit *audit, struct fg_audit_condition *condition,
				    struct fg_single_run *kept)
{
	const struct fg_variation *variation = &condition->variation;
	struct fg_launcher launcher = *audit->launcher;
	fg_strings changes = { 0 };
	fg_cpu_load load = { 0 };

	/* Load slows the test, and our own timeout must not fail it. */
	launcher.timeout *= 1 + variation->load + variation->copies;
	bool by_budget = fg_launcher_set_deadline(&launcher, audit->end);

	if (variation->network)
		launcher.prepare = variation->network == FG_NETWORK_CONTROL
					   ? fg_netns_enter_control
					   : fg_netns_enter_loopback;
	fg_cpu_load_start(&load, variation->load);
	build_environment(&changes, audit, variation);
	launcher.environment = (const char *const *)changes.items;
	run_copies(audit, &launcher, condition, kept);
	fg_cpu_load_stop(&load);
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

enum fg_trial fg_audit_run(struct fg_audit *audit, struct fg_audit_condition *condition)
{
	struct fg_single_run run;

	if (condition->run) {
		audit->total_runs++;
		return count_trial(condition, condition->run(audit, condition));
	}
	enum fg_trial trial = fg_audit_run_and_keep(audit, condition, &run);

	fg_single_run_release(&run);
	return trial;
}

void fg_audit_condition_release(struct fg_audit_condition *condition)
{
	free(condition->name);
	free(condition->message);
	free(condition->problem);
	*condition = (struct fg_audit_condition){ 0 };
}

static void add_word(struct fg_buf *out, const char *lead, const char *word)
{
	fg_buf_adds(out, lead);
	fg_buf_add_shell_word(out, word);
}

/* With nothing to vary, the command is a single run by the fg-rerun that is installed beside us. */
static void add_program(struct fg_buf *out, const char *program,
			const struct fg_variation *variation)
{
	char *rerun = fg_format("%.*sfg-rerun", (int)(fg_file_name(program) - program), program);
	struct fg_buf flags = { 0 };

	fg_variation_add_flags(&flags, variation);
	add_word(out, "", flags.length ? program : rerun);
	fg_buf_adds(out, flags.length ? flags.data : " -n 1");
	fg_buf_release(&flags);
	free(rerun);
}

char *fg_audit_command(const struct fg_audit *audit, const struct fg_audit_condition *condition)
{
	const struct fg_launcher *launcher = audit->launcher, usual = FG_LAUNCHER_INIT;
	double rate = fg_wilson(condition->tally.failures, condition->tally.executions).low;
	struct fg_buf out = { 0 };

	add_program(&out, audit->program, &condition->variation);
	if (condition->tally.failures && condition->tally.failures < condition->tally.executions)
		fg_buf_addf(&out, " --runs %ld", fg_odds_passes_at_rate(rate, miss_chance));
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
