/* A diff for fg-lint and fg-verify; and a file's name on one line, with its source below. */
#include "fuzz.h"

#include "lint/session.h"
#include "verify/patch.h"

#include <stdlib.h>
#include <string.h>

enum { INPUTS_PER_LINTER = 20000 };

/* A linter is slow to compile its patterns, but keeps every id that it has made. */
static struct fg_linter *linter(void)
{
	static struct fg_linter *current;
	static long uses;

	if (uses++ % INPUTS_PER_LINTER == 0) {
		if (current)
			fg_linter_free(current);
		current = fg_linter_new(".");
	}
	return current;
}

static void lint_diff(const struct fg_buf *input)
{
	struct fg_lint_session session = { .list_tests = input->length % 2 };
	struct fg_buf text = { 0 };
	fg_diff diff = { 0 };

	fg_buf_add(&text, input->data, input->length);
	fg_diff_parse(&diff, &text, "diff");
	fuzz_expect_acceptance();
	session.linter = linter();
	fg_lint_session_check_diff(&session, &diff, false);
	for (size_t i = 0; i < session.records.count; i++)
		CHECK(fg_json_count(session.records.items[i], "line") >= 1);
	fg_record_list_release(&session.records);
	fg_map_release(&session.seen);
	fg_diff_release(&diff);
	fg_buf_release(&text);
}

static void lint_source(const struct fg_buf *input)
{
	char *path = fg_strndup(input->data, strcspn(input->data, "\n"));
	size_t length = input->length - strlen(path);
	/* Nothing follows the text, so that a read past its end is seen. */
	char *text = memcpy(fg_alloc(length, 1), input->data + strlen(path), length);
	fg_lint_findings findings = { 0 };
	fg_lint_tests tests = { 0 };
	long lines = 1;

	for (size_t i = 0; i < length; i++)
		lines += text[i] == '\n';
	fg_linter_check(linter(), path, text, length, &findings, &tests);
	for (size_t i = 0; i < findings.count; i++) {
		const struct fg_lint_finding *finding = &findings.items[i];

		CHECK(finding->line >= 1 && finding->line <= finding->end_line);
		CHECK(finding->end_line <= lines && *finding->message);
	}
	for (size_t i = 0; i < tests.count; i++)
		CHECK(tests.items[i].first_line >= 1 && tests.items[i].last_line <= lines);
	free(findings.items);
	free(tests.items);
	free(text);
	free(path);
}

static void read_patch(const struct fg_buf *input)
{
	struct fg_patch patch;

	fg_patch_read(&patch, fuzz_file(0, input));
	CHECK(patch.text.length <= input->length + 1);
	CHECK(patch.text.data[patch.text.length - 1] == '\n');
	fg_patch_release(&patch);
}

void fuzz_one(const struct fg_buf *input)
{
	fuzz_attempt(lint_diff, input);
	fuzz_attempt(read_patch, input);
	lint_source(input);
}
