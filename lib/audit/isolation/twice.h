/*
 * The first part of fg-audit's isolation axis: does the test fail when it runs a second time in one
 * process? Then it leaves something in memory that it expects to find fresh.
 */
#ifndef FG_AUDIT_ISOLATION_TWICE_H
#define FG_AUDIT_ISOLATION_TWICE_H

#include "audit/experiment/compare.h"
#include "audit/isolation/ordered_run.h"

/*
 * Returns true, with `finding` filled in, if that is the cause. `chance` is the rate at which the
 * test fails alone. `*last` is the result of the last such run.
 */
bool fg_audit_try_twice(struct fg_order_runner *runner, double chance,
			struct fg_axis_finding *finding, enum fg_trial *last);

#endif
