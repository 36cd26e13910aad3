#include "llm/tasks/task.h"

#include "base/text.h"
#include "llm/tasks/evidence.h"

#include "llm/prompts/cause.json.inc"
#include "llm/prompts/cause.txt.inc"
#include "llm/prompts/opinion.json.inc"
#include "llm/prompts/opinion.txt.inc"
#include "llm/prompts/prose.json.inc"
#include "llm/prompts/prose.txt.inc"
#include "llm/prompts/suspect.json.inc"
#include "llm/prompts/suspect.txt.inc"

/* From this confidence on, an exported label says that it is sure. */
#define SURE 0.9

/* For exported labels. A record's own `why` has counts that the evidence lacks. */
static const char *const explanations[FG_VERDICTS] = {
	[FG_VERDICT_REGRESSION] = "It fails far more since a commit than it did before.",
	[FG_VERDICT_ENVIRONMENT_BREAK] = "It began to fail on a commit that had passed.",
	[FG_VERDICT_BROKEN] = "It fails every time, with no onset in view.",
	[FG_VERDICT_FLAKY] = "It fails and then passes again, with no fix in sight.",
	[FG_VERDICT_CHRONIC] = "It has long been failing and passing again.",
	[FG_VERDICT_RECOVERED] = "It has since passed for longer than chance explains.",
	[FG_VERDICT_PLATFORM_SPECIFIC] = "Its failures gather in some cells, with no recent onset.",
	[FG_VERDICT_UNCLEAR] = "The evidence does not tell the readings apart.",
};

static enum fg_verdict verdict_of(const struct fg_record *record)
{
	return record->test ? record->test->verdict : FG_NO_VERDICT;
}

/* A different verdict is an objection only if it would lead to a different action. */
static bool opinion_objects(const cJSON *answer, const struct fg_record *record)
{
	int found = fg_schema_find_name(fg_verdict_names, fg_json_text(answer, "verdict"));
	enum fg_verdict verdict = found < 0 ? FG_NO_VERDICT : (enum fg_verdict)found;

	if (!fg_json_flag(answer, "sure") || verdict == verdict_of(record))
		return false;
	return verdict == FG_VERDICT_RECOVERED ||
	       (record->decision->action == FG_ACTION_QUARANTINE ? fg_verdict_is_break(verdict)
								 : fg_verdict_is_flake(verdict));
}

static cJSON *label(const char *key, const char *name, double confidence, const char *explanation)
{
	cJSON *answer = fg_json_object();

	fg_json_set_text(answer, key, name);
	fg_json_set_flag(answer, "sure", confidence >= SURE);
	fg_json_set_text(answer, "explanation", explanation);
	return answer;
}

static cJSON *opinion_label(const struct fg_record *record)
{
	enum fg_verdict verdict = verdict_of(record);
	double confidence =
		verdict == FG_VERDICT_UNCLEAR ? 0 : fg_json_real(record->json, "confidence");

	if (!explanations[verdict])
		return NULL;
	return label("verdict", fg_verdict_names[verdict], confidence, explanations[verdict]);
}

static bool cause_is_known(const cJSON *record)
{
	return *fg_json_text(record, "cause.name") && !fg_json_is(record, "cause.name", "unknown");
}

/* A log's issue rests on its cause alone, so even a known cause gets a second opinion. */
static bool skip_cause(const struct fg_record *record)
{
	return cause_is_known(record->json) &&
	       !(record->log && record->decision->action == FG_ACTION_ISSUE);
}

/* A test's history proves that it is flaky, whatever its message says. A log has no such proof. */
static bool cause_objects(const cJSON *answer, const struct fg_record *record)
{
	return record->log && fg_json_flag(answer, "sure") &&
	       fg_json_is(answer, "name", "code_error");
}

static cJSON *cause_label(const struct fg_record *record)
{
	const cJSON *cause = fg_json_get(record->json, "cause");

	if (!cause_is_known(record->json))
		return NULL;
	return label("name", fg_json_text(cause, "name"), fg_json_real(cause, "confidence"),
		     fg_json_text(cause, "explanation"));
}

static const char *validate_suspect(const cJSON *answer, const cJSON *evidence)
{
	bool changed = fg_json_has_string(fg_json_get(evidence, "changed_files"),
					  fg_json_text(answer, "file"));

	return changed || !fg_json_get(answer, "file") ? NULL
						       : "it named a file that did not change";
}

/* A model's words go only into the part of a ticket that is written when it is opened. */
static bool opens_no_ticket(const struct fg_record *record)
{
	enum fg_reason reason = record->decision->reason;

	return fg_json_flag(record->json, "model.hold") || reason == FG_REASON_SCREENED_RELAPSE ||
	       reason == FG_REASON_LOG_RELAPSE;
}

#define PLACEHOLDER "\"A placeholder from the mock; no model was asked.\""

const struct fg_llm_task fg_llm_tasks[FG_LLM_TASK_COUNT] = {
	[FG_LLM_TASK_OPINION] = {
		.name = "opinion",
		.text = opinion_txt,
		.schema = opinion_json,
		.mock = "{\"verdict\":\"unclear\",\"sure\":false,\"explanation\":" PLACEHOLDER "}",
		.evidence = fg_llm_evidence_for_opinion,
		.objects = opinion_objects,
		.label = opinion_label,
	},
	[FG_LLM_TASK_CAUSE] = {
		.name = "cause",
		.text = cause_txt,
		.schema = cause_json,
		.mock = "{\"name\":\"unknown\",\"sure\":false,\"explanation\":" PLACEHOLDER "}",
		.evidence = fg_llm_evidence_for_cause,
		.skip = skip_cause,
		.objects = cause_objects,
		.label = cause_label,
	},
	[FG_LLM_TASK_SUSPECT] = {
		.name = "suspect",
		.text = suspect_txt,
		.schema = suspect_json,
		.mock = "{\"file\":null,\"explanation\":" PLACEHOLDER "}",
		.evidence = fg_llm_evidence_for_suspect,
		.skip = opens_no_ticket,
		.validate = validate_suspect,
	},
	[FG_LLM_TASK_PROSE] = {
		.name = "prose",
		.text = prose_txt,
		.schema = prose_json,
		.mock = "{\"summary\":" PLACEHOLDER ",\"next_step\":" PLACEHOLDER "}",
		.evidence = fg_llm_evidence_for_prose,
		.skip = opens_no_ticket,
	},
};
