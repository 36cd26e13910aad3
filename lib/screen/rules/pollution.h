/*
 * Test pollution: one test leaves state behind that makes another fail. If the change introduces
 * that, the victim fails in every run of the suite but passes alone, and so looks like a flake. To
 * catch it, judge.c reruns a failed test after the other tests that the change may have altered.
 */
#ifndef FG_SCREEN_RULES_POLLUTION_H
#define FG_SCREEN_RULES_POLLUTION_H

#include "run/single_run.h"
#include "screen/rules/screening.h"

/* The possible polluters. Each buffer holds test ids, one a line, in the order of the run. */
struct fg_pollution_suspects {
	struct fg_buf before; /* they ran before the victim */
	struct fg_buf after;  /* they ran after it, but their files may have been loaded before */
	long count;	      /* of `before` */
	bool likely; /* the change plainly affects some, and they share state with the victim */
};

struct fg_pollution_suspects fg_pollution_find_suspects(struct fg_screening *screening,
							const struct fg_run_outcome *victim);
void fg_pollution_suspects_release(struct fg_pollution_suspects *suspects);

/*
 * Runs the victim once: after the suspects, or alone if they are NULL or empty. Returns whether the
 * runner confirms that it kept to that order; see "Tests in order" in flakeguard-runners(7).
 */
bool fg_pollution_rerun(struct fg_single_run *run, const struct fg_launcher *launcher,
			const struct fg_run_outcome *victim,
			const struct fg_pollution_suspects *suspects);

#endif
