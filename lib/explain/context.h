/*
 * All that a store knows of the one test that fg-explain is asked about: its record in the latest
 * sweep, its finding, the tests that fail with it, and what fg-act has done about it. Loading it
 * takes no lock and writes nothing.
 */
#ifndef FG_EXPLAIN_CONTEXT_H
#define FG_EXPLAIN_CONTEXT_H

#include "base/text.h"
#include "records/annotated.h"
#include "tickets/ledger.h"

struct fg_explain_context {
	const char *store;		   /* not owned */
	cJSON *json;			   /* as the last stage left it, with a cause added */
	struct fg_annotated_record record; /* the same, parsed */
	fg_strings group;		   /* the other tests that share its cause */
	struct fg_ledger ledger;	   /* only the entries on this test, oldest first */
	bool swept;			   /* false if only its finding is known */
	struct fg_arena arena;
};

/*
 * `name` is a test's id, or a part of one. Returns false if the store has no such test; release the
 * context either way. Dies if it has no sweep and no finding, or if several tests match equally
 * well.
 */
bool fg_explain_load(struct fg_explain_context *context, const char *store, const char *name);
void fg_explain_release(struct fg_explain_context *context);

/* A setting as it was in that sweep, or NULL. It lives as long as the program. */
const char *fg_explain_setting(const struct fg_explain_context *context, const char *key);

#endif
