/* Runs a test after others, in a copy of the project; see flakeguard-runners(7) on the protocol. */
#ifndef FG_AUDIT_ISOLATION_TRIAL_H
#define FG_AUDIT_ISOLATION_TRIAL_H

#include "audit/audit.h"
#include "audit/isolation_copy.h"
#include "audit/isolation_shrink.h"

struct fg_venue {
	struct fg_audit *audit;
	bool ordering;	   /* the runner has shown that it can run tests in order */
	struct fg_map ran; /* the tests that are known to have run before ours */

	char *before_path, *ran_path, *runner_path;
	fg_strings command;
};

/* The context of a condition whose `run` is fg_sequel_run(). Zero it and set `venue`. */
struct fg_sequel {
	struct fg_venue *venue;
	fg_order order;
	bool apart;	       /* each test gets a run of its own, even if the runner can order */
	struct fg_map changed; /* the files that its runs left behind */
};

void fg_venue_open(struct fg_venue *venue, struct fg_audit *audit);
void fg_venue_close(struct fg_venue *venue);

/* Adds the suite's ids: those in the user's file, else the runner's. False if neither has any. */
bool fg_venue_list(struct fg_venue *venue, struct fg_map *suite);

/* A run with an empty order finds out whether the runner can order, so it must come first. */
enum fg_trial fg_sequel_run(struct fg_audit *audit, struct fg_condition *condition);

/* The shell command for such a run in the user's checkout. The caller frees it. */
char *fg_sequel_command(const struct fg_sequel *sequel);
void fg_sequel_release(struct fg_sequel *sequel);

#endif
