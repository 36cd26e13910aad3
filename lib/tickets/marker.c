#include "tickets/marker.h"

#include "base/text.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

#define OPENING "<!-- flakeguard:"
#define CLOSING " -->"
#define END_MARK "<!-- /flakeguard -->"

const char *const fg_ticket_type_names[FG_TICKET_TYPES] = { "issue",   "tracking", "quarantine",
							    "release", "log",	   "review",
							    "digest",  "unknown" };

/* clang-format off */
const struct fg_schema fg_marker_run_schema = FG_SCHEMA(
	struct fg_marker_run,
	{ FG_KEY(struct fg_marker_run, commit, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_marker_run, run, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_marker_run, time, TIME, OPTIONAL) });

const struct fg_schema fg_marker_screen_schema = FG_SCHEMA(
	struct fg_marker_screen,
	{ FG_KEY(struct fg_marker_screen, signatures, TEXTS, ALWAYS) },
	{ FG_KEY(struct fg_marker_screen, last_flake, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_marker_screen, told, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_marker_screen, opened, FLAG, OPTIONAL) },
	{ FG_KEY(struct fg_marker_screen, suite, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_marker_screen, relapsed, FLAG, OPTIONAL) },
	{ FG_KEY(struct fg_marker_screen, closed, TIME, OPTIONAL) });

const struct fg_schema fg_marker_log_schema = FG_SCHEMA(
	struct fg_marker_log,
	{ FG_KEY(struct fg_marker_log, last, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_marker_log, job, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_marker_log, reopened, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_marker_log, closed, TIME, OPTIONAL) });

static const struct fg_schema ended_schema = FG_SCHEMA(
	struct fg_marker_ended,
	{ FG_KEY(struct fg_marker_ended, as_of, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_marker_ended, by, TEXT, OPTIONAL) });

static const struct fg_schema schema = FG_SCHEMA(
	struct fg_marker,
	{ FG_KEY_AS("type", struct fg_marker, type_name, TEXT, REQUIRED) },
	{ FG_KEY(struct fg_marker, as_of, TIME, OPTIONAL) },
	{ FG_KEY(struct fg_marker, group, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_marker, reason, TEXT, OPTIONAL) },
	{ FG_KEY_HAS(struct fg_marker, onset, OBJECT), .schema = &fg_marker_run_schema },
	{ FG_KEY(struct fg_marker, tests, TEXTS, ALWAYS) },
	{ FG_KEY(struct fg_marker, base, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_marker, branch, TEXT, OPTIONAL) },
	{ FG_KEY_HAS(struct fg_marker, last_failure, OBJECT), .schema = &fg_marker_run_schema },
	{ FG_KEY(struct fg_marker, told, TEXTS, OPTIONAL) },
	{ FG_KEY(struct fg_marker, digest, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_marker, signature, TEXT, OPTIONAL) },
	{ FG_KEY_HAS(struct fg_marker, log, OBJECT), .schema = &fg_marker_log_schema },
	{ FG_KEY(struct fg_marker, revision, COUNT, OPTIONAL) },
	{ FG_KEY(struct fg_marker, updated, TIME, OPTIONAL) },
	{ FG_KEY_HAS(struct fg_marker, ended, OBJECT), .schema = &ended_schema },
	{ FG_KEY_HAS(struct fg_marker, screen, OBJECT), .schema = &fg_marker_screen_schema });
/* clang-format on */

enum fg_ticket_type fg_ticket_type_named(const char *name)
{
	enum fg_ticket_type type = 0;

	while (type < FG_TICKET_UNKNOWN && !fg_equal(name, fg_ticket_type_names[type]))
		type++;
	return type;
}

struct fg_marker fg_marker_new(enum fg_ticket_type type)
{
	struct fg_marker marker = { .type = type, .json = "{}" };

	fg_schema_clear(&schema, &marker);
	marker.type_name = fg_ticket_type_names[type];
	return marker;
}

static fg_text_list copy_list(fg_text_list list, struct fg_arena *arena)
{
	fg_text_list copy = { 0 };

	for (size_t i = 0; i < list.count; i++)
		FG_LIST_ADD(arena, copy, list.items[i]);
	return copy;
}

struct fg_marker fg_marker_copy(const struct fg_marker *marker, struct fg_arena *arena)
{
	struct fg_marker copy = *marker;

	copy.tests = copy_list(marker->tests, arena);
	copy.told = copy_list(marker->told, arena);
	copy.screen.signatures = copy_list(marker->screen.signatures, arena);
	return copy;
}

/* It must start a line, so that a quotation of a ticket ("> <!-- ...") is not taken for one. */
static const char *find_line(const char *body, const char *start)
{
	for (const char *at = strstr(body, start); at; at = strstr(at + 1, start))
		if (at == body || at[-1] == '\n')
			return at;
	return NULL;
}

/* Release 0.1 could name a test with the secrets in its id. */
static void redact_tests(struct fg_marker *marker, struct fg_arena *arena)
{
	for (size_t i = 0; i < marker->tests.count; i++) {
		struct fg_buf redacted = { 0 };

		if (fg_redact_test_id(&redacted, marker->tests.items[i]))
			marker->tests.items[i] = fg_arena_strdup(arena, redacted.data);
		fg_buf_release(&redacted);
	}
}

long fg_marker_read(struct fg_marker *marker, const char *body, struct fg_arena *arena)
{
	const char *start = find_line(body, OPENING), *end = NULL;
	char *json;

	if (!start)
		return 0;
	long version = strtol(start + strlen(OPENING), &json, 10);

	if (version != FG_MARKER_VERSION)
		return FG_MAX(version, 0);
	cJSON *object = cJSON_ParseWithOpts(json, &end, false);
	bool whole = *fg_json_text(object, "type") && fg_starts_with(end, CLOSING);

	if (whole) {
		size_t length = (size_t)(end - json);

		fg_schema_read(&schema, object, marker, arena);
		marker->type = fg_ticket_type_named(marker->type_name);
		marker->json = memcpy(fg_arena_alloc(arena, length + 1, 1), json, length);
		redact_tests(marker, arena);
	}
	cJSON_Delete(object);
	return whole ? version : 0;
}

/* Writing replaces an inner object whole, so its unknown keys are copied back from `old`. */
static void keep_unknown_keys(const struct fg_schema_key *key, cJSON *object, const cJSON *old)
{
	cJSON *inner = fg_json_get(object, key->name), *old_inner = fg_json_get(old, key->name);
	const cJSON *member;

	if (!cJSON_IsObject(inner) || !cJSON_IsObject(old_inner))
		return;
	fg_schema_remove(key->schema, old_inner);
	cJSON_ArrayForEach (member, old_inner)
		fg_json_set(inner, member->string, cJSON_Duplicate(member, true));
}

static cJSON *to_json(const struct fg_marker *marker)
{
	cJSON *old = fg_allocated(cJSON_Parse(marker->json));
	cJSON *object = fg_allocated(cJSON_Duplicate(old, true));

	cJSON_DeleteItemFromObjectCaseSensitive(object, "ended"); /* the one key that can go away */
	fg_schema_write(&schema, marker, object);
	for (const struct fg_schema_key *key = schema.keys; key->name; key++)
		if (key->type == FG_SCHEMA_OBJECT)
			keep_unknown_keys(key, object, old);
	cJSON_Delete(old);
	return object;
}

/*
 * It escapes the characters that could end the comment or mention someone. In JSON they occur only
 * inside strings, where an escape means the same.
 */
static void add_marker(struct fg_buf *out, const struct fg_marker *marker)
{
	struct fg_buf json = { 0 };
	cJSON *object = to_json(marker);

	fg_buf_add_json(&json, object);
	cJSON_Delete(object);
	fg_buf_addf(out, OPENING "%d ", FG_MARKER_VERSION);
	for (const char *at = json.data; *at; at++)
		if (strchr("<>@#`\x7f", *at) || (*at == '-' && at[1] == '-'))
			fg_buf_addf(out, "\\u%04x", *at);
		else
			fg_buf_addc(out, *at);
	fg_buf_adds(out, CLOSING);
	fg_buf_release(&json);
}

void fg_marker_write(struct fg_buf *out, const char *body, const struct fg_marker *marker,
		     const char *text)
{
	const char *start = find_line(body, OPENING), *rest = body, *end = NULL;

	if (start) {
		fg_buf_add(out, body, (size_t)(start - body));
		rest = start + strcspn(start, "\r\n");
	}
	add_marker(out, marker);
	/* Take the last end mark, because a test's quoted output may hold one too. */
	for (const char *at = rest; (at = find_line(at, END_MARK)); at += strlen(END_MARK))
		end = at;
	if (text) {
		fg_buf_addf(out, "\n\n%s%s" END_MARK, text, fg_ends_with(text, "\n\n") ? "" : "\n");
		rest = end ? end + strlen(END_MARK) : rest;
	}
	fg_buf_adds(out, rest);
}
