#include "formats/common/result_builder.h"

#include "base/text.h"
#include "reports/fields.h"
#include "reports/test_id.h"

#include <string.h>
#include <strings.h>

enum { QUOTE_LIMIT = 200, RETRY_LIMIT = 1000 };

enum fg_status fg_status_of(const struct fg_status_word *words, const char *word)
{
	while (words->word && strcasecmp(words->word, word) != 0)
		words++;
	return words->status;
}

void fg_result_builder_start(struct fg_result_builder *builder, enum fg_status status,
			     int64_t microseconds)
{
	builder->result = (struct fg_reported_result){ .status = status,
						       .microseconds = microseconds,
						       .try = 1 };
	fg_buf_cut(&builder->message, 0);
	fg_buf_cut(&builder->body, 0);
	fg_buf_cut(&builder->file, 0);
}

void fg_result_builder_set_id(struct fg_result_builder *builder, struct fg_results *report,
			      const char *classname, const char *name)
{
	fg_tidy_source_path(&builder->file);
	fg_test_id(&builder->id, fg_buf_text(&builder->file), classname, name);
	if (!builder->id.length)
		fg_buf_adds(&builder->id, "(unnamed)");
	builder->result.test = fg_results_keep(report, builder->id.data, builder->id.length);
	builder->result.file = fg_results_keep(report, builder->file.data, builder->file.length);
}

void fg_result_builder_emit(struct fg_result_builder *builder, struct fg_results *report)
{
	if (builder->result.status != FG_PASS)
		fg_result_describe(&builder->result, report, &builder->message, &builder->body);
	fg_result_add_failures(&builder->result, report, &builder->more_failures);
	fg_results_add(report, &builder->result);
}

void fg_result_builder_emit_try(struct fg_result_builder *builder, struct fg_results *report,
				enum fg_status status, int64_t microseconds)
{
	builder->result.status = status;
	builder->result.microseconds = microseconds;
	builder->result.message = builder->result.detail = 0;
	fg_result_builder_emit(builder, report);
	builder->result.try++;
	fg_buf_cut(&builder->message, 0);
	fg_buf_cut(&builder->body, 0);
}

void fg_result_builder_emit_retries(struct fg_result_builder *builder, struct fg_results *report,
				    double count)
{
	struct fg_result_builder retry = { .result = builder->result };

	if (count > RETRY_LIMIT)
		fg_results_refuse(report, "over %d retries of one test", RETRY_LIMIT);
	if (count < 1 || report->problem)
		return;
	fg_buf_adds(&retry.message, fg_buf_text(&builder->message));
	fg_buf_adds(&retry.body, fg_buf_text(&builder->body));
	fg_result_builder_emit_try(&retry, report, FG_FAIL, FG_NO_DURATION);
	for (int i = 2; i <= count; i++, retry.result.try++)
		fg_results_add(report, &retry.result);
	builder->result.try = retry.result.try;
	fg_result_builder_release(&retry);
}

void fg_result_builder_add_body(struct fg_result_builder *builder, const char *text)
{
	if (builder->body.length && *text)
		fg_body_add(&builder->body, "\n", 1);
	fg_body_add(&builder->body, text, strlen(text));
}

void fg_result_builder_set_js_error(struct fg_result_builder *builder, const char *stack)
{
	size_t name = strcspn(stack, ": \n");
	const char *message = fg_starts_with(stack + name, ": ") ? stack + name + 2 : stack;
	const char *frames = strstr(message, "\n    at ");

	fg_buf_cut(&builder->message, 0);
	fg_body_add(&builder->message, message,
		    frames ? (size_t)(frames - message) : strlen(message));
}

void fg_result_builder_release(struct fg_result_builder *builder)
{
	fg_buf_release(&builder->message);
	fg_buf_release(&builder->body);
	fg_buf_release(&builder->file);
	fg_buf_release(&builder->id);
	fg_buf_release(&builder->more_failures);
}

const char *fg_without_class(const char *name, const char *classname)
{
	size_t length = strlen(classname);

	return length && fg_starts_with(name, classname) && name[length] == '.' ? name + length + 1
										: name;
}

void fg_check_totals(struct fg_results *report, double declared, size_t entries, bool failed)
{
	if (declared > (double)entries)
		fg_results_warn(report,
				"its totals count %.15g tests and it holds %zu; the run may have "
				"been aborted",
				declared, entries);
	for (size_t i = 0; failed && i < report->results.count; i++)
		failed = !fg_result_failed(&report->results.items[i]);
	if (failed)
		fg_results_warn(report, "its totals count a failure or an error that no test has; "
					"the run may have been aborted");
}

void fg_warn_outside_tests(struct fg_results *report, const char *what)
{
	what += strspn(what, " \t\r\n");
	fg_results_warn(report, "an error outside any test (%.*s); some tests may not have run",
			(int)fg_utf8_clip(what, strcspn(what, "\r\n"), QUOTE_LIMIT), what);
}

void fg_warn_did_not_run(struct fg_results *report, const char *id)
{
	fg_results_warn(report, "%.*s did not run, though nothing marks it to be skipped",
			(int)fg_utf8_clip(id, strlen(id), QUOTE_LIMIT), id);
}
