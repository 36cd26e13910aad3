#include "render/report/screened.h"

#include "base/text.h"

static const char *state_of(const cJSON *record)
{
	const char *outcome = fg_json_text(record, "outcome");

	if (fg_json_is(record, "action", "review"))
		return "waiting for a place";
	if (*outcome && !fg_equal(outcome, "dry_run"))
		return outcome;
	return fg_json_is(record, "action", "close") ? "to close" : "to file";
}

void fg_report_screened_flakes(struct fg_buf *out, const fg_record_list *records)
{
	fg_strings states = { 0 };

	for (size_t i = 0; i < records->count; i++)
		if (fg_json_get(records->items[i], "screened") &&
		    !fg_json_is(records->items[i], "action", "none"))
			fg_strings_add(&states, state_of(records->items[i]));
	fg_strings_sort(&states);
	for (size_t start = 0, end = 0; start < states.count; start = end) {
		while (end < states.count && fg_equal(states.items[start], states.items[end]))
			end++;
		fg_buf_addf(out, "%s%zu ", start ? ", " : "Screened flakes: ", end - start);
		fg_buf_add_printable(out, states.items[start]);
	}
	if (states.count)
		fg_buf_adds(out, ".\n");
	fg_strings_release(&states);
}
