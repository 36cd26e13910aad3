/* RSpec's json formatter, with the ids of rspec_junit_formatter; see flakeguard-reports(5). */
#include "formats/common/format.h"
#include "formats/common/json_report.h"
#include "formats/common/result_builder.h"
#include "formats/junit_title.h"
#include "reports/fields.h"

#include <string.h>

struct rspec {
	struct fg_results *report;
	struct fg_result_builder builder;
	struct fg_buf classname, name;
	size_t examples;
};

/* "spec.cart_spec" for ./spec/cart_spec.rb. */
static const char *classname_of(struct fg_buf *out, const char *file)
{
	const char *start = file + strspn(file, "./"), *extension = strrchr(start, '.');

	fg_buf_cut(out, 0);
	fg_buf_add(out, start,
		   extension && !strchr(extension, '/') ? (size_t)(extension - start)
							: strlen(start));
	for (size_t i = 0; i < out->length; i++)
		if (out->data[i] == '/')
			out->data[i] = '.';
	return fg_buf_text(out);
}

static void add_exception(struct fg_result_builder *builder, const cJSON *exception)
{
	const cJSON *frames = fg_json_get(exception, "backtrace"), *frame;
	const char *message = fg_json_text(exception, "message");

	fg_body_add(&builder->message, message, strlen(message));
	/* A message that went through an attribute has spaces for its line ends. */
	fg_junit_title(&builder->message, FG_RSPEC_XML);
	if (exception)
		fg_buf_addf(&builder->body, "%.200s:", fg_json_text(exception, "class"));
	fg_result_builder_add_body(builder, message);
	cJSON_ArrayForEach (frame, frames)
		fg_result_builder_add_body(builder, fg_json_string(frame));
}

static void on_example(void *reader, const char *list, const cJSON *example)
{
	static const struct fg_status_word statuses[] = { { "passed", FG_PASS },
							  { "failed", FG_FAIL },
							  { "pending", FG_SKIP },
							  { NULL, FG_ERROR } };
	struct rspec *rspec = reader;
	struct fg_result_builder *builder = &rspec->builder;
	/* A shared example's file_path is where it was written, and its id names where it ran. */
	const char *id = fg_json_text(example, "id"), *position = strrchr(id, '[');

	(void)list;
	fg_result_builder_start(builder, fg_status_of(statuses, fg_json_text(example, "status")),
				fg_json_duration(example, "run_time", 1e6));
	if (position)
		fg_buf_add(&builder->file, id, (size_t)(position - id));
	else
		fg_buf_adds(&builder->file, fg_json_text(example, "file_path"));
	fg_buf_set(&rspec->name, fg_json_text(example, "full_description"));
	fg_result_builder_set_id(builder, rspec->report,
				 classname_of(&rspec->classname, fg_buf_text(&builder->file)),
				 fg_junit_title(&rspec->name, FG_RSPEC_XML));
	if (builder->result.status != FG_SKIP)
		add_exception(builder, fg_json_get(example, "exception"));
	fg_result_builder_emit(builder, rspec->report);
	rspec->examples++;
}

static void on_end(void *reader, const cJSON *summary)
{
	struct rspec *rspec = reader;

	if (fg_json_real(summary, "summary.errors_outside_of_examples_count") > 0)
		fg_warn_outside_tests(rspec->report, fg_json_text(summary, "summary_line"));
	if (!fg_json_get(summary, "summary"))
		fg_results_warn(rspec->report, "it has no summary; did its run finish?");
	fg_check_totals(rspec->report, fg_json_real(summary, "summary.example_count"),
			rspec->examples, fg_json_real(summary, "summary.failure_count") > 0);
	rspec->examples = 0;
}

static bool has_keys(const fg_strings *keys)
{
	return fg_strings_have(keys, "summary.example_count") ||
	       fg_strings_have(keys, "examples.full_description");
}

static const struct fg_json_report_format format = {
	.has_keys = has_keys,
	.lists = { "examples" },
	.summary = { "summary", "summary_line" },
	.item = on_example,
	.end = on_end,
};

static void read_rspec(struct fg_stream *in, struct fg_results *report)
{
	struct rspec rspec = { .report = report };

	fg_json_report_read(in, &format, &rspec, report);
	fg_result_builder_release(&rspec.builder);
	fg_buf_release(&rspec.classname);
	fg_buf_release(&rspec.name);
}

static bool is_rspec(const struct fg_stream *in)
{
	return fg_json_report_in_view(in, &format);
}

const struct fg_report_format fg_rspec_format = {
	.name = "rspec",
	.recognises = is_rspec,
	.read = read_rspec,
};
