#include "cause/log/test_finder.h"

#include "cause/log/clean.h"
#include "reports/test_id.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

enum { MESSAGE_SIZE = 500 };

static uint32_t title_number(struct fg_test_finder *finder, const char *title)
{
	uint32_t number = fg_map_adds(&finder->titles, title);

	if (number == finder->messages.count) {
		FG_PUSH(finder->messages, NULL);
		finder->bytes += strlen(title) + sizeof(struct fg_failed_test);
	}
	return number;
}

void fg_test_finder_set_message(struct fg_test_finder *finder, const char *title,
				const char *message)
{
	uint32_t number = title_number(finder, title);

	if (finder->messages.items[number] || !*message)
		return;
	finder->messages.items[number] = fg_log_safe_text(message, MESSAGE_SIZE);
	finder->bytes += strlen(finder->messages.items[number]);
}

void fg_test_finder_await_message(struct fg_test_finder *finder, const char *title,
				  struct fg_regex *pattern, long lines)
{
	finder->awaited_title = title_number(finder, title);
	finder->awaited = pattern;
	finder->awaited_until =
		finder->messages.items[finder->awaited_title] ? 0 : finder->line + lines;
}

void fg_test_finder_open_list(struct fg_test_finder *finder, enum fg_test_list list, long lines)
{
	finder->list = list;
	finder->list_until = finder->line + lines;
}

/* Returns whether the id is new to the map. */
static bool add_id(struct fg_test_finder *finder, struct fg_map *ids, const char *group,
		   const char *name)
{
	struct fg_buf id = { 0 };

	fg_test_id(&id, "", group, name);
	bool fresh = id.length && fg_map_adds_new(ids, id.data);

	finder->bytes += fresh ? 2 * id.length + sizeof(struct fg_failed_test) : 0;
	fg_buf_release(&id);
	return fresh;
}

/* Redacted as a report's id is, so that both name one test. */
static char *safe_id(const char *id)
{
	char *redacted = fg_redacted_test_id(id), *safe = fg_log_safe_text(redacted, SIZE_MAX);

	free(redacted);
	return safe;
}

void fg_test_finder_add(struct fg_test_finder *finder, const char *group, const char *name,
			const struct fg_test_parts *parts, const char *title)
{
	fg_test_finder_set_message(finder, title, parts->message);
	if (!add_id(finder, &finder->ids, group, name))
		return;
	const char *id = fg_map_key(&finder->ids, (uint32_t)finder->found.count);
	struct fg_buf file = { 0 };

	fg_buf_adds(&file, parts->file);
	fg_tidy_source_path(&file);
	finder->bytes += file.length;
	FG_PUSH(finder->title_of, title_number(finder, title));
	FG_PUSH(finder->found,
		(struct fg_failed_test){ .id = safe_id(id),
					 .file = fg_log_safe_text(fg_buf_text(&file), SIZE_MAX),
					 .status = *parts->status == 'E' ? FG_ERROR : FG_FAIL });
	fg_buf_release(&file);
}

void fg_test_finder_add_recovered(struct fg_test_finder *finder, const char *group,
				  const char *name)
{
	add_id(finder, &finder->recovered, group, name);
}
