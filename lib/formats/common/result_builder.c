#include "formats/common/result_builder.h"

#include "base/text.h"
#include "reports/fields.h"
#include "reports/test_id.h"

#include <string.h>
#include <strings.h>

enum { QUOTE_LIMIT = 200, RETRY_LIMIT = 1000 };

enum fg_status fg_status_of(const struct fg_status_word *words, const char *word)
{
	for (; words->word; words++)
		if (!strcasecmp(words->word, word))
			return words->status;
	return FG_ERROR;
}

void fg_result_builder_start(struct fg_result_builder *entry, enum fg_status status,
			     int64_t microseconds)
{
	entry->result = (struct fg_reported_result){ .status = status,
						     .microseconds = microseconds,
						     .try = 1 };
	fg_buf_cut(&entry->message, 0);
	fg_buf_cut(&entry->body, 0);
	fg_buf_cut(&entry->file, 0);
}

void fg_result_builder_set_id(struct fg_result_builder *entry, struct fg_results *report,
			      const char *classname, const char *name)
{
	fg_tidy_source_path(&entry->file);
	fg_test_id(&entry->id, fg_buf_text(&entry->file), classname, name);
	if (!entry->id.length)
		fg_buf_adds(&entry->id, "(unnamed)");
	entry->result.test = fg_results_keep(report, entry->id.data, entry->id.length);
	entry->result.file = fg_results_keep(report, entry->file.data, entry->file.length);
}

void fg_result_builder_emit(struct fg_result_builder *entry, struct fg_results *report)
{
	if (entry->result.status != FG_PASS)
		fg_result_describe(&entry->result, report, &entry->message, &entry->body);
	fg_result_add_failures(&entry->result, report, &entry->more_failures);
	fg_results_add(report, &entry->result);
}

void fg_result_builder_emit_try(struct fg_result_builder *entry, struct fg_results *report,
				enum fg_status status, int64_t microseconds)
{
	entry->result.status = status;
	entry->result.microseconds = microseconds;
	entry->result.message = entry->result.detail = 0;
	fg_result_builder_emit(entry, report);
	entry->result.try++;
	fg_buf_cut(&entry->message, 0);
	fg_buf_cut(&entry->body, 0);
}

void fg_result_builder_emit_retries(struct fg_result_builder *entry, struct fg_results *report,
				    double count)
{
	struct fg_result_builder retry = { .result = entry->result };

	if (count > RETRY_LIMIT)
		fg_results_refuse(report, "over %d retries of one test", RETRY_LIMIT);
	if (count < 1 || report->problem)
		return;
	fg_buf_adds(&retry.message, fg_buf_text(&entry->message));
	fg_buf_adds(&retry.body, fg_buf_text(&entry->body));
	fg_result_builder_emit_try(&retry, report, FG_FAIL, FG_NO_DURATION);
	for (int i = 2; i <= count; i++, retry.result.try++)
		fg_results_add(report, &retry.result);
	entry->result.try = retry.result.try;
	fg_result_builder_release(&retry);
}

void fg_result_builder_add_body(struct fg_result_builder *entry, const char *text)
{
	if (entry->body.length && *text)
		fg_body_add(&entry->body, "\n", 1);
	fg_body_add(&entry->body, text, strlen(text));
}

void fg_result_builder_set_js_error(struct fg_result_builder *entry, const char *stack)
{
	size_t name = strcspn(stack, ": \n");
	const char *message = fg_starts_with(stack + name, ": ") ? stack + name + 2 : stack;
	const char *frames = strstr(message, "\n    at ");

	fg_buf_cut(&entry->message, 0);
	fg_body_add(&entry->message, message,
		    frames ? (size_t)(frames - message) : strlen(message));
}

void fg_result_builder_release(struct fg_result_builder *entry)
{
	fg_buf_release(&entry->message);
	fg_buf_release(&entry->body);
	fg_buf_release(&entry->file);
	fg_buf_release(&entry->id);
	fg_buf_release(&entry->more_failures);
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
