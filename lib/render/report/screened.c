#include "render/report/screened.h"

#include "base/text.h"
#include "records/annotated.h"
#include "tickets/outcome.h"

static const char *state_of(const struct fg_annotated_record *record)
{
	if (record->test.decision.action == FG_ACTION_REVIEW)
		return "waiting for a place";
	if (*record->outcome && fg_outcome_named(record->outcome) != FG_OUTCOME_DRY_RUN)
		return record->outcome;
	return record->test.decision.action == FG_ACTION_CLOSE ? "to close" : "to file";
}

void fg_report_screened_flakes(struct fg_buf *out, const fg_record_list *records)
{
	fg_strings states = { 0 };

	for (size_t i = 0; i < records->count; i++) {
		struct fg_arena arena = { 0 };
		struct fg_annotated_record record;

		fg_annotated_record_read(&record, records->items[i], &arena);
		if (record.has_screened && record.test.decision.action != FG_ACTION_NONE)
			fg_strings_add(&states, state_of(&record));
		fg_arena_release(&arena);
	}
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
