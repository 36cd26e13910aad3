#include "signature/patterns.h"

#include "base/regex.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_GROUPS = 10 };

static const char source[] = {
#include "signature/patterns.txt.inc"
};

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

static pcre2_code *codes[FG_FAILURE_PATTERNS];
static pthread_once_t compile_once = PTHREAD_ONCE_INIT;
static pthread_key_t match_key; /* each thread keeps one block for its matches */

static pcre2_code *compile(const char *name)
{
	char *heading = fg_format("\n%s\n", name);
	const char *at = strstr(source, heading);
	struct fg_buf pattern = { 0 };
	PCRE2_SIZE offset;
	int error;

	for (at = at ? at + strlen(heading) : ""; *at == '\t'; at += strcspn(at, "\n") + 1)
		fg_buf_add(&pattern, at + 1, strcspn(at + 1, "\n"));
	pcre2_code *code = pcre2_compile((PCRE2_SPTR)fg_buf_text(&pattern), pattern.length, 0,
					 &error, &offset, NULL);

	if (!code || !pattern.length)
		fg_die("the pattern '%s' of lib/signature/patterns.txt is missing or wrong", name);
	pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
	fg_buf_release(&pattern);
	free(heading);
	return code;
}

static void free_match(void *match)
{
	pcre2_match_data_free(match);
}

static void compile_all(void)
{
	for (size_t i = 0; i < FG_FAILURE_PATTERNS; i++)
		codes[i] = compile(names[i]);
	if (pthread_key_create(&match_key, free_match))
		fg_die("out of memory");
}

struct match {
	size_t start, end, group_start, group_end;
};

/* Finds the first match after the one that `match` holds. */
static bool next_match(struct match *match, enum fg_failure_pattern pattern, const char *text,
		       size_t length)
{
	pthread_once(&compile_once, compile_all);
	pcre2_match_data *data = pthread_getspecific(match_key);

	if (!data) {
		data = fg_allocated(pcre2_match_data_create(MOST_GROUPS, NULL));
		pthread_setspecific(match_key, data);
	}
	int groups = fg_pattern_match(codes[pattern], text, length, match->end, data, NULL);
	const PCRE2_SIZE *spans = pcre2_get_ovector_pointer(data);

	if (groups <= 0)
		return false;
	size_t last = 2 * (size_t)(groups - 1);

	*match = (struct match){ spans[0], spans[1], spans[last], spans[last + 1] };
	return true;
}

bool fg_failure_has(enum fg_failure_pattern pattern, const char *text)
{
	return next_match(&(struct match){ 0 }, pattern, text, strlen(text));
}

void fg_failure_find(fg_strings *found, enum fg_failure_pattern pattern, const char *text)
{
	size_t length = strlen(text);
	struct match match = { 0 };

	while (next_match(&match, pattern, text, length) && match.end > match.start)
		FG_PUSH(*found,
			fg_strndup(text + match.group_start, match.group_end - match.group_start));
}

char *fg_failure_without(enum fg_failure_pattern pattern, const char *text)
{
	size_t length = strlen(text), kept = 0;
	struct match match = { 0 };
	struct fg_buf out = { 0 };

	for (; next_match(&match, pattern, text, length) && match.end > match.start;
	     kept = match.end)
		fg_buf_add(&out, text + kept, match.start - kept);
	fg_buf_add(&out, text + kept, length - kept);
	return fg_buf_take(&out);
}
