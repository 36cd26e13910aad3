/*
 * The planner: from the gate's decisions and our tickets to a plan (plan.h). It is a pure function:
 * it sends no request, writes nothing, and never ends the program.
 */
#ifndef FG_ACT_PLAN_PLANNER_H
#define FG_ACT_PLAN_PLANNER_H

#include "act/plan/plan.h"

/*
 * Fills in the plan, which then points into `records`. It returns false and sets plan->error if the
 * records cannot be those of one run of the gate, as when two of them name one test.
 */
bool fg_plan_make(struct fg_plan *plan, const struct fg_record_set *records);

#endif
