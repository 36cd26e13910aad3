#include "review/review.h"

#include <stdlib.h>
#include <string.h>

/* clang-format off */
static const struct fg_schema finding_schema = FG_SCHEMA(
	struct fg_review_finding,
	{ FG_KEY(struct fg_review_finding, rule, TEXT, REQUIRED) },
	{ FG_KEY(struct fg_review_finding, severity, ENUM, REQUIRED), .names = fg_severity_names },
	{ FG_KEY(struct fg_review_finding, file, TEXT, REQUIRED) },
	{ FG_KEY(struct fg_review_finding, line, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_review_finding, test, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_review_finding, source, TEXT, REQUIRED) });
/* clang-format on */

const char *fg_review_add(struct fg_review *review, cJSON *json)
{
	struct fg_review_finding finding = { .json = json, .order = review->findings.count };
	const char *problem = fg_schema_read(&finding_schema, json, &finding, &review->arena);

	FG_PUSH(review->findings, finding);
	return problem;
}

void fg_review_set_severity(struct fg_review_finding *finding, enum fg_severity severity)
{
	finding->severity = severity;
	fg_json_set_text(finding->json, "severity", fg_severity_names[severity]);
}

void fg_review_say(struct fg_review_finding *finding, const char *format, ...)
{
	struct fg_buf message = { 0 };

	fg_buf_adds(&message, fg_json_text(finding->json, "message"));
	if (message.length)
		fg_buf_adds(&message, strchr(".!?", message.data[message.length - 1]) ? " " : ". ");
	FG_BUF_ADD_VARARGS(&message, format);
	fg_json_set_text(finding->json, "message", message.data);
	fg_buf_release(&message);
}

static bool is_from_model(const struct fg_review_finding *finding)
{
	return fg_equal(finding->source, "model");
}

/* Marks the linter's findings on the same line in `replaced`, and takes over their test. */
static void merge_into(struct fg_review_finding *model, const struct fg_review *review,
		       bool *replaced)
{
	cJSON *about = fg_json_get(model->json, "model"), *rules = NULL;

	fg_review_say(model, "So says the model %s.", fg_json_text(about, "model"));
	for (size_t i = 0; cJSON_IsObject(about) && i < review->findings.count; i++) {
		const struct fg_review_finding *lint = &review->findings.items[i];

		if (is_from_model(lint) || lint->line != model->line ||
		    !fg_equal(lint->file, model->file))
			continue;
		if (!rules && *lint->test) {
			model->test = lint->test;
			fg_json_set_text(model->json, "test", lint->test);
		}
		if (!rules)
			rules = fg_json_set_array(about, "replaces");
		fg_json_set_text(rules, NULL, lint->rule);
		fg_review_set_severity(model, FG_MAX(model->severity, lint->severity));
		replaced[i] = true;
	}
}

static void merge(struct fg_review *review, const fg_strings *disabled)
{
	struct fg_review_finding *findings = review->findings.items;
	bool *dropped = fg_alloc(review->findings.count + 1, sizeof(*dropped));
	size_t kept = 0;

	for (size_t i = 0; i < review->findings.count; i++) {
		if (!is_from_model(&findings[i]))
			continue;
		dropped[i] = fg_strings_have(disabled, findings[i].rule);
		if (!dropped[i])
			merge_into(&findings[i], review, dropped);
	}
	for (size_t i = 0; i < review->findings.count; i++) {
		findings[i].order = kept;
		if (dropped[i])
			cJSON_Delete(findings[i].json);
		else
			findings[kept++] = findings[i];
	}
	review->findings.count = kept;
	free(dropped);
}

void fg_review_read(struct fg_review *review, const char *const *paths, const fg_strings *disabled)
{
	struct fg_jsonl in;

	fg_jsonl_open(&in, paths);
	for (cJSON *record; (record = fg_jsonl_next(&in));) {
		const char *problem = NULL;

		if (fg_json_is(record, "kind", "finding"))
			problem = fg_review_add(review, record);
		else
			cJSON_Delete(record);
		if (problem)
			fg_lines_die(&in.lines, "%s", problem);
	}
	merge(review, disabled);
}

static int compare_findings(const void *left, const void *right)
{
	const struct fg_review_finding *a = left, *b = right;
	const int keys[] = { FG_COMPARE(b->has_flaked, a->has_flaked),
			     FG_COMPARE(b->severity, a->severity), strcmp(a->file, b->file),
			     FG_COMPARE(a->line, b->line), strcmp(a->rule, b->rule) };

	for (size_t i = 0; i < FG_LENGTH(keys); i++)
		if (keys[i])
			return keys[i];
	return FG_COMPARE(a->order, b->order);
}

void fg_review_print(struct fg_review *review)
{
	FG_SORT(review->findings, compare_findings);
	for (size_t i = 0; i < review->findings.count; i++)
		fg_jsonl_print(review->findings.items[i].json);
}

void fg_review_release(struct fg_review *review)
{
	for (size_t i = 0; i < review->findings.count; i++)
		cJSON_Delete(review->findings.items[i].json);
	free(review->findings.items);
	fg_arena_release(&review->arena);
}
