#include "verify/stages.h"

#include "process/output.h"

static const char *const stage_names[FG_STAGE_COUNT] = { "scope",  "apply", "baseline",
							 "target", "smoke", "invariant" };

static const struct {
	const char *status, *printed, *result;
} ends[] = {
	[FG_STAGE_PASSES] = { "passed", "passed", NULL },
	[FG_STAGE_LEFT_OUT] = { "not_run", "not run", NULL },
	[FG_STAGE_REFUTES] = { "failed", "failed", "refuted" },
	[FG_STAGE_INCONCLUSIVE] = { "failed", "failed", "undecided" },
	[FG_STAGE_CANNOT_RUN] = { "not_run", "not run", "undecided" },
};

void fg_stages_start(cJSON *record)
{
	cJSON *stages = fg_json_set_array(record, "stages");

	for (size_t i = 0; i < FG_STAGE_COUNT; i++) {
		cJSON *stage = fg_json_set_object(stages, NULL);

		fg_json_set_text(stage, "name", stage_names[i]);
		fg_json_set_text(stage, "status", "not_run");
		fg_json_set_count(stage, "runs", 0);
		fg_json_set_count(stage, "failures", 0);
		fg_json_set_text(stage, "why", "");
		fg_json_set_text(stage, "output", "");
	}
}

cJSON *fg_stage_record(const cJSON *record, enum fg_verify_stage stage)
{
	return cJSON_GetArrayItem(fg_json_get(record, "stages"), (int)stage);
}

bool fg_stage_end(cJSON *record, enum fg_verify_stage stage, enum fg_stage_result end,
		  const char *format, ...)
{
	cJSON *object = fg_stage_record(record, stage);
	struct fg_buf why = { 0 };

	FG_BUF_ADD_VARARGS(&why, format);
	fg_json_set_text(object, "status", ends[end].status);
	fg_json_set_text(object, "why", why.data);
	fg_warn("%s: %s. %s", stage_names[stage], ends[end].printed, why.data);
	if (ends[end].result) {
		fg_json_set_text(record, "result", ends[end].result);
		fg_json_set_text(record, "why", why.data);
		fg_output_show_tail(fg_json_text(object, "output"));
	}
	fg_buf_release(&why);
	return end == FG_STAGE_PASSES;
}

void fg_stage_set_output(cJSON *record, enum fg_verify_stage stage, const char *output)
{
	fg_output_set_redacted(fg_stage_record(record, stage), "output", output);
}

void fg_stage_count_run(cJSON *record, enum fg_verify_stage stage, const struct fg_single_run *run)
{
	cJSON *object = fg_stage_record(record, stage);

	if (run->trial != FG_TRIAL_NOT_RUN)
		fg_json_set_count(object, "runs", fg_json_count(object, "runs") + 1);
	if (run->trial == FG_TRIAL_FAILED)
		fg_json_set_count(object, "failures", fg_json_count(object, "failures") + 1);
	if (run->trial == FG_TRIAL_PASSED)
		return;
	fg_stage_set_output(record, stage, run->tail);
	fg_output_set_redacted(object, "message", run->message);
}

void fg_stages_finish(const cJSON *record, bool all_passed)
{
	cJSON *stage;

	cJSON_ArrayForEach (stage, fg_json_get(record, "stages")) {
		if (*fg_json_text(stage, "why"))
			continue;
		fg_json_set_text(stage, "why",
				 all_passed ? "None was given." : "It was not reached.");
		fg_warn("%s: not run. %s", fg_json_text(stage, "name"), fg_json_text(stage, "why"));
	}
	fg_warn("%s. %s", fg_json_text(record, "result"), fg_json_text(record, "why"));
}
