#include "audit/experiment/trial.h"

#include "io/files.h"
#include "math/odds.h"

#include <stdio.h>
#include <stdlib.h>

/* A command that reproduces a failure makes enough runs to miss it only this often. */
static const double miss_chance = 0.01;

bool fg_audit_out_of_time(const struct fg_audit *audit)
{
	return audit->deadline && fg_process_clock() >= audit->deadline;
}

static enum fg_trial count_trial(struct fg_audit_condition *condition, enum fg_trial trial)
{
	condition->not_run += trial == FG_TRIAL_NOT_RUN;
	condition->tally.executions += trial != FG_TRIAL_NOT_RUN;
	condition->tally.failures += trial == FG_TRIAL_FAILED;
	return trial;
}

enum fg_trial fg_audit_judge(struct fg_audit *audit, struct fg_audit_condition *condition,
			     const struct fg_single_run *run, bool plain)
{
	audit->overall.executions += run->trial != FG_TRIAL_NOT_RUN;
	if (run->trial != FG_TRIAL_FAILED)
		return run->trial;
	const struct fg_audit_failure *failure =
		fg_audit_failures_add(&audit->failures, fg_single_run_failure(run), run->how,
				      condition->name ? condition->name : "alone", plain);
	size_t place = (size_t)(failure - audit->failures.list.items);

	if (!failure->sought && fg_audit_failures_sought(&audit->failures)) {
		if (!audit->other_failures++)
			audit->other_failure = place;
		if (!condition->problem)
			condition->problem = fg_strdup("failed in another way");
		return FG_TRIAL_NOT_RUN;
	}
	if (!condition->message) {
		condition->message = fg_strdup(failure->headline);
		condition->failure = place;
	}
	audit->overall.failures++;
	return FG_TRIAL_FAILED;
}

enum fg_trial fg_audit_run_and_keep(struct fg_audit *audit, struct fg_audit_condition *condition,
				    struct fg_single_run *kept)
{
	struct fg_launcher launcher = *audit->launcher;

	launcher.under = condition->variation;
	launcher.libfaketime = audit->libfaketime;
	bool by_budget = fg_launcher_set_deadline(&launcher, audit->end);

	fg_single_run_execute(kept, &launcher, audit->test, audit->file);
	audit->total_runs += 1 + condition->variation.copies;
	if (*kept->seeded)
		snprintf(audit->seeded, sizeof(audit->seeded), "%s", kept->seeded);
	if (by_budget && kept->process.ending == FG_PROCESS_TIMED_OUT)
		return FG_TRIAL_NOT_RUN;
	if (kept->trial == FG_TRIAL_NOT_RUN && !condition->problem)
		condition->problem = fg_strdup(fg_single_run_summary(kept));
	return count_trial(condition, fg_audit_judge(audit, condition, kept,
						     fg_condition_is_empty(&condition->variation)));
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
			const struct fg_condition *variation)
{
	char *rerun = fg_format("%.*sfg-rerun", (int)(fg_file_name(program) - program), program);
	struct fg_buf flags = { 0 };

	fg_condition_add_flags(&flags, variation);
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
