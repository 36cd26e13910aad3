/* Cucumber's JSON, as cucumber-js, Cucumber-JVM, Ruby and behave write it. */
#include "base/map.h"
#include "formats/common/format.h"
#include "formats/common/json_report.h"
#include "formats/common/result_builder.h"
#include "reports/fields.h"
#include "reports/test_id.h"

#include <stdlib.h>
#include <string.h>

/* A feature's name may come after its scenarios, so they wait here for their ids. */
struct scenario {
	struct fg_reported_result result;
	uint32_t name; /* in `names` */
	long line;
	size_t place;
	long example; /* from 1 among the scenarios of that name, or 0 if it is alone */
};

struct cucumber {
	struct fg_results *report;
	struct fg_result_builder builder; /* gathers the steps of a background and its scenario */
	bool has_background, ran_step, skipped_step;
	struct fg_map names;
	FG_ARRAY(struct scenario) scenarios;
	struct fg_buf text;
};

/* Undefined, pending and ambiguous steps are errors: by default they fail the run. */
static const struct fg_status_word statuses[] = {
	{ "passed", FG_PASS },	 { "failed", FG_FAIL },	      { "skipped", FG_SKIP },
	{ "untested", FG_SKIP }, { "pending_warn", FG_SKIP }, { "", FG_SKIP },
	{ NULL, FG_ERROR },
};

static void add_failure(struct cucumber *cucumber, const cJSON *step, enum fg_status status)
{
	struct fg_result_builder *builder = &cucumber->builder;
	const cJSON *error = fg_json_get(step, "result.error_message"), *line;
	const char *name = fg_json_text(step, "name");
	struct fg_buf message = { 0 }, body = { 0 };

	fg_buf_adds(&body, fg_json_string(error));
	cJSON_ArrayForEach (line, error)
		fg_buf_addf(&body, "%s\n", fg_json_string(line));
	if (body.length)
		fg_buf_add(&message, body.data, strcspn(body.data, "\n"));
	else
		fg_buf_addf(&message, "%s %s%s", fg_json_text(step, "result.status"),
			    *name ? "step: " : "hook", name);
	if (!fg_result_failed(&builder->result)) {
		builder->result.status = status;
		fg_body_add(&builder->message, fg_buf_text(&message), message.length);
		fg_body_add(&builder->body, fg_buf_text(&body), body.length);
	} else if (body.length) {
		fg_add_another_failure(&builder->more_failures, &message, &body);
	}
	fg_buf_release(&message);
	fg_buf_release(&body);
}

static void add_result_of(struct cucumber *cucumber, const cJSON *step, bool is_hook,
			  bool in_seconds)
{
	enum fg_status status = fg_status_of(statuses, fg_json_text(step, "result.status"));
	int64_t duration = fg_json_duration(step, "result.duration", in_seconds ? 1e6 : 1e-3);
	int64_t *total = &cucumber->builder.result.microseconds;

	if (duration != FG_NO_DURATION && *total < INT64_MAX / 2)
		*total = FG_MAX(*total, 0) + duration;
	if (status == FG_FAIL || status == FG_ERROR)
		add_failure(cucumber, step, status);
	cucumber->ran_step |= !is_hook && status == FG_PASS;
	cucumber->skipped_step |= !is_hook && status == FG_SKIP;
}

static void add_hooks(struct cucumber *cucumber, const cJSON *owner, const char *key)
{
	const cJSON *hooks = fg_json_get(owner, key), *hook;

	cJSON_ArrayForEach (hook, hooks)
		add_result_of(cucumber, hook, true, false);
}

/* cucumber-js lists hooks as hidden steps. Only behave has a `location`, and it counts seconds. */
static void add_steps(struct cucumber *cucumber, const cJSON *element)
{
	const cJSON *steps = fg_json_get(element, "steps"), *step;

	add_hooks(cucumber, element, "before");
	cJSON_ArrayForEach (step, steps) {
		add_hooks(cucumber, step, "before");
		add_result_of(cucumber, step, fg_json_flag(step, "hidden"),
			      fg_json_get(element, "location"));
		add_hooks(cucumber, step, "after");
	}
	add_hooks(cucumber, element, "after");
}

/*
 * On the JVM and in Ruby an example's id ends in ";EXAMPLES;ROW", where the heading is row 1. That
 * stays the same when only some examples are run.
 */
static uint32_t name_of(struct cucumber *cucumber, const cJSON *element)
{
	const char *id = fg_json_text(element, "id"), *row = strrchr(id, ';'), *examples = row;
	char *end = NULL;
	long number = row ? strtol(row + 1, &end, 10) : 0;

	fg_buf_set(&cucumber->text, fg_json_text(element, "name"));
	while (fg_ends_with(cucumber->text.data, " "))
		fg_buf_cut(&cucumber->text, cucumber->text.length - 1);
	while (examples && examples > id && examples[-1] != ';')
		examples--;
	if (number > 1 && !*end && examples > id && strchr(id, ';') < examples - 1)
		fg_buf_addf(&cucumber->text, " [%.*s%s%ld]", (int)(row - examples), examples,
			    row > examples ? " " : "", number - 1);
	return fg_map_adds(&cucumber->names, cucumber->text.data);
}

static void end_scenario(struct cucumber *cucumber, const cJSON *element)
{
	struct fg_result_builder *builder = &cucumber->builder;
	const char *own_status = fg_json_text(element, "status");
	const char *location = strrchr(fg_json_text(element, "location"), ':');
	enum fg_status own = fg_status_of(statuses, own_status);

	/* behave shows a failed hook only in the scenario's own status. */
	if (!fg_result_failed(&builder->result) && (own == FG_FAIL || own == FG_ERROR)) {
		builder->result.status = own;
		fg_buf_addf(&builder->message, "%.100s outside the steps", own_status);
	}
	if (!fg_result_failed(&builder->result) && (cucumber->skipped_step || !cucumber->ran_step))
		builder->result.status = FG_SKIP;
	fg_result_describe(&builder->result, cucumber->report, &builder->message, &builder->body);
	fg_result_add_failures(&builder->result, cucumber->report, &builder->more_failures);
	FG_PUSH(cucumber->scenarios,
		(struct scenario){ .result = builder->result,
				   .name = name_of(cucumber, element),
				   .line = location ? strtol(location + 1, NULL, 10)
						    : fg_json_count(element, "line"),
				   .place = cucumber->scenarios.count });
	fg_results_check_names(cucumber->report, cucumber->scenarios.count);
}

/* A background comes before each scenario that it serves, but behave repeats its steps there. */
static void on_element(void *reader, const char *list, const cJSON *element)
{
	struct cucumber *cucumber = reader;
	bool background = fg_json_is(element, "type", "background");

	(void)list;
	if (fg_json_is(element, "type", "scenario_outline") ||
	    (background && fg_json_get(element, "location")))
		return;
	if (!cucumber->has_background) {
		fg_result_builder_start(&cucumber->builder, FG_PASS, FG_NO_DURATION);
		cucumber->ran_step = cucumber->skipped_step = false;
	}
	cucumber->has_background = background;
	fg_results_saw_time(cucumber->report, fg_json_text(element, "start_timestamp"));
	add_steps(cucumber, element);
	if (!background)
		end_scenario(cucumber, element);
}

static int by_place(const void *a, const void *b)
{
	return FG_COMPARE(((const struct scenario *)a)->place, ((const struct scenario *)b)->place);
}

static int by_name_and_line(const void *left, const void *right)
{
	const struct scenario *a = left, *b = right;

	if (a->name != b->name)
		return FG_COMPARE(a->name, b->name);
	return a->line != b->line ? FG_COMPARE(a->line, b->line) : by_place(a, b);
}

/* Scenarios of one name are told apart by their order in the file. One line twice is a retry. */
static void number_scenarios(struct cucumber *cucumber)
{
	FG_SORT(cucumber->scenarios, by_name_and_line);
	struct scenario *all = cucumber->scenarios.items;

	for (size_t first = 0, end; first < cucumber->scenarios.count; first = end) {
		long example = all[first].example = 1;

		for (end = first + 1;
		     end < cucumber->scenarios.count && all[end].name == all[first].name; end++) {
			if (!all[end].line || all[end].line != all[end - 1].line)
				example++;
			else if (fg_result_failed(&all[end - 1].result))
				all[end].result.try = all[end - 1].result.try + 1;
			all[end].example = example;
		}
		for (size_t i = first; example == 1 && i < end; i++)
			all[i].example = 0;
	}
	FG_SORT(cucumber->scenarios, by_place);
}

static fg_text_offset keep_file(struct cucumber *cucumber, const cJSON *feature)
{
	const char *uri = fg_json_text(feature, fg_json_get(feature, "uri") ? "uri" : "location");

	if (FG_STARTS_WITH_ANY(uri, "classpath:", "file:") && !fg_starts_with(uri, "file://"))
		uri = strchr(uri, ':') + 1;
	fg_buf_set(&cucumber->text, uri);
	fg_tidy_source_path(&cucumber->text);
	return fg_results_keep(cucumber->report, cucumber->text.data, cucumber->text.length);
}

static void on_feature(void *reader, const cJSON *feature)
{
	struct cucumber *cucumber = reader;
	struct fg_result_builder *builder = &cucumber->builder;
	fg_text_offset file = keep_file(cucumber, feature);
	enum fg_status own = fg_status_of(statuses, fg_json_text(feature, "status"));
	bool unexplained = own == FG_FAIL || own == FG_ERROR ||
			   (cucumber->has_background && fg_result_failed(&builder->result));

	number_scenarios(cucumber);
	for (size_t i = 0; i < cucumber->scenarios.count; i++) {
		const struct scenario *scenario = &cucumber->scenarios.items[i];

		fg_buf_set(&cucumber->text, fg_map_key(&cucumber->names, scenario->name));
		if (scenario->example)
			fg_buf_addf(&cucumber->text, " [%ld]", scenario->example);
		builder->result = scenario->result;
		fg_result_builder_set_id(builder, cucumber->report, fg_json_text(feature, "name"),
					 cucumber->text.data);
		builder->result.file = file;
		fg_results_add(cucumber->report, &builder->result);
		unexplained &= !fg_result_failed(&builder->result);
	}
	if (unexplained)
		fg_warn_outside_tests(cucumber->report, fg_json_text(feature, "name"));
	cucumber->scenarios.count = 0;
	cucumber->has_background = false;
	fg_map_release(&cucumber->names);
}

/* The JVM writes the scenarios first, and one screenshot may hide every key after it. */
static bool has_keys(const fg_strings *keys)
{
	if (fg_strings_have(keys, "keyword"))
		return fg_strings_have(keys, "name") &&
		       (fg_strings_have(keys, "elements") || fg_strings_have(keys, "uri") ||
			(fg_strings_have(keys, "location") && fg_strings_have(keys, "status")));
	return fg_strings_have(keys, "elements.steps") ||
	       fg_strings_have(keys, "elements.start_timestamp") ||
	       (fg_strings_have(keys, "line") && fg_strings_have(keys, "elements.before"));
}

static const struct fg_json_report_format format = {
	.has_keys = has_keys,
	.in_array = true,
	.lists = { "elements" },
	.summary = { "name", "uri", "location", "status" },
	.item = on_element,
	.end = on_feature,
};

static void read_cucumber(struct fg_stream *in, struct fg_results *report)
{
	struct cucumber cucumber = { .report = report };

	fg_json_report_read(in, &format, &cucumber, report);
	fg_result_builder_release(&cucumber.builder);
	fg_map_release(&cucumber.names);
	free(cucumber.scenarios.items);
	fg_buf_release(&cucumber.text);
}

static bool is_cucumber(const struct fg_stream *in)
{
	return fg_json_report_in_view(in, &format);
}

const struct fg_report_format fg_cucumber_format = {
	.name = "cucumber",
	.recognises = is_cucumber,
	.read = read_cucumber,
	.own_parameters = true,
};
