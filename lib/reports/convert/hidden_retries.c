#include "reports/convert/hidden_retries.h"

#include "base/text.h"

#include <string.h>

/* Returns how many results have the id, and the place of the last. */
static size_t find_last(const struct fg_results *report, const char *test, size_t *last)
{
	size_t count = 0;

	for (size_t i = 0; i < report->results.count; i++)
		if (fg_equal(fg_results_text(report, report->results.items[i].test), test)) {
			*last = i;
			count++;
		}
	return count;
}

static fg_text_offset copy_text(struct fg_results *into, const struct fg_results *from,
				fg_text_offset at)
{
	const char *text = fg_results_text(from, at);

	return fg_results_keep(into, text, strlen(text));
}

/* Allure never empties its folder, so a try from before the other report is another run's. */
static bool is_of_same_run(const struct fg_results *into, struct fg_result_start start)
{
	return into->time == FG_NO_TIME || start.milliseconds / 1000 >= (double)into->time - 1;
}

void fg_copy_hidden_retries(struct fg_results *into, const char *partner,
			    const struct fg_results *from, const char *test)
{
	size_t at = 0, last = 0;

	if (find_last(into, partner, &at) != 1 || !find_last(from, test, &last))
		return;
	for (size_t i = 0; i < last; i++) {
		struct fg_reported_result try = from->results.items[i];

		if (!fg_result_failed(&try) || !fg_equal(fg_results_text(from, try.test), test) ||
		    from->starts.items[i].history != from->starts.items[last].history ||
		    !is_of_same_run(into, from->starts.items[i]))
			continue;
		try.test = into->results.items[at].test;
		try.file = into->results.items[at].file;
		try.try = into->results.items[at].try++;
		try.message = copy_text(into, from, try.message);
		try.detail = copy_text(into, from, try.detail);
		FG_PUSH(into->results, try);
		memmove(into->results.items + at + 1, into->results.items + at,
			(into->results.count - at - 1) * sizeof(try));
		into->results.items[at++] = try;
	}
}
