#include "formats/entry.h"

#include "base/text.h"
#include "reports/fields.h"
#include "reports/identity.h"

#include <string.h>
#include <strings.h>

enum { QUOTE_LIMIT = 200 };

enum fg_status fg_status_of(const struct fg_status_word *words, const char *word)
{
	for (; words->word; words++)
		if (!strcasecmp(words->word, word))
			return words->status;
	return FG_ERROR;
}

void fg_gathered_start(struct fg_gathered *entry, enum fg_status status, int64_t microseconds)
{
	entry->result =
		(struct fg_reported){ .status = status, .microseconds = microseconds, .try = 1 };
	fg_buf_cut(&entry->message, 0);
	fg_buf_cut(&entry->body, 0);
	fg_buf_cut(&entry->file, 0);
}

void fg_gathered_identify(struct fg_gathered *entry, struct fg_results *report,
			  const char *classname, const char *name)
{
	fg_tidy_source_path(&entry->file);
	fg_test_id(&entry->id, fg_buf_text(&entry->file), classname, name);
	if (!entry->id.length)
		fg_buf_adds(&entry->id, "(unnamed)");
	entry->result.test = fg_results_keep(report, entry->id.data, entry->id.length);
	entry->result.file = fg_results_keep(report, entry->file.data, entry->file.length);
}

void fg_gathered_add(struct fg_gathered *entry, struct fg_results *report)
{
	if (entry->result.status != FG_PASS)
		fg_result_describe(&entry->result, report, &entry->message, &entry->body);
	fg_results_add(report, &entry->result);
}

void fg_gathered_release(struct fg_gathered *entry)
{
	fg_buf_release(&entry->message);
	fg_buf_release(&entry->body);
	fg_buf_release(&entry->file);
	fg_buf_release(&entry->id);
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
