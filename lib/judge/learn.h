/* Adds the run that a view has loaded to the judge's memory. */
#ifndef FG_JUDGE_LEARN_H
#define FG_JUDGE_LEARN_H

#include "judge/view.h"

/* The first attempts. Other runs may have begun before later ones end, so those come apart. */
void fg_learn_run(struct fg_view *view);

/* A failure that a later attempt did not repeat was a flake. */
void fg_learn_later_attempts(struct fg_view *view);

#endif
