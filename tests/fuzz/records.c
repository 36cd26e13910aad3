/* Records, a ledger and tickets, with form feeds between them, through the stages; and markers. */
#include "fuzz.h"

#include "classify/classify.h"
#include "gate/gate.h"
#include "render/report/formats.h"
#include "render/ticket/ticket.h"
#include "tickets/marker.h"

enum { RECORDS, LEDGER, TICKETS, DECIDED };

static void classify(const char *path)
{
	const char *paths[] = { path, NULL };
	struct fg_arena arena = { 0 };
	struct fg_jsonl in;

	fg_jsonl_open(&in, paths);
	for (cJSON *record; (record = fg_jsonl_next(&in)); cJSON_Delete(record)) {
		if (fg_json_is(record, "kind", "test"))
			fg_classify_json(record, &fg_classify_defaults, &arena);
		fg_arena_release(&arena);
		fg_jsonl_print(record);
	}
}

static void word_ticket(const cJSON *json, const char *type)
{
	struct fg_annotated_record record;
	const struct fg_ticket_content content = { .type = fg_ticket_type_named(type),
						   .records = &record,
						   .count = 1,
						   .total = 1,
						   .base = "main",
						   .reproduce = "" };
	struct fg_buf text = { 0 };
	struct fg_arena arena = { 0 };
	struct fg_marker marker;

	fg_annotated_record_read(&record, json, &arena);
	fg_ticket_title(&text, &content);
	CHECK(text.length <= 256);
	fg_ticket_evidence(&text, &content);
	fg_ticket_advice(&text, &content);
	CHECK(!fg_marker_read(&marker, fg_buf_text(&text), &arena));
	fg_arena_release(&arena);
	fg_buf_release(&text);
}

static void decide(const struct fg_buf *input)
{
	struct fg_gate gate = { .settings = fg_gate_defaults };
	struct fg_record_set records = { 0 };

	/* Low limits let a small input reach the later rules, and the caps. */
	gate.settings.min_runs = gate.settings.release_runs = 5;
	gate.settings.min_confidence = 0.5;
	gate.settings.release_chance = 0.1;
	gate.settings.max_actions = 2;
	gate.settings.max_open = 3;
	fuzz_capture(DECIDED);
	classify(fuzz_part_file(input, RECORDS));
	fg_record_set_read(&records, (const char *[]){ fuzz_captured(DECIDED), NULL },
			   FG_AFTER_CLASSIFY);
	fg_quarantine_parse(&gate.list, "list",
			    "listed\tcell=linux*\trate=0.5\tsince=2026-06-01\n");
	fg_ticket_index_read(&gate.index, fuzz_part_file(input, LEDGER),
			     fuzz_part_file(input, TICKETS), &gate.list);
	fg_ticket_index_discount_dormant(&gate.index, &records);
	fg_gate_decide(&gate, &records);
	fuzz_capture(RECORDS);
	fg_record_set_print(&records);
	const char *decided[] = { fuzz_captured(RECORDS), NULL };

	if (records.list.count)
		word_ticket(records.list.items[records.list.count - 1]->json,
			    fg_ticket_type_names[input->length % FG_TICKET_REVIEW]);
	fg_record_set_release(&records);
	fg_gate_release(&gate);

	struct fg_report report;
	struct fg_buf text = { 0 };

	fg_report_read(&report, decided, NULL);
	fg_report_text(&text, &report, input->length % 2 ? FG_REPORT_ALL : FG_REPORT_DEFAULT);
	fg_report_markdown(&text, &report, FG_REPORT_ALL);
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
