/*
 * The axes of an audit: the possible causes of flakiness that fg-audit can test by experiment.
 *
 * An axis first screens many conditions with a few runs each, and then hands a suspect and its
 * control to fg_audit_compare(). Only that function can implicate an axis, and it uses fresh runs,
 * so screening any number of conditions does not raise the rate of false alarms.
 */
#ifndef FG_AUDIT_AXES_AXES_H
#define FG_AUDIT_AXES_AXES_H

#include "audit/experiment/compare.h"

struct fg_axis {
	const char *name;
	const char *advice; /* how to fix a test that this axis is implicated in */
	void (*examine)(struct fg_audit *audit, struct fg_axis_finding *finding);
};

extern const struct fg_axis fg_axis_seeds, fg_axis_clocks, fg_axis_network, fg_axis_isolation,
	fg_axis_contention, fg_axis_output;

enum { FG_AXIS_COUNT = 6 };

/* In the order of the record. */
extern const struct fg_axis *const fg_axes[FG_AXIS_COUNT];

#endif
