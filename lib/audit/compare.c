/* The experiment that every axis shares: a condition against its control. */
#include "audit/audit.h"

#include <stdlib.h>

/*
 * Five axes, two comparisons each and four looks at each comparison share a 5% chance of a false
 * alarm. Six failures against six passes is just enough.
 */
static const double significant = 0.05 / (5 * FG_MOST_COMPARISONS * 4);

/* After so many runs of each, give up if chance would do as much more often than `hopeless`. */
static const struct {
	long runs;
	double hopeless;
} looks[] = { { 6, 0.7 }, { 12, 0.4 }, { 24, 0.1 }, { 48, 0.02 } };

enum { MOST_NOT_RUN = 3 };

void fg_axis_conclude(struct fg_axis_finding *finding, enum fg_axis_result result,
		      const char *format, ...)
{
	struct fg_buf why = { 0 };
	va_list args;

	va_start(args, format);
	fg_buf_vaddf(&why, format, args);
	va_end(args);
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
	*finding = (struct fg_axis_finding){ 0 };
}

static bool cannot_run(const struct fg_condition *condition)
{
	return condition->not_run >= MOST_NOT_RUN + condition->tally.executions;
}

static void replace(char **text, const char *with)
{
	free(*text);
	*text = with ? fg_strdup(with) : NULL;
}

static void note(struct fg_axis_finding *finding, const struct fg_condition *with,
		 const struct fg_condition *without)
{
	finding->with = with->tally;
	finding->without = without->tally;
	replace(&finding->condition, with->name);
	replace(&finding->control, without->name);
	replace(&finding->message, with->message);
}

static void conclude_not_run(struct fg_axis_finding *finding, const struct fg_condition *condition)
{
	fg_axis_conclude(finding, FG_AXIS_NOT_TRIED, "The test could not be run %s: %s.",
			 condition->name,
			 condition->problem ? condition->problem : "no reason was given");
}

/* In the Thue-Morse order, so that a test which fails every other run favours neither. */
static bool run_up_to(struct fg_audit *audit, long runs, struct fg_condition *const pair[2])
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
static enum fg_axis_result experiment(struct fg_audit *audit, struct fg_condition *const pair[2],
				      const char **remark)
{
	const struct fg_tally *with = &pair[0]->tally, *without = &pair[1]->tally;

	for (size_t i = 0; i < FG_LENGTH(looks); i++) {
		*remark = " Then its time ran out; raise --audit-budget.";
		if (!run_up_to(audit, looks[i].runs, pair))
			return FG_AXIS_UNCLEAR;
		double chance = fg_fisher(*with, *without);

		*remark = "";
		if (chance < significant)
			return FG_AXIS_IMPLICATED;
		*remark = " The control must pass for this to show anything.";
		if (without->failures == without->executions)
			return FG_AXIS_UNCLEAR;
		*remark = " Chance explains that.";
		if (without->failures && chance > looks[i].hopeless)
			return FG_AXIS_CLEAN;
		if (!with->failures && i)
			break;
	}
	*remark =
		with->failures ? " That is too few to tell." : " An earlier failure did not recur.";
	return FG_AXIS_UNCLEAR;
}

bool fg_audit_compare(struct fg_audit *audit, struct fg_condition *with,
		      struct fg_condition *without, struct fg_axis_finding *finding)
{
	struct fg_condition *const pair[2] = { with, without };
	const char *remark = "";

	with->tally = without->tally = (struct fg_tally){ 0 };
	with->not_run = without->not_run = 0;
	enum fg_axis_result result = experiment(audit, pair, &remark);

	if (result == FG_AXIS_CLEAN && finding->result == FG_AXIS_UNCLEAR)
		return false;
	note(finding, with, without);
	if (cannot_run(with) || cannot_run(without))
		conclude_not_run(finding, cannot_run(with) ? with : without);
	else
		fg_axis_conclude(
			finding, result, "It failed %ld of %ld runs %s, and %ld of %ld %s.%s",
			with->tally.failures, with->tally.executions, with->name,
			without->tally.failures, without->tally.executions, without->name, remark);
	return finding->result == FG_AXIS_IMPLICATED;
}

bool fg_audit_try(struct fg_audit *audit, long runs, struct fg_condition *with,
		  struct fg_condition *without, struct fg_axis_finding *finding)
{
	const struct fg_tally *tally = &with->tally;

	while (tally->executions < runs && !tally->failures && !cannot_run(with) &&
	       !fg_audit_out_of_time(audit))
		fg_audit_run(audit, with);
	if (tally->failures) {
		if (fg_audit_compare(audit, with, without, finding))
			finding->reproduce = fg_audit_command(audit, with);
		return finding->result == FG_AXIS_IMPLICATED;
	}
	note(finding, with, without);
	finding->without = audit->plain;
	if (cannot_run(with))
		conclude_not_run(finding, with);
	else if (tally->executions < runs)
		fg_axis_conclude(finding, tally->executions ? FG_AXIS_UNCLEAR : FG_AXIS_NOT_TRIED,
				 "Its time ran out after %ld of %ld runs %s; raise --audit-budget.",
				 tally->executions, runs, with->name);
	else
		fg_axis_conclude(finding, FG_AXIS_CLEAN, "It passed %ld run%s %s.", runs,
				 fg_plural(runs), with->name);
	return false;
}
