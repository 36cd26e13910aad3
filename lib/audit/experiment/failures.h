/*
 * The failures of one test that an audit knows of. An axis is a cause only if it provokes the
 * failure that is sought: one from the history or, if that has none, from the runs with nothing
 * varied. Until one is known, any failure will do.
 */
#ifndef FG_AUDIT_EXPERIMENT_FAILURES_H
#define FG_AUDIT_EXPERIMENT_FAILURES_H

#include "base/alloc.h"
#include "signature/same.h"

/* One way to fail. It owns its strings, which are not yet redacted. */
struct fg_audit_failure {
	char *message, *detail, *output;
	char *headline;
	char *condition; /* the name of the first under which it was seen; NULL if not seen */
	long count;	 /* of the audit's runs that failed so */
	bool sought;
};

struct fg_audit_failures {
	FG_ARRAY(struct fg_audit_failure) list;
	bool from_history; /* those that are sought come from there */
};

/* Adds a failure that is sought, and that no run of this audit has shown yet. */
void fg_audit_failures_expect(struct fg_audit_failures *failures, struct fg_failure failure);

/*
 * Counts a run's failure, and returns its entry, which lasts until the next call. `fallback` is the
 * headline if the failure has no text. `plain` says that nothing was varied.
 */
const struct fg_audit_failure *fg_audit_failures_add(struct fg_audit_failures *failures,
						     struct fg_failure failure,
						     const char *fallback, const char *condition,
						     bool plain);

/* The first that is sought, or NULL if none is known yet. */
const struct fg_audit_failure *fg_audit_failures_sought(const struct fg_audit_failures *failures);

struct fg_failure fg_audit_failure_text(const struct fg_audit_failure *failure);
bool fg_is_network_error(const char *text);
void fg_audit_failures_release(struct fg_audit_failures *failures);

#endif
