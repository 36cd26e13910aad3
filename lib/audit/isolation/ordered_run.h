/*
 * Runs the audited test after other tests, in the copy of the project, for fg-audit's isolation
 * axis. A runner script that supports FLAKEGUARD_BEFORE runs them all in one process; with any
 * other, each test gets a process of its own. See flakeguard-runners(7).
 */
#ifndef FG_AUDIT_ISOLATION_ORDERED_RUN_H
#define FG_AUDIT_ISOLATION_ORDERED_RUN_H

#include "audit/experiment/trial.h"
#include "audit/isolation/project_copy.h"
#include "audit/isolation/shrink.h"

/* The audit's runner or command, redirected into the copy, and what we have learnt of it. */
struct fg_order_runner {
	struct fg_audit *audit;
	bool can_order;	   /* it has shown that it supports FLAKEGUARD_BEFORE */
	struct fg_map ran; /* the tests that are known to have run before ours */

	char *before_path, *ran_path; /* the files that we write for it, and it for us */
	char *runner_path;
	fg_strings command;
	long repeat; /* for the run that is being made */
};

/* The audit's `copy` must be open. */
void fg_order_runner_open(struct fg_order_runner *runner, struct fg_audit *audit);
void fg_order_runner_close(struct fg_order_runner *runner);

/* Adds the suite's ids: those from --others, or else the runner's. False if neither gives any. */
bool fg_order_runner_list_tests(struct fg_order_runner *runner, struct fg_map *suite);

/* The `context` of a condition that fg_ordered_run_execute() runs. Zero it and set `runner`. */
struct fg_ordered_run {
	struct fg_order_runner *runner;
	fg_test_order order;
	bool separate;	       /* give each test its own process, even if the runner can order */
	long repeat;	       /* as in struct fg_condition, for an empty order */
	struct fg_map changed; /* the files that its runs left behind */
};

/*
 * Makes one run and restores the copy. A run with an empty order is what sets `can_order`, so one
 * must come first.
 */
enum fg_trial fg_ordered_run_execute(struct fg_audit *audit, struct fg_audit_condition *condition);

/* The same order as a condition, for runs in the user's checkout. The caller releases it. */
struct fg_condition fg_ordered_run_condition(const struct fg_ordered_run *ordered);
void fg_ordered_run_release(struct fg_ordered_run *ordered);

#endif
