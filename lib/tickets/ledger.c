#include "tickets/ledger.h"

#include "io/files.h"
#include "io/jsonl.h"
#include "secrets/redact.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PENDING "%s.pending"

enum { VERSION = 1 };

struct line {
	long v, number;
	const char *id;
	struct fg_ledger_entry entry;
};

#define ENTRY_KEY(name, type, when) FG_KEY_AS(#name, struct line, entry.name, type, when)
#define MARKER_KEY(name, type, when)                                                               \
	FG_KEY_AS(#name, struct line, entry.ticket.marker.name, type, when)
#define MARKER_OBJECT(name, inner)                                                                 \
	MARKER_KEY(name, OBJECT, HAS),                                                             \
		.schema = &(inner),                                                                \
		.has_offset = offsetof(struct line, entry.ticket.marker.has_##name)

/* clang-format off */
static const struct fg_schema schema = FG_SCHEMA(
	struct line,
	{ FG_KEY(struct line, v, COUNT, REQUIRED) },
	{ ENTRY_KEY(time, TIME, OPTIONAL) },
	{ ENTRY_KEY(test, TEXT, OPTIONAL) },
	{ ENTRY_KEY(action, ENUM, ALWAYS), .names = fg_action_names },
	{ FG_KEY_AS("outcome", struct line, entry.outcome_name, TEXT, REQUIRED) },
	{ MARKER_KEY(reason, TEXT, OPTIONAL) },
	{ MARKER_KEY(group, TEXT, OPTIONAL) },
	{ MARKER_OBJECT(onset, fg_marker_run_schema) },
	{ MARKER_OBJECT(last_failure, fg_marker_run_schema) },
	{ FG_KEY_AS("url", struct line, entry.ticket.url, TEXT, OPTIONAL) },
	{ FG_KEY(struct line, number, COUNT, OPTIONAL) },
	{ FG_KEY(struct line, id, TEXT, OPTIONAL) },
	{ FG_KEY_AS("type", struct line, entry.ticket.marker.type_name, TEXT, OPTIONAL) },
	{ ENTRY_KEY(repo, TEXT, OPTIONAL) },
	{ MARKER_KEY(signature, TEXT, OPTIONAL) },
	{ MARKER_OBJECT(screen, fg_marker_screen_schema) });
/* clang-format on */

/* Gives a line that names no ticket the type and state of the ticket that it stands in for. */
static void set_local_ticket(struct fg_ledger_entry *entry)
{
	struct fg_ticket *ticket = &entry->ticket;

	ticket->origin = FG_TICKET_LOCAL;
	if (ticket->marker.has_screen) {
		ticket->marker.type = FG_TICKET_TRACKING;
	} else if (entry->outcome == FG_OUTCOME_RELEASED) {
		ticket->marker.type = FG_TICKET_RELEASE;
		ticket->state = FG_TICKET_MERGED;
	} else if (entry->action == FG_ACTION_QUARANTINE) {
		ticket->marker.type = FG_TICKET_QUARANTINE;
		ticket->state = FG_TICKET_MERGED;
	}
}

static void redact_test(struct fg_ledger_entry *entry, struct fg_arena *arena)
{
	struct fg_buf redacted = { 0 };

	if (fg_redact_test_id(&redacted, entry->test)) {
		entry->former_key = fg_test_key_unredacted(entry->test);
		entry->test = fg_arena_strdup(arena, redacted.data);
	}
	fg_buf_release(&redacted);
}

/* Fills in what follows from the keys of the line. */
static void complete_entry(struct line *line, struct fg_arena *arena)
{
	struct fg_ledger_entry *entry = &line->entry;
	struct fg_ticket *ticket = &entry->ticket;
	struct fg_marker *marker = &ticket->marker;

	redact_test(entry, arena);
	entry->outcome = fg_outcome_named(entry->outcome_name);
	FG_LIST_ADD(arena, marker->tests, entry->test);
	marker->as_of = entry->time;
	marker->type =
		*marker->type_name ? fg_ticket_type_named(marker->type_name) : FG_TICKET_ISSUE;
	ticket->id = fg_ticket_id(fg_ticket_kind_of(marker->type), line->number, line->id);
	ticket->origin = FG_TICKET_FROM_LEDGER;
	ticket->state = entry->outcome == FG_OUTCOME_CLOSED ? FG_TICKET_CLOSED : FG_TICKET_OPEN;
	if (!*marker->type_name && !*ticket->id.text)
		set_local_ticket(entry);
}

/*
 * Takes `json`, which is NULL if the line is not JSON. An optional key of the wrong type reads as
 * absent, because earlier releases copied such keys from records without checking them.
 */
static struct fg_ledger_entry parse_entry(const struct fg_lines *in, cJSON *json,
					  struct fg_arena *arena)
{
	struct line line = { .entry.ticket = fg_ticket_new(FG_TICKET_ISSUE) };

	fg_schema_read(&schema, json, &line, arena);
	cJSON_Delete(json);
	complete_entry(&line, arena);
	if (line.v > VERSION)
		fg_lines_die(in, "a newer FlakeGuard wrote this line (v %ld); upgrade this one",
			     line.v);
	if (!line.v || !(*line.entry.test || *line.entry.ticket.id.text) ||
	    !*line.entry.outcome_name)
		fg_lines_die(in,
			     "not a ledger line: expected a JSON object with v, test and outcome; "
			     "mend or delete the line");
	return line.entry;
}

/* Whether a crash may have cut the line short. Some file systems fill such a write with NULs. */
static bool is_torn(const struct fg_lines *in)
{
	return in->unfinished && (in->text[0] == '{' || !in->text[0]);
}

void fg_ledger_read(struct fg_ledger *ledger, const char *path)
{
	struct fg_lines in;

	if (!path || !fg_exists(path))
		return;
	fg_lines_open(&in, path);
	while (fg_lines_next(&in)) {
		cJSON *json = fg_jsonl_parse(&in);

		if (json || (!is_torn(&in) && *fg_trim(in.text)))
			FG_PUSH(ledger->entries, parse_entry(&in, json, &ledger->arena));
	}
	fg_lines_close(&in);
}

void fg_ledger_release(struct fg_ledger *ledger)
{
	free(ledger->entries.items);
	fg_arena_release(&ledger->arena);
	*ledger = (struct fg_ledger){ 0 };
}

static cJSON *to_json(const struct fg_ledger_entry *entry)
{
	long number = fg_ticket_id_number(&entry->ticket.id);
	struct line line = { VERSION, number, number ? "" : entry->ticket.id.text, *entry };
	char *test = fg_redacted_test_id(entry->test);
	cJSON *json = fg_json_object();

	line.entry.test = test;
	line.entry.outcome_name = fg_outcome_name(entry->outcome);
	/* These keys tell the two sorts of line apart. */
	if (entry->ticket.origin == FG_TICKET_LOCAL)
		line.entry.ticket.marker.type_name = "";
	else
		line.entry.ticket.marker.has_screen = false;
	fg_schema_write(&schema, &line, json);
	free(test);
	return json;
}

static void add_line(struct fg_buf *out, cJSON *json)
{
	fg_jsonl_add(out, json);
	cJSON_Delete(json);
}

void fg_ledger_format(struct fg_buf *out, const struct fg_ledger_entry *entry)
{
	add_line(out, to_json(entry));
}

void fg_ledger_format_record(struct fg_buf *out, const struct fg_record *record, fg_time now,
			     enum fg_action action, enum fg_outcome outcome)
{
	/* These are copied whole, since people read the ledger too. */
	static const char *const copied[] = { "verdict", "reason",	 "group",
					      "onset",	 "last_failure", "url" };
	struct fg_ledger_entry entry = { .time = record->as_of == FG_NO_TIME ? now : record->as_of,
					 .test = record->test->test,
					 .action = action,
					 .outcome = outcome,
					 .ticket = fg_ticket_new(FG_TICKET_ISSUE) };

	entry.ticket.origin = FG_TICKET_LOCAL;
	cJSON *json = to_json(&entry);

	for (size_t i = 0; i < FG_LENGTH(copied); i++)
		fg_json_copy(json, copied[i], record->json, copied[i]);
	add_line(out, json);
}

/* A last line that lacks only its newline is kept, because the reader accepts it. */
static void repair_last_line(int fd, const char *path)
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
	repair_last_line(fd, path);
	fg_write_all(fd, path, lines->data, lines->length);
	if (fsync(fd))
		fg_die_errno("cannot write %s", path);
}

void fg_ledger_add_pending(struct fg_buf *pending, const char *ledger_line,
			   const struct fg_quarantine_line *line)
{
	fg_buf_addf(pending, "%.*s\t", (int)strcspn(ledger_line, "\n"), ledger_line);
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

/* Whether the test's line on the list is `expected`, which is "" for no line. */
static bool edit_happened(const struct fg_quarantine *list, const char *test, const char *expected)
{
	const struct fg_quarantine_line *line = fg_quarantine_first(list, test);
	struct fg_buf text = { 0 };

	if (line)
		fg_quarantine_format(&text, line);
	bool same = fg_equal(fg_buf_text(&text), expected);

	fg_buf_release(&text);
	return same;
}

/* The same outcome can recur with the same time, so only the test's last entry is compared. */
static bool is_in_ledger(const struct fg_ledger *ledger, const struct fg_ledger_entry *pending)
{
	for (size_t i = ledger->entries.count; i--;) {
		const struct fg_ledger_entry *entry = &ledger->entries.items[i];

		if (fg_equal(entry->test, pending->test) && !entry->ticket.marker.has_screen)
			return entry->time == pending->time && entry->outcome == pending->outcome &&
			       fg_equal(entry->ticket.marker.reason, pending->ticket.marker.reason);
	}
	return false;
}

void fg_ledger_recover(struct fg_ledger *ledger, const char *path, const struct fg_quarantine *list,
		       struct fg_buf *lines)
{
	char *file = path ? fg_format(PENDING, path) : NULL;
	struct fg_lines in;

	if (file && fg_exists(file)) {
		fg_lines_open(&in, file);
		while (fg_lines_next(&in)) {
			size_t length = strcspn(in.text, "\t");
			struct fg_ledger_entry entry =
				parse_entry(&in, fg_json_parse(in.text, length), &ledger->arena);

			if (!in.text[length] ||
			    !edit_happened(list, entry.test, in.text + length + 1) ||
			    is_in_ledger(ledger, &entry))
				continue;
			FG_PUSH(ledger->entries, entry);
			if (lines)
				fg_buf_addf(lines, "%.*s\n", (int)length, in.text);
		}
		fg_lines_close(&in);
	}
	free(file);
}
