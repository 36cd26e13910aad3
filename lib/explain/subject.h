/* All that a store knows of one test. It takes no lock and writes nothing. */
#ifndef FG_EXPLAIN_SUBJECT_H
#define FG_EXPLAIN_SUBJECT_H

#include "base/text.h"
#include "io/jsonl.h"
#include "tickets/ledger.h"

struct fg_subject {
	char *sweep;	  /* the latest sweep's folder */
	cJSON *record;	  /* as the last stage left it, with a cause where there is a failure */
	fg_strings group; /* the other tests that share its trouble */
	struct fg_ledger ledger; /* the entries on it, oldest first */
};

/*
 * `name` is a test's id, or a part of one. False if the sweep holds no such test. It dies if the
 * store has no sweep, or if several tests match equally well.
 */
bool fg_subject_load(struct fg_subject *subject, const char *store, const char *name);
void fg_subject_release(struct fg_subject *subject);

/* A setting as it was in that sweep, or NULL. It lives as long as the program. */
const char *fg_subject_setting(const struct fg_subject *subject, const char *key);

#endif
