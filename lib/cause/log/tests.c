#include "cause/log/clean.h"
#include "cause/log/test_finder.h"
#include "reports/test_id.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

enum { MESSAGE_SIZE = 500, KEPT_BYTES_LIMIT = 6 << 20 };

struct fg_test_finder *fg_test_finder_new(void)
{
	return fg_alloc(1, sizeof(struct fg_test_finder));
}

static bool is_full(const struct fg_test_finder *finder)
{
	return finder->found.count >= FG_FAILED_TESTS_LIMIT || finder->bytes > KEPT_BYTES_LIMIT;
}

static uint32_t title_number(struct fg_test_finder *finder, const char *title)
{
	uint32_t number = fg_map_adds(&finder->titles, title);

	if (number == finder->messages.count) {
		FG_PUSH(finder->messages, NULL);
		finder->bytes += strlen(title) + sizeof(struct fg_failed_test);
	}
	return number;
}

static void keep_message(struct fg_test_finder *finder, uint32_t title, const char *message)
{
	if (finder->messages.items[title] || !*message)
		return;
	finder->messages.items[title] = fg_presentable(message, MESSAGE_SIZE);
	finder->bytes += strlen(finder->messages.items[title]);
}

void fg_test_said(struct fg_test_finder *finder, const char *title, const char *message)
{
	keep_message(finder, title_number(finder, title), message);
}

void fg_test_await(struct fg_test_finder *finder, const char *title, struct fg_regex *form,
		   long lines)
{
	finder->awaited_title = title_number(finder, title);
	finder->awaited = form;
	finder->awaited_until =
		finder->messages.items[finder->awaited_title] ? 0 : finder->line + lines;
}

void fg_test_list_open(struct fg_test_finder *finder, enum fg_test_list list, long lines)
{
	finder->list = list;
	finder->list_until = finder->line + lines;
}

/* Returns whether the id is new to the map. */
static bool add_id(struct fg_test_finder *finder, struct fg_map *ids, const char *group,
		   const char *name)
{
	uint32_t known = fg_map_count(ids);
	struct fg_buf id = { 0 };

	fg_test_id(&id, "", group, name);
	bool fresh = id.length && fg_map_adds(ids, id.data) == known;

	finder->bytes += fresh ? 2 * id.length + sizeof(struct fg_failed_test) : 0;
	fg_buf_release(&id);
	return fresh;
}

/* Cleared as a report's id is, so that both name one test. */
static char *presentable_id(const char *id)
{
	char *cleared = fg_redacted_test_id(id), *presentable = fg_presentable(cleared, SIZE_MAX);

	free(cleared);
	return presentable;
}

void fg_test_failed(struct fg_test_finder *finder, const char *group, const char *name,
		    const struct fg_test_parts *parts, const char *title)
{
	fg_test_said(finder, title, parts->message);
	if (!add_id(finder, &finder->ids, group, name))
		return;
	const char *id = fg_map_key(&finder->ids, (uint32_t)finder->found.count);
	struct fg_buf file = { 0 };

	fg_buf_adds(&file, parts->file);
	fg_tidy_source_path(&file);
	finder->bytes += file.length;
	FG_PUSH(finder->title_of, title_number(finder, title));
	FG_PUSH(finder->found,
		(struct fg_failed_test){ .id = presentable_id(id),
					 .file = fg_presentable(fg_buf_text(&file), SIZE_MAX),
					 .status = *parts->status == 'E' ? FG_ERROR : FG_FAIL });
	fg_buf_release(&file);
}

void fg_test_recovered(struct fg_test_finder *finder, const char *group, const char *name)
{
	add_id(finder, &finder->recovered, group, name);
}

static struct fg_test_form *form_of(const char *text, size_t length, enum fg_test_list list,
				    struct fg_regex_match *match)
{
	for (struct fg_test_form *form = fg_test_forms; form->handle; form++)
		if ((!form->list || form->list == list) &&
		    fg_regex_search(&form->regex, text, length, 0, match))
			return form;
	return NULL;
}

bool fg_is_about_tests(const char *text, size_t length)
{
	return form_of(text, length, FG_NO_LIST, NULL);
}

bool fg_test_finder_follows(const struct fg_test_finder *finder, long line)
{
	return line <= finder->list_until || line <= finder->awaited_until;
}

static void handle(struct fg_test_finder *finder, const struct fg_test_form *form,
		   const struct fg_regex_match *match, const char *text)
{
	struct fg_test_parts parts = {
		.file = fg_regex_named_group(&form->regex, match, text, "file"),
		.group = fg_regex_named_group(&form->regex, match, text, "group"),
		.name = fg_regex_named_group(&form->regex, match, text, "name"),
		.status = fg_regex_named_group(&form->regex, match, text, "status"),
		.message = fg_regex_named_group(&form->regex, match, text, "message")
	};

	form->handle(finder, &parts);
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
	struct fg_test_form *form = form_of(
		text, length, line <= finder->list_until ? finder->list : FG_NO_LIST, &match);
	struct fg_regex_match awaited;

	finder->line = line;
	if (line <= finder->awaited_until &&
	    fg_regex_search(finder->awaited, text, length, 0, &awaited)) {
		char *message = fg_regex_named_group(finder->awaited, &awaited, text, "message");

		keep_message(finder, finder->awaited_title, message);
		finder->awaited_until = 0;
		finder->answered_at = line;
		free(message);
	}
	if (form)
		handle(finder, form, &match, text);
}

static void release_test(struct fg_failed_test *test)
{
	free(test->id);
	free(test->file);
	free(test->message);
}

static void release_finder(struct fg_test_finder *finder)
{
	struct fg_buf *bufs[] = { &finder->go_said,    &finder->jest_file,   &finder->java_class,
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
