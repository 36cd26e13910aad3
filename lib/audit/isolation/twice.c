#include "audit/isolation/twice.h"

#include <math.h>

enum { MAX_SCREEN = 6 };

/*
 * Two runs fail more often than one even by chance. So the control for a test that fails anyway is
 * two runs as well, each in a process of its own.
 */
static enum fg_trial run_apart(struct fg_audit *audit, struct fg_audit_condition *condition)
{
	enum fg_trial first = fg_ordered_run_execute(audit, condition);

	return first == FG_TRIAL_PASSED ? fg_ordered_run_execute(audit, condition) : first;
}

bool fg_audit_try_twice(struct fg_order_runner *runner, double chance,
			struct fg_axis_finding *finding, enum fg_trial *last)
{
	struct fg_audit *audit = runner->audit;
	struct fg_ordered_run repeated = { .runner = runner, .repeat = 2 },
			      once = { .runner = runner };
	struct fg_audit_condition with = { .name = fg_strdup("twice in one process"),
					   .variation.repeat = 2,
					   .run = fg_ordered_run_execute,
					   .context = &repeated };
	bool fails_anyway = audit->overall.failures > 0;
	struct fg_audit_condition without = {
		.name = fg_strdup(fails_anyway ? "twice in separate processes" : "alone"),
		.run = fails_anyway ? run_apart : fg_ordered_run_execute,
		.context = &once
	};
	struct fg_axis_finding own = { 0 };
	double luck = 1;

	/* It is worth a comparison once chance is unlikely to have failed so many in a row. */
	do {
		*last = fg_audit_run(audit, &with);
		luck *= 1 - pow(1 - chance, 2);
	} while (*last == FG_TRIAL_FAILED && luck > 0.1 && with.tally.executions < MAX_SCREEN);
	bool implicated =
		*last == FG_TRIAL_FAILED && fg_audit_compare(audit, &with, &without, &own);

	if (implicated) {
		fg_axis_finding_set_cause(&own, audit, &with);
		fg_axis_finding_release(finding);
		*finding = own;
	} else {
		fg_axis_finding_release(&own);
	}
	fg_audit_condition_release(&with);
	fg_audit_condition_release(&without);
	fg_ordered_run_release(&repeated);
	fg_ordered_run_release(&once);
	return implicated;
}
