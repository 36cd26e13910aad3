/* Sets of one test's cells that may have something in common: a word in their names, or two. */
#ifndef FG_STATS_MODEL_SCOPE_H
#define FG_STATS_MODEL_SCOPE_H

#include "base/text.h"
#include "stats/timeline/timeline.h"

#define FG_WORD_SEPARATORS "-,()/ []=:|+"

struct fg_scope {
	bool *has;	      /* by lane; NULL means every cell */
	const char *words[2]; /* what their names share, or NULL */
	double prior;	      /* the chance that a fault is confined to just these */
};

/* Zero it to start; it can be filled again and again. */
struct fg_scopes {
	FG_ARRAY(struct fg_scope) list; /* no two alike, and none with every cell */
	struct fg_map words;
	struct fg_map cells; /* the cells for which the list was made */
};

/* Single words, pairs of words and single cells, broadest kind first. */
void fg_scopes_find(struct fg_scopes *scopes, const struct fg_timeline *timeline);
void fg_scopes_release(struct fg_scopes *scopes);

static inline bool fg_scope_has(const struct fg_scope *scope, uint32_t cell)
{
	return !scope->has || scope->has[cell];
}

/* A copy that owns its `has`. The words stay in the fg_scopes. */
struct fg_scope fg_scope_copy(const struct fg_scope *scope, const struct fg_timeline *timeline);

/* Globs that match the scope's cells and none of the test's others, by their words if they can. */
void fg_scope_globs(const struct fg_scope *scope, const struct fg_timeline *timeline,
		    fg_strings *globs);

#endif
