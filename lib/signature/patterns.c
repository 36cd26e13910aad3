#include "signature/patterns.h"

#include "base/regex.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "signature/patterns.txt.inc"

static const char *const names[FG_FAILURE_PATTERNS] = {
	[FG_FIND_STATEMENT] = "statement",
	[FG_FIND_ASSERTION] = "assertion",
	[FG_FIND_LAYOUT] = "layout",
	[FG_FIND_TRACE] = "trace",
	[FG_FIND_FRAME] = "frame",
	[FG_FIND_TEST_FRAME] = "test_frame",
	[FG_FIND_GENERATED] = "generated",
	[FG_FIND_STOPPED] = "stopped",
	[FG_FIND_TIMEOUT] = "timeout",
	[FG_FIND_CAUSE] = "cause",
	[FG_FIND_FRAMING] = "framing",
	[FG_FIND_SIDE] = "side",
	[FG_FIND_COMPLAINT] = "complaint",
	[FG_FIND_THROWN] = "thrown",
	[FG_FIND_PYTEST] = "pytest",
	[FG_FIND_WORDING] = "wording",
	[FG_FIND_SHORTENED] = "shortened",
	[FG_FIND_SHORTENED_TEXT] = "shortened_text",
	[FG_FIND_EXPECTED] = "expected",
	[FG_FIND_STATUS] = "status",
	[FG_FIND_EXPECTED_STATUS] = "expected_status",
};

static struct fg_regex regexes[FG_FAILURE_PATTERNS];

/* In the file, a pattern is the lines that follow its name and start with a tab, joined. */
static char *read_pattern(const char *name)
{
	char *heading = fg_format("\n%s\n", name);
	const char *at = strstr(patterns_txt, heading);
	struct fg_buf pattern = { 0 };

	for (at = at ? at + strlen(heading) : ""; *at == '\t'; at += strcspn(at, "\n") + 1)
		fg_buf_add(&pattern, at + 1, strcspn(at + 1, "\n"));
	if (!pattern.length)
		fg_die("bug: lib/signature/patterns.txt has no pattern '%s'", name);
	free(heading);
	return fg_buf_take(&pattern);
}

static void compile_all(void)
{
	for (size_t i = 0; i < FG_FAILURE_PATTERNS; i++) {
		char *pattern = read_pattern(names[i]);

		regexes[i].source = pattern;
		fg_regex_compile(&regexes[i], NULL);
		free(pattern);
	}
}

static struct fg_regex *regex_of(enum fg_failure_pattern pattern)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, compile_all);
	return &regexes[pattern];
}

/*
 * Finds the match after the one in `match`, which starts out zeroed. An empty one ends the search.
 */
static bool next_match(struct fg_regex_match *match, enum fg_failure_pattern pattern,
		       const char *text, size_t length)
{
	return fg_regex_search(regex_of(pattern), text, length, match->groups[0].end, match) &&
	       match->groups[0].end > match->groups[0].start;
}

bool fg_failure_has(enum fg_failure_pattern pattern, const char *text)
{
	return fg_regex_matches(regex_of(pattern), text);
}

void fg_failure_find(fg_strings *found, enum fg_failure_pattern pattern, const char *text)
{
	size_t length = strlen(text);
	struct fg_regex_match match = { 0 };

	while (next_match(&match, pattern, text, length)) {
		struct fg_regex_group last = match.groups[match.last];

		FG_PUSH(*found, fg_strndup(text + last.start, last.end - last.start));
	}
}

char *fg_failure_without(enum fg_failure_pattern pattern, const char *text)
{
	size_t length = strlen(text), kept = 0;
	struct fg_regex_match match = { 0 };
	struct fg_buf out = { 0 };

	for (; next_match(&match, pattern, text, length); kept = match.groups[0].end)
		fg_buf_add(&out, text + kept, match.groups[0].start - kept);
	fg_buf_add(&out, text + kept, length - kept);
	return fg_buf_take(&out);
}
