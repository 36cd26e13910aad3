/* A whole audit of one test, and its record. */
#ifndef FG_AUDIT_EXAMINE_H
#define FG_AUDIT_EXAMINE_H

#include "audit/audit.h"

enum { FG_AXES = 6 };

extern const struct fg_axis *const fg_axes[FG_AXES];

/* Makes the audit's scratch folder, which goes at fg_audit_close() or an interrupt. */
void fg_audit_open(struct fg_audit *audit);
void fg_audit_close(struct fg_audit *audit);

/*
 * Tries the `chosen` axes, which share the time up to the audit's deadline, and tells each result
 * on standard error. Sets the record's `audit` and returns the exit status.
 */
int fg_audit_examine(struct fg_audit *audit, const bool chosen[FG_AXES], cJSON *record);

/* Runs the test `under` something until it fails, and shows that run. Returns the exit status. */
int fg_audit_reproduce(struct fg_audit *audit, const struct fg_under *under);

#endif
