/*
 * A shortcut for long histories: a timeline that leaves out the passes which say nothing about any
 * failure. The search for mass failures needs one for every test that has ever failed, and building
 * those in full would unpack nearly all of the cached history.
 */
#ifndef FG_STATS_TIMELINE_PARTIAL_H
#define FG_STATS_TIMELINE_PARTIAL_H

#include "stats/timeline/timeline.h"

/*
 * Like fg_timeline_build() with `infer`. Every failure is there, and so is whether it began a
 * streak and how that streak ended. With `with_window`, so is everything in the window.
 */
void fg_timeline_build_partial(struct fg_timeline *timeline, uint32_t number, bool with_window);

#endif
