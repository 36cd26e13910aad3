/* Job logs, plain or packed, on to their causes; and the same text as a message with secrets. */
#include "fuzz.h"

#include "cause/input.h"
#include "cause/log_record.h"
#include "secrets/redact.h"
#include "signature/signature.h"

#include <stdlib.h>
#include <string.h>

static void check_record(const struct fg_log *log)
{
	static struct fg_rules *rules;
	struct fg_buf json = { 0 };

	if (!rules)
		rules = fg_rules_load(&(fg_strings){ 0 });
	cJSON *record = fg_log_record(rules, log, "job.log", NULL, FG_NO_TIME);

	fg_buf_add_json(&json, record);
	CHECK(fg_utf8_valid(json.data, json.length));
	CHECK(fg_json_get(record, "cause"));
	fg_buf_release(&json);
	cJSON_Delete(record);
}

/* Not fg_diagnose(), which would open whatever files an input that looks like a manifest names. */
static void read_logs(const struct fg_buf *bytes)
{
	struct fg_job_values job = { .values[FG_COL_RUN] = "1" };
	struct fg_passing_log passing = { 0 };
	struct fg_cause_input input;
	struct fg_buf passed = fuzz_part(bytes, 1);

	if (passed.length) {
		fg_cause_input_open(&input, fuzz_file(0, &passed));
		while (fg_cause_input_next(&input))
			fg_log_read_passing(&passing, input.stream);
		fg_cause_input_close(&input);
	}
	fg_cause_input_open(&input, fuzz_file(0, bytes));
	while (fg_cause_input_next(&input)) {
		struct fg_log log = { 0 };

		fg_cause_input_content(&input);
		fg_log_read(&log, input.stream, &passing);
		check_record(&log);
		fg_print_failed_tests(&log, &job);
		fg_log_release(&log);
	}
	fg_cause_input_close(&input);
	free(passing.bits);
}

static void check_message(const char *text)
{
	struct fg_buf cleared = { 0 }, shown = { 0 };

	CHECK(strlen(fg_signature_v1(text).text) == 18);
	CHECK(strlen(fg_signature(text, text).text) == 18);
	fg_buf_add_redacted(&cleared, text);
	if (fg_holds_credential(text))
		CHECK(strstr(fg_buf_text(&cleared), FG_REDACTED));
	fg_buf_add_printable(&shown, text);
	CHECK(fg_utf8_valid(fg_buf_text(&shown), shown.length));
	CHECK(!strpbrk(fg_buf_text(&shown), "\033\r\n") && !strstr(fg_buf_text(&shown), "##["));
	fg_buf_release(&cleared);
	fg_buf_release(&shown);
}

void fuzz_one(const struct fg_buf *input)
{
	read_logs(input);
	check_message(input->data);
}
