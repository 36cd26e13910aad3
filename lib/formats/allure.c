/*
 * One of Allure's result files, which holds one try of one test. reports/convert/allure_folder.h
 * joins those of a folder.
 */
#include "base/map.h"
#include "formats/common/format.h"
#include "formats/common/json_report.h"
#include "formats/common/result_builder.h"
#include "reports/fields.h"
#include "reports/retries.h"
#include "reports/test_id.h"

#include <string.h>

struct allure {
	struct fg_results *report;
	struct fg_result_builder builder;
	struct fg_buf group, name;
};

static const char *label(const cJSON *result, const char *name)
{
	const cJSON *labels = fg_json_get(result, "labels"), *each;

	cJSON_ArrayForEach (each, labels)
		if (fg_json_is(each, "name", name))
			return fg_json_text(each, "value");
	return "";
}

/* Excluded parameters vary from try to try, and masked and hidden ones may be secrets. */
static void add_parameters(struct fg_buf *name, const cJSON *result)
{
	const cJSON *parameters = fg_json_get(result, "parameters"), *parameter;
	size_t length = name->length;

	cJSON_ArrayForEach (parameter, parameters)
		if (!fg_json_flag(parameter, "excluded") &&
		    !FG_EQUALS_ANY(fg_json_text(parameter, "mode"), "masked", "hidden")) {
			const cJSON *value = fg_json_get(parameter, "value");

			fg_buf_addf(name, "%s%s=", name->length > length ? ", " : "[",
				    fg_json_text(parameter, "name"));
			if (value && !cJSON_IsString(value))
				fg_buf_add_json(name, value);
			else
				fg_buf_adds(name, fg_json_string(value));
		}
	if (name->length > length)
		fg_buf_addc(name, ']');
}

/* Takes ":LINE" or ":LINE:COLUMN" off the end, and says whether there was one. */
static bool cut_position(struct fg_buf *place)
{
	size_t length = place->length;

	if (!strchr(place->data, ':') || strchr(place->data, ' '))
		return false;
	fg_tidy_source_path(place);
	fg_tidy_source_path(place);
	return place->length < length;
}

/*
 * The full name is "module.Class#test" from pytest and most JavaScript runners, "pkg.Class.method"
 * on the JVM, and a file and a line from Playwright and Cucumber-JVM. The name is for display.
 */
static void split_full_name(struct allure *allure, const cJSON *result)
{
	const char *full = fg_json_text(result, "fullName"), *name = fg_json_text(result, "name");
	const char *mark = strchr(full, '#');

	fg_buf_set(&allure->group, full);
	if (!*full || cut_position(&allure->group)) {
		const char *suite = label(result, *full ? "subSuite" : "suite");

		fg_buf_addf(&allure->group, "%s%s", *full && *suite ? "::" : "", suite);
		fg_buf_set(&allure->name, name);
		return;
	}
	if (!mark && strcspn(full, " ") >= strcspn(full, "(["))
		for (const char *at = full; *at && !strchr("([", *at); at++)
			mark = *at == '.' ? at : mark;
	fg_buf_cut(&allure->group, mark ? (size_t)(mark - full) : 0);
	fg_buf_set(&allure->name, mark ? mark + 1 : full);
}

static void name_test(struct allure *allure, const cJSON *result)
{
	const char *name = fg_json_text(result, "name");

	split_full_name(allure, result);
	/* pytest's own id for the parameters is stable, and their values may hold an address. */
	if (fg_starts_with(name, allure->name.data) && name[allure->name.length] == '[')
		fg_buf_set(&allure->name, name);
	else
		add_parameters(&allure->name, result);
	fg_result_builder_set_id(&allure->builder, allure->report, allure->group.data,
				 allure->name.data);
}

static void on_result(void *reader, const cJSON *result)
{
	static const struct fg_status_word statuses[] = { { "passed", FG_PASS },
							  { "failed", FG_FAIL },
							  { "skipped", FG_SKIP },
							  { NULL, FG_ERROR } };
	struct allure *allure = reader;
	struct fg_result_builder *builder = &allure->builder;
	const char *message = fg_json_text(result, "statusDetails.message");
	const char *history = fg_json_text(result, "historyId");
	double start = fg_json_real(result, "start"), stop = fg_json_real(result, "stop");
	bool timed = start > 0 && stop >= start && stop < 1e14;

	fg_result_builder_start(builder, fg_status_of(statuses, fg_json_text(result, "status")),
				timed ? (int64_t)((stop - start) * 1000) : FG_NO_DURATION);
	name_test(allure, result);
	fg_body_add(&builder->message, message, strlen(message));
	fg_result_builder_add_body(builder, fg_json_text(result, "statusDetails.trace"));
	fg_result_builder_emit(builder, allure->report);
	fg_saw_milliseconds(allure->report, start);
	FG_PUSH(allure->report->starts,
		(struct fg_result_start){ start, fg_stable_hash(0, history, strlen(history)) });
}

/*
 * Python writes the ids last, after a trace or steps of any length. The pages that Allure generates
 * repeat each result under a "uid" or an "id".
 */
static bool has_keys(const fg_strings *keys)
{
	if (fg_strings_have(keys, "uid") || fg_strings_have(keys, "id"))
		return false;
	if (fg_strings_have(keys, "historyId"))
		return fg_strings_have(keys, "uuid") || fg_strings_have(keys, "status");
	return fg_strings_have(keys, "status") && fg_strings_have(keys, "name") &&
	       (fg_strings_have(keys, "statusDetails.message") ||
		fg_strings_have(keys, "statusDetails.trace") ||
		(fg_strings_have(keys, "uuid") && fg_strings_have(keys, "start")) ||
		(fg_strings_have(keys, "steps.start") && fg_strings_have(keys, "steps.stop")));
}

static const struct fg_json_report_format format = {
	.has_keys = has_keys,
	.summary = { "name", "fullName", "historyId", "status", "statusDetails", "start", "stop",
		     "labels", "parameters" },
	.end = on_result,
};

static void read_allure(struct fg_stream *in, struct fg_results *report)
{
	struct allure allure = { .report = report };

	fg_json_report_read(in, &format, &allure, report);
	if (!report->problem)
		fg_retries_by_start(report);
	fg_result_builder_release(&allure.builder);
	fg_buf_release(&allure.group);
	fg_buf_release(&allure.name);
}

static bool is_allure(const struct fg_stream *in)
{
	return in->next[strspn(in->next, " \t\r\n")] == '{' && fg_json_report_in_view(in, &format);
}

const struct fg_report_format fg_allure_format = {
	.name = "allure",
	.recognises = is_allure,
	.read = read_allure,
	.own_parameters = true,
};
