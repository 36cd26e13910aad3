/*
 * A scope is a subset of a test's cells to which a flake or a break might be confined. Cell names
 * such as "windows-3.12" are split into words, and the candidate scopes are the cells that share
 * one word ("windows"), those that share two, and each cell alone. The model tries each candidate;
 * the records name the chosen one by globs, which a quarantine then uses.
 */
#ifndef FG_STATS_MODEL_SCOPE_H
#define FG_STATS_MODEL_SCOPE_H

#include "base/text.h"
#include "stats/timeline/timeline.h"

struct fg_scope {
	bool *has;	      /* by index in the timeline's `cells`; NULL means every cell */
	const char *words[2]; /* the words that their names share; NULL where there are fewer */
	double prior;	      /* the prior chance that a problem is confined to just these cells */
};

extern const struct fg_scope fg_scope_all;

static inline bool fg_scope_has(const struct fg_scope *scope, uint32_t cell)
{
	return !scope->has || scope->has[cell];
}

/* The caller frees the copy's `has`. Its words still belong to the `struct fg_scopes`. */
struct fg_scope fg_scope_copy(const struct fg_scope *scope, const struct fg_timeline *timeline);

/*
 * Adds globs that match the scope's active cells and none of the test's other cells. Where it can,
 * a glob keeps only the scope's words ("windows-*"), so that it also covers cells added later.
 */
void fg_scope_globs(const struct fg_scope *scope, const struct fg_timeline *timeline,
		    fg_strings *globs);

/* The candidate scopes of one test. Zero it to start, and reuse it for the next test. */
struct fg_scopes {
	FG_ARRAY(struct fg_scope) list; /* no two are equal, and none has every cell */
	struct fg_map words;		/* owns the words of all scopes, until it is released */
	struct fg_map cells;		/* the names from which the list was made */
};

/*
 * Fills the list with single words, then pairs, then single cells. If the test has the same cells
 * as the one before, the list is kept; so clear it before passing other priors.
 */
void fg_scopes_find(struct fg_scopes *scopes, const struct fg_priors *priors,
		    const struct fg_timeline *timeline);
void fg_scopes_clear(struct fg_scopes *scopes);
void fg_scopes_release(struct fg_scopes *scopes);

#endif
