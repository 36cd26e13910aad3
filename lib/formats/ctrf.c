/*
 * The Common Test Report Format; see flakeguard-reports(5). cJSON needs up to forty times the size
 * of its input, so it is given one test at a time, and last the outline that is left without them.
 */
#include "base/text.h"
#include "formats/common/format.h"
#include "formats/common/json_report.h"
#include "formats/common/result_builder.h"
#include "reports/fields.h"

#include <string.h>

enum {
	PIECE_LIMIT = 32 << 20,
	VALUE_LIMIT = 500000,
	DEPTH_LIMIT = 200,
	RETRY_LIMIT = 1000,
	ALL_RETRIES_LIMIT = 500000,
	TESTS_DEPTH = 3
};

/* Follows strings and brackets just far enough to know when it is inside results.tests. */
struct scan {
	long depth;
	bool quoted, escaped, in_results, in_tests;
	char word[16]; /* the start of the last string */
	size_t word_length;
	bool has_format, has_tool, has_summary, has_tests;
};

struct piece {
	struct fg_buf text;
	long values;
};

struct ctrf {
	struct fg_results *report;
	struct fg_result_builder builder;
	struct piece test, outline;
	struct fg_buf suite, valid;
	size_t entries;
	long retries;
};

static void scan_in_string(struct scan *scan, char byte)
{
	scan->quoted = scan->escaped || byte != '"';
	scan->escaped = !scan->escaped && byte == '\\';
	if (scan->quoted && scan->word_length < sizeof(scan->word) - 1)
		scan->word[scan->word_length++] = byte;
	scan->word[scan->word_length] = '\0';
	scan->has_format |= !scan->quoted && scan->depth == 1 && fg_equal(scan->word, "CTRF");
}

static void scan_byte(struct scan *scan, char byte)
{
	if (scan->quoted) {
		scan_in_string(scan, byte);
	} else if (byte == '"') {
		scan->quoted = true;
		scan->word_length = 0;
	} else if (byte == '{' || byte == '[') {
		if (++scan->depth == TESTS_DEPTH - 1)
			scan->in_results = byte == '{' && fg_equal(scan->word, "results");
		if (scan->depth != TESTS_DEPTH || !scan->in_results)
			return;
		scan->in_tests = byte == '[' && fg_equal(scan->word, "tests");
		scan->has_tests |= scan->in_tests;
		scan->has_tool |= fg_equal(scan->word, "tool");
		scan->has_summary |= fg_equal(scan->word, "summary");
	} else if ((byte == '}' || byte == ']') && --scan->depth < TESTS_DEPTH) {
		scan->in_tests = false;
	}
}

static cJSON *parse(struct ctrf *ctrf, struct piece *piece)
{
	fg_buf_cut(&ctrf->valid, 0);
	fg_buf_add_utf8(&ctrf->valid, fg_buf_text(&piece->text), piece->text.length);
	fg_buf_cut(&piece->text, 0);
	piece->values = 0;
	cJSON *value = ctrf->report->problem ? NULL : fg_json_parse_valid(&ctrf->valid);

	if (!cJSON_IsObject(value))
		fg_results_refuse_cut_off(ctrf->report, 0);
	return value;
}

/* `attempt` is NULL for a failed one of which the report tells nothing more. */
static void add_attempt(struct ctrf *ctrf, const cJSON *attempt)
{
	static const struct fg_status_word statuses[] = {
		{ "passed", FG_PASS },	{ "failed", FG_FAIL }, { "skipped", FG_SKIP },
		{ "pending", FG_SKIP }, { "other", FG_SKIP },  { NULL, FG_ERROR },
	};
	const char *message = fg_json_text(attempt, "message");
	enum fg_status status =
		attempt ? fg_status_of(statuses, fg_json_text(attempt, "status")) : FG_FAIL;

	fg_body_add(&ctrf->builder.message, message, strlen(message));
	fg_result_builder_add_body(&ctrf->builder, fg_json_text(attempt, "trace"));
	fg_result_builder_emit_try(&ctrf->builder, ctrf->report, status,
				   fg_json_duration(attempt, "duration", 1e3));
}

/* The suite was one string before it became a list. */
static void start_test(struct ctrf *ctrf, const cJSON *test)
{
	const cJSON *suites = fg_json_get(test, "suite"), *suite;

	fg_buf_set(&ctrf->suite, fg_json_string(suites));
	cJSON_ArrayForEach (suite, suites)
		if (*fg_json_string(suite))
			fg_buf_addf(&ctrf->suite, "%s%s", ctrf->suite.length ? " > " : "",
				    fg_json_string(suite));
	fg_result_builder_start(&ctrf->builder, FG_FAIL, FG_NO_DURATION);
	fg_buf_adds(&ctrf->builder.file, fg_json_text(test, "filePath"));
	fg_result_builder_set_id(&ctrf->builder, ctrf->report, ctrf->suite.data,
				 fg_json_text(test, "name"));
}

/* "other" counts as a skip, but is also where converters put what went wrong in unusual ways. */
static void check_other(struct ctrf *ctrf, const cJSON *test)
{
	static const struct fg_status_word mishaps[] = {
		{ "error", FG_FAIL },	  { "broken", FG_FAIL },      { "timedOut", FG_FAIL },
		{ "timeout", FG_FAIL },	  { "interrupted", FG_FAIL }, { "aborted", FG_FAIL },
		{ "cancelled", FG_FAIL }, { NULL, FG_ERROR },
	};
	const char *raw = fg_json_text(test, "rawStatus");

	if (fg_json_is(test, "status", "other") && fg_status_of(mishaps, raw) == FG_FAIL)
		fg_results_warn(ctrf->report, "a test ended as '%s', and so has no result", raw);
}

static void add_test(struct ctrf *ctrf)
{
	cJSON *test = parse(ctrf, &ctrf->test);
	const cJSON *attempts = fg_json_get(test, "retryAttempts");
	const cJSON *attempt = cJSON_IsArray(attempts) ? attempts->child : NULL;
	double retries = fg_json_real(test, "retries");

	start_test(ctrf, test);
	if (retries > RETRY_LIMIT || ctrf->retries > ALL_RETRIES_LIMIT)
		fg_results_refuse(ctrf->report, "over %d retries of one test, or %d in all",
				  RETRY_LIMIT, ALL_RETRIES_LIMIT);
	/* The list may or may not end with the final attempt, so the count decides. */
	for (int i = 1; i <= retries && !ctrf->report->problem; i++, ctrf->retries++) {
		add_attempt(ctrf, attempt);
		attempt = attempt ? attempt->next : NULL;
	}
	add_attempt(ctrf, test);
	check_other(ctrf, test);
	ctrf->entries++;
	cJSON_Delete(test);
}

static void take_byte(struct ctrf *ctrf, struct scan *scan, char byte)
{
	bool was_in_tests = scan->in_tests, bare = !scan->quoted;

	if (bare && (byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r'))
		return;
	scan_byte(scan, byte);
	struct piece *piece = was_in_tests && scan->in_tests ? &ctrf->test : &ctrf->outline;

	if (was_in_tests && bare && byte == ',' && scan->depth == TESTS_DEPTH) {
		add_test(ctrf);
		return;
	}
	if (was_in_tests && !scan->in_tests && ctrf->test.text.length)
		add_test(ctrf);
	fg_buf_addc(&piece->text, byte);
	piece->values += bare && (byte == ',' || byte == '[' || byte == '{');
	if (piece->text.length > PIECE_LIMIT || piece->values > VALUE_LIMIT)
		fg_results_refuse(ctrf->report,
				  "one test, or what surrounds the tests, has over %d MB or %d "
				  "values; capture less output",
				  PIECE_LIMIT >> 20, VALUE_LIMIT);
	if (scan->depth > DEPTH_LIMIT)
		fg_results_refuse(ctrf->report, "values are nested over %d deep", DEPTH_LIMIT);
}

/* Most of a long string tells the scan nothing. One byte is left, for the limits to be checked. */
static void take_plain_text(struct ctrf *ctrf, const struct scan *scan, struct fg_stream *in)
{
	if (!scan->quoted || scan->escaped || scan->word_length < sizeof(scan->word) - 1)
		return;
	size_t length = strcspn(in->next, "\"\\");

	length -= length > 0;
	fg_buf_add(scan->in_tests ? &ctrf->test.text : &ctrf->outline.text, in->next, length);
	in->next += length;
}

static void read_outline(struct ctrf *ctrf)
{
	cJSON *outline = parse(ctrf, &ctrf->outline);
	const cJSON *summary = fg_json_get(outline, "results.summary");
	double start = fg_json_real(summary, "start");

	/* Milliseconds by the specification, and seconds from some reporters. */
	if (start > 0 && start < 1e14)
		fg_results_saw_time(
			ctrf->report,
			fg_time_text((fg_time)(start > 1e11 ? start / 1000 : start)).text);
	fg_results_saw_time(ctrf->report, fg_json_text(outline, "timestamp"));
	fg_check_totals(ctrf->report, fg_json_real(summary, "tests"), ctrf->entries,
			fg_json_real(summary, "failed") > 0);
	cJSON_Delete(outline);
}

static void read_ctrf(struct fg_stream *in, struct fg_results *report)
{
	struct ctrf ctrf = { .report = report };
	struct scan scan = { 0 };

	while (!report->problem && fg_stream_peek(in, 1))
		while (!report->problem && in->next < in->end) {
			take_plain_text(&ctrf, &scan, in);
			take_byte(&ctrf, &scan, *in->next++);
		}
	read_outline(&ctrf);
	fg_result_builder_release(&ctrf.builder);
	fg_buf_release(&ctrf.test.text);
	fg_buf_release(&ctrf.outline.text);
	fg_buf_release(&ctrf.suite);
	fg_buf_release(&ctrf.valid);
}

/* Early reporters do not name the format, and the keys may come in any order. */
static bool is_ctrf(const struct fg_stream *in)
{
	struct scan scan = { 0 };
	const char *text = in->next + strspn(in->next, " \t\r\n");
	bool may = *text == '{' && (strstr(text, "\"results\"") || strstr(text, "\"CTRF\""));

	for (const char *at = text; may && *at; at++)
		scan_byte(&scan, *at);
	bool tests_fill_view = scan.in_tests && !in->ended && strstr(text, "\"status\"") &&
			       strstr(text, "\"duration\"");

	return scan.has_format || scan.has_tool + scan.has_summary + scan.has_tests >= 2 ||
	       tests_fill_view;
}

const struct fg_report_format fg_ctrf_format = {
	.name = "ctrf",
	.recognises = is_ctrf,
	.read = read_ctrf,
};
