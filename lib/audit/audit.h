/*
 * fg-audit finds out why a test is flaky, by controlled experiments. It first runs the test as it
 * is, and then tries each axis: one possible cause, such as the random seed or the clock. See
 * fg-audit(1).
 *
 * axes/ has one file for each cause. They stand on experiment/, which runs the test under a
 * condition and compares failure rates, and on isolation/, which runs other tests first. clues/
 * says which axis is likeliest, and conclusion.c reports and keeps what was found.
 */
#ifndef FG_AUDIT_AUDIT_H
#define FG_AUDIT_AUDIT_H

#include "audit/axes/axes.h"

/* Creates the audit's scratch folder. It is removed by fg_audit_close(), or on an interrupt. */
void fg_audit_open(struct fg_audit *audit);
void fg_audit_close(struct fg_audit *audit);

/*
 * Tries the axes of fg_axes[] that are `chosen`, the likeliest first, sharing the time up to the
 * audit's deadline among them, and reports each result on standard error. Sets the record's keys
 * `audit` and `finding`, and returns fg-audit's exit status.
 */
int fg_audit_run_axes(struct fg_audit *audit, const bool chosen[FG_AXIS_COUNT], cJSON *record);

/* For --under: repeats the test until it fails, and shows that run. Returns the exit status. */
int fg_audit_reproduce(struct fg_audit *audit, const struct fg_condition *variation);

#endif
