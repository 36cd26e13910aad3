/* The stages of a verification, as they stand in its record. */
#ifndef FG_VERIFY_STAGES_H
#define FG_VERIFY_STAGES_H

#include "io/json.h"
#include "run/single_run.h"

enum fg_stage {
	FG_STAGE_SCOPE,
	FG_STAGE_APPLY,
	FG_STAGE_BASELINE,
	FG_STAGE_TARGET,
	FG_STAGE_SMOKE,
	FG_STAGE_INVARIANT,
	FG_STAGES
};

/* All but the first end the verification. */
enum fg_stage_end {
	FG_STAGE_PASSES,
	FG_STAGE_REFUTES,
	FG_STAGE_FALLS_SHORT, /* it failed, through no fault of the patch */
	FG_STAGE_CANNOT_RUN,
};

/* Adds `stages`, with none run. */
void fg_stages_start(cJSON *record);
cJSON *fg_stage(const cJSON *record, enum fg_stage stage);

/* Sets and tells the stage's status, and the record's if this ends it. Returns if it passes. */
bool fg_stage_end(cJSON *record, enum fg_stage stage, enum fg_stage_end end, const char *format,
		  ...) FG_PRINTF(4, 5);

/* Counts a run, and keeps the output of one that did not pass. */
void fg_stage_count(cJSON *record, enum fg_stage stage, const struct fg_single_run *one);
void fg_stage_keep_output(cJSON *record, enum fg_stage stage, const char *output);

/* Tells of the stages that were not run, and the result. */
void fg_stages_finish(const cJSON *record);

#endif
