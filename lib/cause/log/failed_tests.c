#include "cause/log/failed_tests.h"

#include "cause/log/test_finder.h"

#include <stdlib.h>

enum { KEPT_BYTES_LIMIT = 6 << 20 };

struct fg_test_finder *fg_test_finder_new(void)
{
	return fg_alloc(1, sizeof(struct fg_test_finder));
}

static bool is_full(const struct fg_test_finder *finder)
{
	return finder->found.count >= FG_FAILED_TESTS_LIMIT || finder->bytes > KEPT_BYTES_LIMIT;
}

static struct fg_test_pattern *pattern_of(const char *text, size_t length, enum fg_test_list list,
					  struct fg_regex_match *match)
{
	for (struct fg_test_pattern *pattern = fg_test_patterns; pattern->handle; pattern++)
		if ((!pattern->list || pattern->list == list) &&
		    fg_regex_search(&pattern->regex, text, length, 0, match))
			return pattern;
	return NULL;
}

bool fg_test_finder_wants(const char *text, size_t length)
{
	return pattern_of(text, length, FG_NO_LIST, NULL);
}

bool fg_test_finder_is_waiting(const struct fg_test_finder *finder, long line)
{
	return line <= finder->list_until || line <= finder->awaited_until;
}

static void handle(struct fg_test_finder *finder, const struct fg_test_pattern *pattern,
		   const struct fg_regex_match *match, const char *text)
{
	struct fg_test_parts parts = {
		.file = fg_regex_named_group(&pattern->regex, match, text, "file"),
		.group = fg_regex_named_group(&pattern->regex, match, text, "group"),
		.name = fg_regex_named_group(&pattern->regex, match, text, "name"),
		.status = fg_regex_named_group(&pattern->regex, match, text, "status"),
		.message = fg_regex_named_group(&pattern->regex, match, text, "message")
	};

	pattern->handle(finder, &parts);
	free(parts.file);
	free(parts.group);
	free(parts.name);
	free(parts.status);
	free(parts.message);
}

void fg_test_finder_feed(struct fg_test_finder *finder, long line, const char *text, size_t length)
{
	if (is_full(finder))
		return;
	struct fg_regex_match match;
	struct fg_test_pattern *pattern = pattern_of(
		text, length, line <= finder->list_until ? finder->list : FG_NO_LIST, &match);
	struct fg_regex_match awaited;

	finder->line = line;
	if (line <= finder->awaited_until &&
	    fg_regex_search(finder->awaited, text, length, 0, &awaited)) {
		char *message = fg_regex_named_group(finder->awaited, &awaited, text, "message");

		fg_test_finder_set_message(
			finder, fg_map_key(&finder->titles, finder->awaited_title), message);
		finder->awaited_until = 0;
		finder->answered_at = line;
		free(message);
	}
	if (pattern)
		handle(finder, pattern, &match, text);
}

static void release_test(struct fg_failed_test *test)
{
	free(test->id);
	free(test->file);
	free(test->message);
}

static void release_finder(struct fg_test_finder *finder)
{
	struct fg_buf *bufs[] = { &finder->go_output,  &finder->jest_file,   &finder->java_class,
				  &finder->rust_crate, &finder->rust_binary, &finder->mocha_title };

	for (size_t i = 0; i < FG_LENGTH(bufs); i++)
		fg_buf_release(bufs[i]);
	fg_map_release(&finder->ids);
	fg_map_release(&finder->recovered);
	fg_map_release(&finder->titles);
	fg_strings_release(&finder->messages);
	fg_strings_release(&finder->go_tests);
	free(finder->found.items);
	free(finder->title_of.items);
	free(finder);
}

void fg_test_finder_finish(struct fg_test_finder *finder, fg_failed_tests *tests)
{
	for (uint32_t i = 0; i < finder->found.count; i++) {
		struct fg_failed_test *test = &finder->found.items[i];
		const char *message = finder->messages.items[finder->title_of.items[i]];

		test->message = fg_strdup(message ? message : "");
		if (fg_map_finds(&finder->recovered, fg_map_key(&finder->ids, i)) == FG_NONE)
			FG_PUSH(*tests, *test);
		else
			release_test(test);
	}
	release_finder(finder);
}

void fg_failed_tests_release(fg_failed_tests *tests)
{
	for (size_t i = 0; i < tests->count; i++)
		release_test(&tests->items[i]);
	free(tests->items);
	*tests = (fg_failed_tests){ 0 };
}
