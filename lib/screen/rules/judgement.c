#include "screen/rules/judgement.h"

void fg_judgement_say(struct fg_judgement *judgement, enum fg_finding_severity severity,
		      const char *flag, const char *format, ...)
{
	if (flag)
		FG_LIST_ADD(&judgement->screening->arena, judgement->flags, flag);
	judgement->red |= severity >= FG_FINDING_RED;
	judgement->failing |= severity == FG_FINDING_FAILING;
	fg_buf_adds(&judgement->why, judgement->why.length ? " " : "");
	FG_BUF_ADD_VARARGS(&judgement->why, format);
}

bool fg_failure_is_unknown(const struct fg_run_outcome *outcome, const struct fg_run_try *try)
{
	return outcome->recovered && !*try->message;
}

bool fg_judgement_flaked_before(const struct fg_judgement *judgement)
{
	const struct fg_run_outcome *outcome = judgement->outcome;

	for (size_t i = 0; i < outcome->tries.count; i++) {
		const struct fg_run_try *try = &outcome->tries.items[i];

		for (size_t k = 0; k < try->failures.count; k++)
			if (!fg_past_runs_flaked(&judgement->screening->past, outcome->test,
						 fg_failure_is_unknown(outcome, try)
							 ? NULL
							 : &try->failures.items[k],
						 judgement->screening->settings.max_streak))
				return false;
	}
	return true;
}

bool fg_judgement_is_left_to_suite(const struct fg_judgement *judgement)
{
	return fg_screening_may_rerun_suite(judgement->screening) &&
	       (judgement->line ||
		(judgement->screening->past.known && fg_judgement_flaked_before(judgement)));
}
