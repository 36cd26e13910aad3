#include "verify/summary.h"

#include "base/alloc.h"
#include "secrets/redact.h"

#include <stdlib.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* The group, where there is one, is a number of tests. */
static const char skip_pattern[] =
	"(?im)(?|(?<![\\w=.])(\\d{1,9}) (?:skipped|skips|pending|ignored|xfailed|todo)\\b(?![=:])"
	"|\\b(?:skipped|expected failures)(?:=|: +)(\\d{1,9})"
	"|^(?:#|\xe2\x84\xb9) (?:skipped|todo) (\\d{1,9})"
	"|--- SKIP|^ok .*# skip|\\(Skipped\\)|\\bno tests (?:to run|ran|found|were found)"
	"|\\b(?:ran|running) 0 tests|^0 (?:examples|passing))";

/* Of pytest, unittest, Jest, Vitest, Mocha, RSpec, Minitest and Cargo. */
static const char summary_pattern[] =
	"(?m)\\d (?:passed|failed|errors?)\\b.{0,200} in [\\d.]+ ?s|^Ran \\d+ tests? in "
	"|^ *Tests:? +\\d+ (?:passed|failed)|^ *\\d+ passing|^\\d+ (?:examples?|runs), \\d";

/* Of the same frameworks: the first kind counts every test, and the second all that ran. */
static const char total_pattern[] =
	"(?m)(?|^Ran (\\d{1,9}) tests? in |^(\\d{1,9}) (?:examples?|runs), \\d)";
static const char ran_pattern[] =
	"(?<![\\w=.])(\\d{1,9}) (?:passed|failed|errors?|passing|failing)\\b";

/* Each match counts as its group's number, or else as one. */
static long count(const char *pattern, const char *output)
{
	struct fg_buf plain = { 0 };
	PCRE2_SIZE at;
	int error, groups;
	long sum = 0;
	pcre2_code *code = fg_allocated(
		pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, 0, &error, &at, NULL));
	pcre2_match_data *match = fg_allocated(pcre2_match_data_create(2, NULL));
	const PCRE2_SIZE *spans = pcre2_get_ovector_pointer(match);

	fg_buf_add_redacted(&plain, output); /* for its colours */
	const char *text = fg_buf_text(&plain);

	for (at = 0;
	     (groups = pcre2_match(code, (PCRE2_SPTR)text, plain.length, at, 0, match, NULL)) > 0;
	     at = spans[1])
		sum += groups > 1 ? strtol(text + spans[2], NULL, 10) : 1;
	pcre2_match_data_free(match);
	pcre2_code_free(code);
	fg_buf_release(&plain);
	return sum;
}

long fg_count_skips(const char *output)
{
	return count(skip_pattern, output);
}

long fg_count_tests(const char *output)
{
	long total = count(total_pattern, output);

	return total ? total : count(ran_pattern, output) + fg_count_skips(output);
}

bool fg_has_summary(const char *output)
{
	return count(summary_pattern, output) > 0;
}
