/* Calls each failure of the run that a view has loaded, and says why. It teaches the memory
 * nothing. */
#ifndef FG_JUDGE_CALL_H
#define FG_JUDGE_CALL_H

#include "judge/logs.h"
#include "judge/view.h"

/* Gives the failures in the order of their jobs and then their tests, and last the summary. */
void fg_call_run(struct fg_view *view, const struct fg_judge_logs *logs,
		 const struct fg_judge_output *output);

#endif
