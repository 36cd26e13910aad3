/* The clocks and zones to try a test in. */
#ifndef FG_AUDIT_CLOCK_SCENES_H
#define FG_AUDIT_CLOCK_SCENES_H

#include "audit/audit.h"

struct fg_clock_scene {
	struct fg_condition with, without;
	int64_t lead; /* if it crosses a boundary, the milliseconds from its start to that */
	bool suspect; /* it has failed, and has not been looked into */
};

/* The plainest come first, so that a failure gets the simplest name that fits. */
typedef FG_ARRAY(struct fg_clock_scene) fg_clock_scenes;

/* Unless the clock can be `moved` there are only zones. A run takes `seconds`. */
void fg_clock_scenes_list(fg_clock_scenes *scenes, const struct fg_audit *audit, bool moved,
			  double seconds);

/* Adds a run that starts `lead` milliseconds before an ordinary midnight. */
void fg_clock_scenes_add_midnight(fg_clock_scenes *scenes, fg_time now, int64_t lead);

/* An ordinary day near now, in the user's zone. */
struct fg_condition fg_ordinary_clock(fg_time now);

#endif
