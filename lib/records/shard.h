/*
 * Finds the shard in a job's name. A shard is one of several jobs that divide a suite between them,
 * as in "unit 2/4". Tests move between shards, so it is no part of the cell that a test ran in.
 *
 * This is what a name alone can tell, which is all that the quarantine list has to go by. A history
 * also knows which tests each job held; see stats/history/shards.h.
 */
#ifndef FG_RECORDS_SHARD_H
#define FG_RECORDS_SHARD_H

#include <stdbool.h>
#include <stddef.h>

/* A part of a name that is, or may be, its shard. */
struct fg_shard {
	size_t start, end;
	long index; /* from 0 or from 1, as the CI system counts; -1 if it is no number */
	long total; /* how many shards there are, or 0 if the name does not say */
};

/* Finds a spelling that leaves little doubt: "2/4", "2 of 4", "shard-2", "part2" and the like. */
bool fg_shard_in_name(const char *name, struct fg_shard *shard);

/*
 * Moves on from `word`, which starts out zeroed, to the next word of the name. Of a word that ends
 * in a number, such as "ci2", it gives the number. A version such as "3.12" is no number.
 */
bool fg_shard_next_word(const char *name, struct fg_shard *word);

/* "test (linux)" for "test (linux, shard 2)". The caller frees it. */
char *fg_name_without(const char *name, const struct fg_shard *shard);

/* The same for the shard that fg_shard_in_name() finds; NULL if it finds none. */
char *fg_name_without_shard(const char *name);

#endif
