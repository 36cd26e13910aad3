#include "unit.h"

#include "render/ticket/ticket.h"

#include <string.h>

static const char held_test[] =
	"{\"test\": \"t\", \"action\": \"review\", \"reason\": \"model-hold\", \"wanted\": \"issue\","
	" \"model\": {\"provider\": \"openai\", \"model\": \"m\", \"held_until\": \"2026-06-04\","
	"  \"opinion\": {\"verdict\": \"flaky\", \"explanation\": \"Ask @boss.\"},"
	"  \"cause\": {\"dropped\": \"number\", \"why\": \"it wrote 97\"},"
	"  \"prose\": {\"summary\": \"@boss\\n### Fixes <img>\", \"next_step\": \"Look.\"}}}";

static void write_part(struct fg_buf *out, enum fg_ticket_type type,
		       void (*part)(struct fg_buf *, const struct fg_ticket_content *))
{
	cJSON *record = cJSON_Parse(held_test);
	struct fg_arena arena = { 0 };
	struct fg_annotated_record parsed;
	const struct fg_ticket_content content = {
		.type = type, .records = &parsed, .count = 1, .total = 1, .reproduce = ""
	};

	fg_annotated_record_read(&parsed, record, &arena);
	fg_buf_cut(out, 0);
	part(out, &content);
	fg_arena_release(&arena);
	cJSON_Delete(record);
}

static void notes_are_labelled_inert_and_only_where_no_sweep_rewrites(void **state)
{
	struct fg_buf out = { 0 };

	(void)state;
	write_part(&out, FG_TICKET_ISSUE, fg_ticket_advice);
	assert_non_null(strstr(out.data, "Written by a language model, `m via openai`"));
	assert_non_null(strstr(out.data, "**Summary:** `@boss"));
	assert_non_null(strstr(out.data, "`<img>`"));
	assert_null(strstr(out.data, "\n### Fixes"));
	assert_null(strstr(out.data, "97"));
	write_part(&out, FG_TICKET_ISSUE, fg_ticket_evidence);
	assert_null(strstr(out.data, "boss"));
	fg_buf_release(&out);
}

static void the_queue_says_why_and_until_when(void **state)
{
	struct fg_buf out = { 0 };

	(void)state;
	write_part(&out, FG_TICKET_REVIEW, fg_ticket_evidence);
	assert_non_null(
		strstr(out.data,
		       "The model holds its issue until 2026-06-04, and says flaky: \"Ask `@boss"));
	fg_buf_release(&out);
}

static void a_similar_failure_cites_its_ticket_by_number_or_by_id(void **state)
{
	cJSON *record =
		cJSON_Parse("{\"cause\":{\"similar\":[{\"test\":\"a\",\"ticket\":{\"number\":7}},"
			    "{\"test\":\"b\",\"ticket\":{\"id\":\"SHOP-12\"}},"
			    "{\"test\":\"c\",\"ticket\":{\"id\":\"@all\"}}]}}");
	struct fg_annotated_record parsed;
	const struct fg_ticket_content content = { .type = FG_TICKET_ISSUE,
						   .records = &parsed,
						   .count = 1 };
	struct fg_arena arena = { 0 };
	struct fg_buf out = { 0 };

	(void)state;
	fg_annotated_record_read(&parsed, record, &arena);
	fg_ticket_evidence(&out, &content);
	assert_non_null(strstr(
		out.data,
		"- `a`, a run; see #7\n- `b`, a run; see `SHOP-12`\n- `c`, a run; see `@all`\n"));
	fg_buf_release(&out);
	fg_arena_release(&arena);
	cJSON_Delete(record);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_similar_failure_cites_its_ticket_by_number_or_by_id),
		cmocka_unit_test(notes_are_labelled_inert_and_only_where_no_sweep_rewrites),
		cmocka_unit_test(the_queue_says_why_and_until_when),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
