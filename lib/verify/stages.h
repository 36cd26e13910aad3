/*
 * The stages of fg-verify, and the array `stages` of its record, in which each gets a status,
 * counts and an explanation. `record` below is always the `verify` record.
 */
#ifndef FG_VERIFY_STAGES_H
#define FG_VERIFY_STAGES_H

#include "io/json.h"
#include "run/single_run.h"

enum fg_verify_stage {
	FG_STAGE_SCOPE,
	FG_STAGE_APPLY,
	FG_STAGE_BASELINE,
	FG_STAGE_TARGET,
	FG_STAGE_SMOKE,
	FG_STAGE_INVARIANT,
	FG_STAGE_COUNT
};

/* Any result but the first two ends the verification. */
enum fg_stage_result {
	FG_STAGE_PASSES,
	FG_STAGE_LEFT_OUT,
	FG_STAGE_REFUTES,
	FG_STAGE_INCONCLUSIVE, /* it failed, through no fault of the patch */
	FG_STAGE_CANNOT_RUN,
};

/* Adds the array, with no stage run. */
void fg_stages_start(cJSON *record);
/* The stage's object in that array. */
cJSON *fg_stage_record(const cJSON *record, enum fg_verify_stage stage);

/*
 * Sets the stage's status and explanation, and prints them. If the stage did not pass, this also
 * sets the record's result. Returns whether it passed.
 */
bool fg_stage_end(cJSON *record, enum fg_verify_stage stage, enum fg_stage_result end,
		  const char *format, ...) FG_PRINTF(4, 5);

/* Counts a run, and keeps the output of one that did not pass. */
void fg_stage_count_run(cJSON *record, enum fg_verify_stage stage, const struct fg_single_run *run);
void fg_stage_set_output(cJSON *record, enum fg_verify_stage stage, const char *output);

/* Prints the stages that were not run, and then the result. */
void fg_stages_finish(const cJSON *record, bool all_passed);

#endif
