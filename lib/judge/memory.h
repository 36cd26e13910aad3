/*
 * All that the judge keeps of earlier runs. learn.h adds one run to it, call.h judges a run by it,
 * and baseline.h saves it. It holds no pointer into a history, so it can outlive one: names are
 * numbered in its own maps, and all other references are indexes, with FG_NONE for none.
 *
 * At its core is the hidden Markov model of fg-stats, whose forward state is kept for each test
 * that has failed. Beside that it keeps what the model does not see: how each test failed.
 */
#ifndef FG_JUDGE_MEMORY_H
#define FG_JUDGE_MEMORY_H

#include "judge/run.h"
#include "records/test_record.h"
#include "stats/model/cell_memory.h"
#include "stats/model/hmm.h"
#include "stats/priors/project.h"

enum { FG_MEMORY_EXAMPLES = 3, FG_MEMORY_CHANGES = 16 };

/* How the failures of some kind have ended. Each count is of runs. */
struct fg_endings {
	uint32_t flakes;  /* the test soon passed again */
	uint32_t breaks;  /* it went on failing until it was mended */
	uint32_t outages; /* it soon passed again, as did many that had failed with it */
	double last_day;  /* of the latest flake or outage */
};

/* One way in which one test has failed. */
struct fg_known_failure {
	uint32_t full, message, version1;      /* its signatures, in `signatures` */
	struct fg_endings ended;	       /* on the mainline */
	uint32_t ended_in;		       /* the count of `runs` when that last grew */
	uint32_t examples[FG_MEMORY_EXAMPLES]; /* places, newest first */

	/* On unmerged changes, where it may be an author's bug; see learn.c. */
	FG_ARRAY(uint32_t) changes; /* the latest few, in `changes` */
	uint32_t episodes, episode_changes;
	double episode_day;
	uint32_t proved_on; /* a change on which it also passed, and FG_NONE if there is none */
	bool proved_twice;  /* there is another such change */
	uint32_t change_failures;
};

/* A test's streak of failures in one cell, which `model_cells` says the length of. */
struct fg_known_cell {
	uint32_t cell;		       /* in `cell_names` */
	uint32_t failure;	       /* the latest, in the test's `failures` */
	uint32_t first_bad, last_good; /* places */
	bool is_break;		       /* the model reads it as one */
	bool is_mass;		       /* it began together with many others */
	double day;		       /* on which the test last ran there */
};

/* What is kept only for a test that has failed. */
struct fg_failing_test {
	struct fg_hmm_state state;
	bool started; /* `state` has been set */
	double day;   /* of the last run that `state` has seen */
	struct fg_cell_memory model_cells;
	FG_ARRAY(struct fg_known_cell) cells; /* numbered as in `model_cells` */
	FG_ARRAY(struct fg_known_failure) failures;
	struct fg_endings ended;
	uint32_t ended_in;
	double transient, transient_day; /* its share of the project's count, as of that day */
};

struct fg_known_test {
	/* Passes on the mainline that the model has not seen yet. It takes them in a few steps. */
	uint32_t clean_runs, clean_results;
	double clean_since;

	uint32_t runs, change_runs;
	uint32_t workflow;   /* of its latest result on the mainline, in `workflows` */
	uint32_t last_place; /* its latest run on the mainline */
	double last_day;
	struct fg_failing_test *failing;
};

/* One error, by its message alone, in all tests. */
struct fg_known_error {
	struct fg_endings ended;
	uint32_t example, example_test; /* the latest flake or outage: a place, and a test */
};

/* Zero it, and call fg_memory_start(). */
struct fg_memory {
	struct fg_map test_names, cell_names, signatures, changes, job_names, workflows, run_ids;
	FG_ARRAY(struct fg_known_test) tests;
	FG_ARRAY(struct fg_known_error) errors; /* by number in `signatures` */
	FG_ARRAY(uint32_t) cell_places;		/* by cell: its latest run on the mainline */
	FG_ARRAY(uint32_t) job_cells;		/* by job's name: its cell, if it is a shard */
	FG_ARRAY(struct fg_record_place) places;
	struct fg_arena arena; /* the places' texts, and `mainlines` */
	const char *mainlines;
	fg_time as_of; /* of the latest run */
	uint32_t runs;

	/* The project's counts fade with time, and the model is made anew from them now and then.
	 */
	struct fg_project_counts counts, counts_in_use;
	double counted_runs, day, model_day;
	uint32_t model_runs;
	struct fg_hmm hmm;
};

void fg_memory_start(struct fg_memory *memory);
void fg_memory_release(struct fg_memory *memory);

/* Makes `hmm` from `counts_in_use`. */
void fg_memory_make_model(struct fg_memory *memory);

/* These return a name's number, and add it if it is new. */
uint32_t fg_memory_test(struct fg_memory *memory, const char *name);
uint32_t fg_memory_cell(struct fg_memory *memory, const char *name);
uint32_t fg_memory_signature(struct fg_memory *memory, const char *signature);

/* The texts are copied. */
uint32_t fg_memory_add_place(struct fg_memory *memory, struct fg_record_place place);

/* A failure with the signatures of that mode, and no past. */
struct fg_known_failure fg_memory_new_failure(struct fg_memory *memory,
					      const struct fg_history *history, uint32_t mode);

/* The index of the test's failure that is the same as this one, or FG_NONE. `test` may be NULL. */
uint32_t fg_memory_find_failure(const struct fg_failing_test *test,
				const struct fg_known_failure *failure);

void fg_failing_test_release(struct fg_failing_test *test);

#endif
