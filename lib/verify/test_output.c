#include "verify/test_output.h"

#include "base/map.h"
#include "base/regex.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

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
	char *text = fg_redacted(output); /* this also strips colour codes */
	struct fg_regex regex = { .source = pattern };
	struct fg_regex_match match;
	size_t length = strlen(text);
	long sum = 0;

	for (size_t at = 0; fg_regex_search(&regex, text, length, at, &match);
	     at = match.groups[0].end)
		sum += fg_regex_has_group(&match, 1)
			       ? strtol(text + match.groups[1].start, NULL, 10)
			       : 1;
	fg_regex_release(&regex);
	free(text);
	return sum;
}

long fg_test_output_count_skips(const char *output)
{
	return count(skip_pattern, output);
}

long fg_test_output_count_tests(const char *output)
{
	long total = count(total_pattern, output);

	return total ? total : count(ran_pattern, output) + fg_test_output_count_skips(output);
}

bool fg_test_output_has_summary(const char *output)
{
	return count(summary_pattern, output) > 0;
}

bool fg_test_output_has_new_failure(const char *with, const char *without)
{
	static struct fg_regex failure = {
		.source = "(?m)^\\s*(?:(?:FAILED|ERROR|FAIL:|ERROR:|--- FAIL:|rspec) +(\\S+)|"
			  "(?:not ok \\d+|\xe2\x97\x8f) +(.+)|test (\\S+) \\.\\.\\. FAILED)"
	};
	char *texts[] = { fg_redacted(without), fg_redacted(with) };
	struct fg_map names = { 0 };
	struct fg_regex_match match;
	bool found = false;

	for (size_t side = 0; side < FG_LENGTH(texts); side++) {
		size_t length = strlen(texts[side]);

		for (size_t at = 0; fg_regex_search(&failure, texts[side], length, at, &match);
		     at = match.groups[0].end) {
			const struct fg_regex_group *name = &match.groups[match.last];

			/* unittest sums up with "FAILED (failures=2)". */
			if (texts[side][name->start] != '(')
				found |= fg_map_add_new(&names, texts[side] + name->start,
							name->end - name->start) &&
					 side;
		}
		free(texts[side]);
	}
	fg_map_release(&names);
	return found;
}

bool fg_test_output_was_skipped(const struct fg_single_run *run)
{
	return strstr(run->how, "was skipped") || strstr(run->tail, "' was skipped");
}
