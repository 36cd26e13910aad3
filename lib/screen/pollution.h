/*
 * A test that passes alone may still fail in every run of the suite, if the change makes another
 * test leave state behind. This finds the tests that could have done so, and reruns it after them.
 */
#ifndef FG_SCREEN_POLLUTION_H
#define FG_SCREEN_POLLUTION_H

#include "screen/screening.h"

/* The ids, a line each and in the run's order, of other tests that the change may have altered. */
struct fg_suspects {
	struct fg_buf before; /* they ran before the test */
	struct fg_buf after;  /* they ran after it, but their files may have been loaded before */
	long count;	      /* of `before` */
	bool likely;	      /* some are plainly tied to the change, and can reach the test */
};

struct fg_suspects fg_suspects_find(struct fg_screening *screening,
				    const struct fg_outcome *victim);
void fg_suspects_release(struct fg_suspects *suspects);

/*
 * Runs the test once: after the suspects, or alone if they are NULL or there are none. Returns
 * whether the runner says that it kept to that order; see "Tests in order" in
 * flakeguard-runners(7).
 */
bool fg_run_after(struct fg_single_run *one, const struct fg_launcher *launcher,
		  const struct fg_outcome *victim, const struct fg_suspects *suspects);

#endif
