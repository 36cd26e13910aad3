/* Records, a ledger and tickets, with form feeds between them, through the stages; and markers. */
#include "fuzz.h"

#include "classify/classify.h"
#include "gate/gate.h"
#include "render/report/formats.h"
#include "render/ticket/ticket.h"
#include "tickets/marker.h"

enum { RECORDS, LEDGER, TICKETS, DECIDED };

static const struct fg_gate usual_gate = {
	.settings = { .stale_days = 7,
		      .unclear_days = 14,
		      .min_runs = 5,
		      .min_confidence = 0.5,
		      .min_failures = 2,
		      .max_streak = 4,
		      .streak_chance = 0.01,
		      .max_actions = 2,
		      .max_open = 3,
		      .release_runs = 5,
		      .release_chance = 0.1,
		      .assumed_rate = 0.02,
		      .close_runs = 5,
		      .silent_days = 30 },
};

static void read_and_classify(const char *path, fg_record_list *records)
{
	struct fg_arena arena = { 0 };
	const char *paths[] = { path, NULL };
	struct fg_jsonl in;

	fg_jsonl_open(&in, paths);
	for (cJSON *record; (record = fg_jsonl_next(&in));) {
		FG_PUSH(*records, record);
		if (fg_json_is(record, "kind", "test"))
			fg_classify_json(record, &fg_classify_defaults, &arena);
		fg_arena_release(&arena);
		fg_jsonl_print(record);
	}
}

static void word_ticket(const cJSON *record, const char *type)
{
	const struct fg_ticket_content brief = { .type = type,
						 .records = &record,
						 .count = 1,
						 .total = 1,
						 .base = "main",
						 .reproduce = "" };
	struct fg_buf text = { 0 };
	struct fg_arena arena = { 0 };
	struct fg_marker marker;

	fg_ticket_title(&text, &brief);
	CHECK(text.length <= 256);
	fg_ticket_evidence(&text, &brief);
	fg_ticket_advice(&text, &brief);
	CHECK(!fg_marker_read(&marker, fg_buf_text(&text), &arena));
	fg_buf_release(&text);
}

static void decide(const struct fg_buf *input)
{
	struct fg_gate gate = usual_gate;
	fg_record_list records = { 0 };

	fuzz_capture(DECIDED);
	read_and_classify(fuzz_part_file(input, RECORDS), &records);
	fg_record_list_release(&records);
	fg_read_decidable((const char *[]){ fuzz_captured(DECIDED), NULL }, "verdict",
			  "fg-classify", &records);
	fg_quarantine_parse(&gate.list, "list",
			    "listed\tcell=linux*\trate=0.5\tsince=2026-06-01\n");
	fg_ticket_index_read(&gate.index, fuzz_part_file(input, LEDGER),
			     fuzz_part_file(input, TICKETS), &gate.list);
	fg_ticket_index_discount_dormant(&gate.index, &records);
	fg_gate_decide(&gate, &records);
	fuzz_capture(RECORDS);
	for (size_t i = 0; i < records.count; i++)
		fg_jsonl_print(records.items[i]);
	const char *decided[] = { fuzz_captured(RECORDS), NULL };

	if (records.count)
		word_ticket(records.items[records.count - 1],
			    fg_ticket_type_names[input->length % FG_TICKET_REVIEW]);
	fg_record_list_release(&records);
	fg_gate_release(&gate);

	struct fg_report report;
	struct fg_buf text = { 0 };

	fg_report_read(&report, decided);
	fg_render_text(&text, &report, input->length % 2 ? FG_EVERYTHING : FG_ONE_SCREEN);
	fg_render_markdown(&text, &report, FG_EVERYTHING);
	fg_buf_release(&text);
	fg_report_release(&report);
}

static void rewrite_marker(const struct fg_buf *input)
{
	struct fg_marker marker, again;
	struct fg_arena arena = { 0 };
	struct fg_buf body = { 0 };

	if (fg_marker_read(&marker, input->data, &arena) != FG_MARKER_VERSION)
		return;
	fuzz_expect_acceptance();
	fg_marker_write(&body, input->data, &marker, input->length % 2 ? "news" : NULL);
	CHECK(fg_marker_read(&again, body.data, &arena) == FG_MARKER_VERSION);
	CHECK(again.type == marker.type && again.tests.count == marker.tests.count);
	fg_arena_release(&arena);
	fg_buf_release(&body);
}

void fuzz_one(const struct fg_buf *input)
{
	fuzz_attempt(decide, input);
	fuzz_attempt(rewrite_marker, input);
}
