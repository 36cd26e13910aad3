#include "audit/experiment/compare.h"

#include <stdlib.h>

/*
 * Bonferroni's correction: five axes, with two comparisons each and four checkpoints in each of
 * those, share a 5% chance of a false alarm. Six failures against six passes is just significant.
 */
static const double significant = 0.05 / (5 * FG_AUDIT_MAX_COMPARISONS * 4);

/* The tallies are tested after so many runs of each. A p-value above `futile` ends the trial. */
static const struct {
	long runs;
	double futile;
} checkpoints[] = { { 6, 0.7 }, { 12, 0.4 }, { 24, 0.1 }, { 48, 0.02 } };

enum { MAX_NOT_RUN = 3, MIN_SCREEN = 4 };

void fg_axis_finding_set(struct fg_axis_finding *finding, enum fg_axis_result result,
			 const char *format, ...)
{
	struct fg_buf why = { 0 };

	FG_BUF_ADD_VARARGS(&why, format);
	free(finding->why);
	finding->why = fg_buf_take(&why);
	finding->result = result;
}

void fg_axis_finding_release(struct fg_axis_finding *finding)
{
	char *texts[] = { finding->condition, finding->control, finding->message,
			  finding->reproduce, finding->why };

	for (size_t i = 0; i < FG_LENGTH(texts); i++)
		free(texts[i]);
	cJSON_Delete(finding->details);
	fg_strings_release(&finding->under);
	*finding = (struct fg_axis_finding){ 0 };
}

static bool cannot_run(const struct fg_audit_condition *condition)
{
	return condition->not_run >= MAX_NOT_RUN + condition->tally.executions;
}

static void replace(char **text, const char *with)
{
	free(*text);
	*text = with ? fg_strdup(with) : NULL;
}

static void copy_counts(struct fg_axis_finding *finding, const struct fg_audit_condition *with,
			const struct fg_audit_condition *without)
{
	finding->with = with->tally;
	finding->without = without->tally;
	replace(&finding->condition, with->name);
	replace(&finding->control, without->name);
	replace(&finding->message, with->message);
	finding->failure = with->failure;
}

static void conclude_not_run(struct fg_axis_finding *finding,
			     const struct fg_audit_condition *condition)
{
	fg_axis_finding_set(finding, FG_AXIS_NOT_TRIED, "The test could not be run %s: %s.",
			    condition->name,
			    condition->problem ? condition->problem : "no reason was given");
}

/* Alternates in the Thue-Morse order, so a test that fails every other run favours neither. */
static bool run_up_to(struct fg_audit *audit, long runs, struct fg_audit_condition *const pair[2])
{
	while (pair[0]->tally.executions < runs || pair[1]->tally.executions < runs) {
		long made = pair[0]->tally.executions + pair[1]->tally.executions;
		int turn = __builtin_parityl((unsigned long)made);

		if (fg_audit_out_of_time(audit) || cannot_run(pair[0]) || cannot_run(pair[1]))
			return false;
		fg_audit_run(audit, pair[pair[turn]->tally.executions < runs ? turn : !turn]);
	}
	return true;
}

/* `*remark` follows the counts in the finding's `why`. */
static enum fg_axis_result experiment(struct fg_audit *audit,
				      struct fg_audit_condition *const pair[2], const char **remark)
{
	const struct fg_tally *with = &pair[0]->tally, *without = &pair[1]->tally;

	for (size_t i = 0; i < FG_LENGTH(checkpoints); i++) {
		*remark = " Then its time ran out; raise --audit-budget.";
		if (!run_up_to(audit, checkpoints[i].runs, pair))
			return FG_AXIS_UNCLEAR;
		double p_value = fg_fisher(*with, *without);

		*remark = "";
		if (p_value < significant)
			return FG_AXIS_IMPLICATED;
		*remark = " The control must pass for this to show anything.";
		if (without->failures == without->executions)
			return FG_AXIS_UNCLEAR;
		*remark = " Chance explains that.";
		if (without->failures && p_value > checkpoints[i].futile)
			return FG_AXIS_CLEAN;
		if (!with->failures && i)
			break;
	}
	*remark =
		with->failures ? " That is too few to tell." : " An earlier failure did not recur.";
	return FG_AXIS_UNCLEAR;
}

bool fg_audit_compare(struct fg_audit *audit, struct fg_audit_condition *with,
		      struct fg_audit_condition *without, struct fg_axis_finding *finding)
{
	struct fg_audit_condition *const pair[2] = { with, without };
	const char *remark = "";

	if (audit->comparisons++ >= FG_AUDIT_MAX_COMPARISONS) {
		fg_axis_finding_set(finding, FG_AXIS_UNCLEAR,
				    "It failed %s, which was not followed up.", with->name);
		return false;
	}
	with->tally = without->tally = (struct fg_tally){ 0 };
	with->not_run = without->not_run = 0;
	double share = audit->deadline;

	/* A suspect in hand is worth more than the axes that wait, so it may use their time. */
	audit->deadline = audit->whole_deadline;
	enum fg_axis_result result = experiment(audit, pair, &remark);

	audit->deadline = share;
	if (result == FG_AXIS_CLEAN && finding->result == FG_AXIS_UNCLEAR)
		return false;
	copy_counts(finding, with, without);
	if (cannot_run(with) || cannot_run(without))
		conclude_not_run(finding, cannot_run(with) ? with : without);
	else
		fg_axis_finding_set(
			finding, result, "It failed %ld of %ld runs %s, and %ld of %ld %s.%s",
			with->tally.failures, with->tally.executions, with->name,
			without->tally.failures, without->tally.executions, without->name, remark);
	return finding->result == FG_AXIS_IMPLICATED;
}

void fg_axis_finding_set_cause(struct fg_axis_finding *finding, const struct fg_audit *audit,
			       const struct fg_audit_condition *with)
{
	finding->reproduce = fg_audit_command(audit, with);
	fg_condition_add_words(&finding->under, &with->variation);
}

/* For a test that fails anyway, a failure is no reason for a comparison, but a higher rate is. */
static bool looks_worse(const struct fg_audit *audit, struct fg_tally tally)
{
	if (!audit->plain.failures)
		return tally.failures > 0;
	return tally.executions >= MIN_SCREEN && fg_rate(tally) > fg_rate(audit->plain) &&
	       (tally.failures == tally.executions || fg_fisher(tally, audit->plain) < 0.3);
}

bool fg_audit_try(struct fg_audit *audit, long runs, struct fg_audit_condition *with,
		  struct fg_audit_condition *without, struct fg_axis_finding *finding)
{
	const struct fg_tally *tally = &with->tally;

	runs = audit->plain.failures ? FG_MAX(runs, MIN_SCREEN) : runs;
	while (tally->executions < runs && !looks_worse(audit, *tally) && !cannot_run(with) &&
	       !fg_audit_out_of_time(audit))
		fg_audit_run(audit, with);
	if (looks_worse(audit, *tally)) {
		if (fg_audit_compare(audit, with, without, finding))
			fg_axis_finding_set_cause(finding, audit, with);
		return finding->result == FG_AXIS_IMPLICATED;
	}
	copy_counts(finding, with, without);
	finding->without = audit->plain;
	if (cannot_run(with))
		conclude_not_run(finding, with);
	else if (tally->executions < runs)
		fg_axis_finding_set(
			finding, tally->executions ? FG_AXIS_UNCLEAR : FG_AXIS_NOT_TRIED,
			"Its time ran out after %ld of %ld runs %s; raise --audit-budget.",
			tally->executions, runs, with->name);
	else if (tally->failures)
		fg_axis_finding_set(finding,
				    audit->passed_run.tail ? FG_AXIS_CLEAN : FG_AXIS_UNCLEAR,
				    "It failed %ld of %ld runs %s, much as it does anyway.",
				    tally->failures, runs, with->name);
	else
		fg_axis_finding_set(finding, FG_AXIS_CLEAN, "It passed %ld run%s %s.", runs,
				    fg_plural(runs), with->name);
	return false;
}
