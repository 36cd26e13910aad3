#include "tickets/ledger.h"

#include "io/files.h"
#include "secrets/redact.h"
#include "tickets/test_key.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define PENDING "%s.pending"

enum { VERSION = 1 };

static void check_entry(const struct fg_lines *in, const cJSON *entry)
{
	long version = fg_json_count(entry, "v");

	if (version > VERSION)
		fg_lines_die(in, "a newer FlakeGuard wrote this line (v %ld); upgrade this one",
			     version);
	if (version < 1 || !(*fg_json_text(entry, "test") || fg_json_get(entry, "number")) ||
	    !*fg_json_text(entry, "outcome"))
		fg_lines_die(in,
			     "not a ledger line: expected a JSON object with v, test and outcome; "
			     "mend or delete the line");
}

/* Some file systems fill an interrupted write with NULs. */
static bool is_torn(const struct fg_lines *in)
{
	return in->unfinished && (in->text[0] == '{' || !in->text[0]);
}

/* Returns the id as it was if that held a secret, else NULL. The caller frees it. */
static char *clear_test(cJSON *entry)
{
	char *id = fg_strdup(fg_json_text(entry, "test")), *cleared = fg_redacted_test_id(id);
	bool changed = !fg_equal(id, cleared);

	if (changed)
		fg_json_set_text(entry, "test", cleared);
	else
		free(id);
	free(cleared);
	return changed ? id : NULL;
}

void fg_ledger_clear_entry(cJSON *entry)
{
	char *id = clear_test(entry);

	if (id)
		fg_json_set_text(entry, "former_key", fg_literal_test_key(id).text);
	free(id);
}

void fg_ledger_read(const char *path, fg_record_list *entries)
{
	struct fg_lines in;

	if (!path || !fg_exists(path))
		return;
	fg_lines_open(&in, path);
	while (fg_lines_next(&in)) {
		cJSON *entry = fg_jsonl_parse(&in);

		if (!entry && (is_torn(&in) || !*fg_trim(in.text)))
			continue;
		FG_PUSH(*entries, entry);
		check_entry(&in, entry);
		fg_ledger_clear_entry(entry);
	}
	fg_lines_close(&in);
}

void fg_ledger_format(struct fg_buf *out, const cJSON *record, fg_time time, enum fg_action action,
		      const char *outcome)
{
	static const char *const copied[] = { "verdict", "reason", "group", "onset", "last_failure",
					      "url",	 "number", "type",  "repo",  "signature" };
	cJSON *entry = fg_json_object();

	fg_json_set_count(entry, "v", VERSION);
	fg_json_set_time(entry, "time", time);
	fg_json_copy(entry, "test", record, "test");
	free(clear_test(entry));
	fg_json_set_text(entry, "action", fg_action_names[action]);
	fg_json_set_text(entry, "outcome", outcome);
	for (size_t i = 0; i < FG_LENGTH(copied); i++)
		fg_json_copy(entry, copied[i], record, copied[i]);
	if (!fg_json_get(record, "kind")) /* a ticket's state, and not a record's key */
		fg_json_copy(entry, "screen", record, "screen");
	fg_buf_add_json(out, entry);
	fg_buf_addc(out, '\n');
	cJSON_Delete(entry);
}

/* A last line that lacks only its end is kept, as the reader keeps it. */
static void mend(int fd, const char *path)
{
	struct fg_buf all = { 0 };

	fg_read_file(path, &all);
	size_t start = all.length;

	while (start && all.data[start - 1] != '\n')
		start--;
	if (start < all.length) {
		struct fg_lines last = { .text = all.data + start,
					 .length = all.length - start,
					 .unfinished = true };
		cJSON *entry = fg_jsonl_parse(&last);

		if (entry || !is_torn(&last))
			fg_write_all(fd, path, "\n", 1);
		else if (ftruncate(fd, (off_t)start))
			fg_die_errno("cannot mend %s", path);
		cJSON_Delete(entry);
	}
	fg_buf_release(&all);
}

void fg_ledger_append(int fd, const char *path, const struct fg_buf *lines)
{
	mend(fd, path);
	fg_write_all(fd, path, lines->data, lines->length);
	if (fsync(fd))
		fg_die_errno("cannot write %s", path);
}

void fg_ledger_expect(struct fg_buf *pending, const char *entry,
		      const struct fg_quarantine_line *line)
{
	fg_buf_addf(pending, "%.*s\t", (int)strcspn(entry, "\n"), entry);
	if (line)
		fg_quarantine_format(pending, line);
	fg_buf_addc(pending, '\n');
}

void fg_ledger_set_pending(const char *path, const struct fg_buf *pending)
{
	char *file = fg_format(PENDING, path);

	if (pending->length)
		fg_replace_file(file, pending->data, pending->length);
	else if (unlink(file) && errno != ENOENT)
		fg_die_errno("cannot remove %s", file);
	free(file);
}

static bool bears_out(const struct fg_quarantine *list, const cJSON *entry, const char *expected)
{
	const struct fg_quarantine_line *line =
		fg_quarantine_first(list, fg_json_text(entry, "test"));
	struct fg_buf text = { 0 };

	if (line)
		fg_quarantine_format(&text, line);
	bool same = fg_equal(fg_buf_text(&text), expected);

	fg_buf_release(&text);
	return same;
}

/* The same outcome can recur with the same `as_of`, so only the test's last entry is compared. */
static bool is_noted(const fg_record_list *entries, const cJSON *entry)
{
	for (size_t i = entries->count; i--;)
		if (fg_json_is(entries->items[i], "test", fg_json_text(entry, "test")) &&
		    !fg_json_get(entries->items[i], "screen"))
			return cJSON_Compare(entries->items[i], entry, true);
	return false;
}

size_t fg_ledger_recover(const char *path, const struct fg_quarantine *list,
			 fg_record_list *entries)
{
	char *file = path ? fg_format(PENDING, path) : NULL;
	size_t known = entries->count;
	struct fg_lines in;

	if (file && fg_exists(file)) {
		fg_lines_open(&in, file);
		while (fg_lines_next(&in)) {
			size_t length = strcspn(in.text, "\t");
			cJSON *entry = fg_json_parse(in.text, length);

			check_entry(&in, entry);
			if (in.text[length] && bears_out(list, entry, in.text + length + 1) &&
			    !is_noted(entries, entry))
				FG_PUSH(*entries, entry);
			else
				cJSON_Delete(entry);
		}
		fg_lines_close(&in);
	}
	free(file);
	return entries->count - known;
}
