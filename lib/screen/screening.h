/* Decides one run; see fg-screen(1). */
#ifndef FG_SCREEN_SCREENING_H
#define FG_SCREEN_SCREENING_H

#include "io/jsonl.h"
#include "screen/earlier.h"
#include "screen/work.h"

struct fg_suite_run;

/* Its parts point to each other, so it stays where it is. */
struct fg_screening {
	struct fg_screen_settings settings;
	const char *suite, *status, *incomplete; /* each NULL if not given */
	const struct fg_suite_run *suite_run; /* see suite_run.h; NULL if only results were given */
	struct fg_screened_run run;
	struct fg_changeset change;
	struct fg_terms terms;
	struct fg_earlier earlier;
	struct fg_work work;

	bool can_rerun;
	long reruns;	    /* tests that have been run again */
	long rates_checked; /* tests that passed a retry, and were run again to see their rate */
	bool needs_suite;   /* there is a doubt that only another run of the suite can settle */
	struct fg_sha256 fingerprint;
	const char *edited;	/* since the results were written */
	fg_record_list records; /* the summary, then each test that failed at all */
	cJSON *problems;	/* in the summary */
	cJSON *missing;		/* likewise: the tests that the change skipped or removed */
	bool last_row_forgiven;
};

/* Takes a run that a wrong clock dated for the newest, with a warning. */
void fg_screening_check_clock(struct fg_screening *screening);

/* These come first, once the run, the change and the settings are known. With no `files`, the store
 * is read. */
void fg_screening_prepare_reruns(struct fg_screening *screening, char **command,
				 const fg_strings *id_rules);
void fg_screening_read_history(struct fg_screening *screening, const fg_strings *files);

/* Fills `records`, running tests again as needed, and returns the exit status. */
int fg_screening_decide(struct fg_screening *screening);

/* Its steps: a failed test's record, and what keeps the run as a whole from being green. */
cJSON *fg_screening_judge(struct fg_screening *screening, const struct fg_outcome *outcome);
void fg_screening_find_problems(struct fg_screening *screening);
void fg_screening_add_problem(struct fg_screening *screening, const char *reason,
			      const char *format, ...) FG_PRINTF(3, 4);

/* Adds the keys that say where the run took place. */
void fg_screening_add_place(const struct fg_screening *screening, cJSON *screen, const char *cell);
void fg_screening_release(struct fg_screening *screening);

#endif
