#include "render/report/finding_list.h"

#include "render/record/finding_text.h"

enum { MAX_LISTED = 20 };

void fg_report_finding_list(struct fg_buf *out, const fg_record_list *records)
{
	struct fg_arena arena = { 0 };
	long count = 0;

	fg_buf_adds(out, "There is no history yet, but experiments have made these tests fail:\n");
	for (size_t i = 0; i < records->count; i++) {
		struct fg_finding finding;

		if (fg_schema_read(&fg_finding_schema, records->items[i], &finding, &arena) ||
		    ++count > MAX_LISTED)
			continue;
		struct fg_finding_text text = fg_finding_text_make(&finding);

		fg_buf_addf(out, "%2ld. ", count);
		fg_buf_add_printable(out, finding.test);
		fg_buf_adds(out, "\n    Finding: ");
		fg_buf_add_printable(out, text.cause);
		fg_buf_addc(out, '\n');
		fg_finding_text_release(&text);
	}
	if (count > MAX_LISTED)
		fg_buf_addf(out, "And %ld more.\n", count - MAX_LISTED);
	fg_buf_adds(
		out,
		"\nfg-explain TEST tells more. For rates and verdicts, sweep your CI's reports.\n");
	fg_arena_release(&arena);
}
