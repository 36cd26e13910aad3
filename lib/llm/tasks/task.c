#include "llm/tasks/task.h"

#include "config/options.h"
#include "llm/tasks/evidence.h"

#include <string.h>
#include <strings.h>

static const unsigned char opinion_text[] = {
#include "llm/prompts/opinion.txt.inc"
};
static const unsigned char opinion_schema[] = {
#include "llm/prompts/opinion.json.inc"
};
static const unsigned char cause_text[] = {
#include "llm/prompts/cause.txt.inc"
};
static const unsigned char cause_schema[] = {
#include "llm/prompts/cause.json.inc"
};
static const unsigned char suspect_text[] = {
#include "llm/prompts/suspect.txt.inc"
};
static const unsigned char suspect_schema[] = {
#include "llm/prompts/suspect.json.inc"
};
static const unsigned char prose_text[] = {
#include "llm/prompts/prose.txt.inc"
};
static const unsigned char prose_schema[] = {
#include "llm/prompts/prose.json.inc"
};

/* From this confidence on, an exported label says that it is sure. */
#define SURE 0.9

enum reading { EITHER, BREAK, FLAKE, WELL };

static const struct verdict {
	const char *name;
	enum reading reading;
	const char
		*explanation; /* for a label; a record's `why` has counts that the evidence lacks */
} verdicts[] = {
	{ "regression", BREAK, "It fails far more since a commit than it did before." },
	{ "environment_break", BREAK, "It began to fail on a commit that had passed." },
	{ "broken", BREAK, "It fails every time, with no onset in view." },
	{ "flaky", FLAKE, "It fails and then passes again, with no fix in sight." },
	{ "chronic", FLAKE, "It has long been failing and passing again." },
	{ "recovered", WELL, "It has since passed for longer than chance explains." },
	{ "platform_specific", EITHER, "Its failures gather in some cells, with no recent onset." },
	{ "unclear", EITHER, "The evidence does not tell the readings apart." },
};

static const struct verdict *verdict_of(const cJSON *object)
{
	for (size_t i = 0; i < FG_LENGTH(verdicts); i++)
		if (fg_json_is(object, "verdict", verdicts[i].name))
			return &verdicts[i];
	return NULL;
}

/* Another name for the same kind of trouble would lead to the same action, so it is no objection.
 */
static bool opinion_objects(const cJSON *answer, const cJSON *record)
{
	const struct verdict *theirs = verdict_of(answer);
	enum reading ours = fg_json_is(record, "action", "quarantine") ? FLAKE : BREAK;

	return fg_json_flag(answer, "sure") && theirs && theirs->reading != EITHER &&
	       theirs->reading != ours && theirs != verdict_of(record);
}

static cJSON *label(const char *key, const char *name, double confidence, const char *explanation)
{
	cJSON *answer = fg_json_object();

	fg_json_set_text(answer, key, name);
	fg_json_set_flag(answer, "sure", confidence >= SURE);
	fg_json_set_text(answer, "explanation", explanation);
	return answer;
}

static cJSON *opinion_label(const cJSON *record)
{
	const struct verdict *ours = verdict_of(record);
	bool unclear = fg_json_is(record, "verdict", "unclear");

	return ours ? label("verdict", ours->name, unclear ? 0 : fg_json_real(record, "confidence"),
			    ours->explanation)
		    : NULL;
}

static bool cause_is_known(const cJSON *record)
{
	return *fg_json_text(record, "cause.name") && !fg_json_is(record, "cause.name", "unknown");
}

/* A log's cause is its verdict, so one that is about to be filed gets a second opinion. */
static bool cause_is_settled(const cJSON *record)
{
	return cause_is_known(record) &&
	       !(fg_json_is(record, "kind", "log") && fg_json_is(record, "action", "issue"));
}

/* A test's history proves its flake whatever the message; a log has no such proof. */
static bool cause_objects(const cJSON *answer, const cJSON *record)
{
	return fg_json_is(record, "kind", "log") && fg_json_flag(answer, "sure") &&
	       fg_json_is(answer, "name", "code_error");
}

static cJSON *cause_label(const cJSON *record)
{
	return cause_is_known(record) ? label("name", fg_json_text(record, "cause.name"),
					      fg_json_real(record, "cause.confidence"),
					      fg_json_text(record, "cause.explanation"))
				      : NULL;
}

static const char *suspect_fault(const cJSON *answer, const cJSON *evidence)
{
	bool changed = fg_json_has_string(fg_json_get(evidence, "changed_files"),
					  fg_json_text(answer, "file"));

	return changed || !fg_json_get(answer, "file") ? NULL
						       : "it named a file that did not change";
}

/* A model's words go only into the part of a ticket that is written when it is opened. */
static bool opens_no_ticket(const cJSON *record)
{
	return fg_json_flag(record, "model.hold") ||
	       fg_ends_with(fg_json_text(record, "reason"), "-relapse");
}

#define PLACEHOLDER "\"A placeholder from the mock; no model was asked.\""

const struct fg_llm_task fg_llm_tasks[FG_LLM_TASK_COUNT] = {
	[FG_LLM_TASK_OPINION] = {
		.name = "opinion",
		.text = opinion_text,
		.schema = opinion_schema,
		.mock = "{\"verdict\":\"unclear\",\"sure\":false,\"explanation\":" PLACEHOLDER "}",
		.evidence = fg_llm_evidence_for_opinion,
		.objects = opinion_objects,
		.label = opinion_label,
	},
	[FG_LLM_TASK_CAUSE] = {
		.name = "cause",
		.text = cause_text,
		.schema = cause_schema,
		.mock = "{\"name\":\"unknown\",\"sure\":false,\"explanation\":" PLACEHOLDER "}",
		.evidence = fg_llm_evidence_for_cause,
		.needless = cause_is_settled,
		.objects = cause_objects,
		.label = cause_label,
	},
	[FG_LLM_TASK_SUSPECT] = {
		.name = "suspect",
		.text = suspect_text,
		.schema = suspect_schema,
		.mock = "{\"file\":null,\"explanation\":" PLACEHOLDER "}",
		.evidence = fg_llm_evidence_for_suspect,
		.needless = opens_no_ticket,
		.fault = suspect_fault,
	},
	[FG_LLM_TASK_PROSE] = {
		.name = "prose",
		.text = prose_text,
		.schema = prose_schema,
		.mock = "{\"summary\":" PLACEHOLDER ",\"next_step\":" PLACEHOLDER "}",
		.evidence = fg_llm_evidence_for_prose,
		.needless = opens_no_ticket,
	},
};

#define SEPARATORS ",; \t"
#define EXPECTED "expected opinion, cause, suspect or prose"

static size_t find_task(const char *name, size_t length)
{
	for (size_t i = 0; i < FG_LLM_TASK_COUNT; i++)
		if (strlen(fg_llm_tasks[i].name) == length &&
		    strncasecmp(name, fg_llm_tasks[i].name, length) == 0)
			return i;
	fg_usage_error("unknown task '%.*s': " EXPECTED, (int)length, name);
}

void fg_tasks_choose(const char *names, bool chosen[FG_LLM_TASK_COUNT])
{
	if (!names[strspn(names, SEPARATORS)])
		fg_usage_error("no task is named: " EXPECTED);
	while (*(names += strspn(names, SEPARATORS))) {
		size_t length = strcspn(names, SEPARATORS);

		chosen[find_task(names, length)] = true;
		names += length;
	}
}
