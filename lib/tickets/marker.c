#include "tickets/marker.h"

#include "base/text.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

#define OPENING "<!-- flakeguard:"
#define CLOSING " -->"
#define END_MARK "<!-- /flakeguard -->"

enum { VERSION = 1 };

/* A quotation of a ticket ("> <!-- ...") is not that ticket. */
static const char *find_line(const char *body, const char *start)
{
	for (const char *at = strstr(body, start); at; at = strstr(at + 1, start))
		if (at == body || at[-1] == '\n')
			return at;
	return NULL;
}

/* An old marker may name a test with its secrets. */
static cJSON *with_cleared_tests(cJSON *marker)
{
	cJSON *test;

	cJSON_ArrayForEach (test, fg_json_get(marker, "tests")) {
		struct fg_buf cleared = { 0 };

		if (fg_redact_test_id(&cleared, fg_json_string(test)))
			fg_allocated(cJSON_SetValuestring(test, cleared.data));
		fg_buf_release(&cleared);
	}
	return marker;
}

cJSON *fg_marker_read(const char *body)
{
	const char *start = find_line(body, OPENING), *end = NULL;
	char *json;

	if (!start)
		return NULL;
	long version = strtol(start + strlen(OPENING), &json, 10);

	if (version > VERSION)
		fg_die("a newer FlakeGuard wrote one of the tickets (marker %ld); upgrade this one",
		       version);
	cJSON *marker = version == VERSION ? cJSON_ParseWithOpts(json, &end, false) : NULL;

	if (marker && *fg_json_text(marker, "type") && fg_starts_with(end, CLOSING))
		return with_cleared_tests(marker);
	cJSON_Delete(marker);
	return NULL;
}

/* In JSON these stand only inside strings, where an escape means the same. */
static void add_marker(struct fg_buf *out, const cJSON *marker)
{
	struct fg_buf json = { 0 };

	fg_buf_add_json(&json, marker);
	fg_buf_addf(out, OPENING "%d ", VERSION);
	for (const char *at = json.data; *at; at++)
		if (strchr("<>@#`\x7f", *at) || (*at == '-' && at[1] == '-'))
			fg_buf_addf(out, "\\u%04x", *at);
		else
			fg_buf_addc(out, *at);
	fg_buf_adds(out, CLOSING);
	fg_buf_release(&json);
}

void fg_marker_write(struct fg_buf *out, const char *body, const cJSON *marker, const char *text)
{
	const char *start = find_line(body, OPENING), *rest = body, *end = NULL;

	if (start) {
		fg_buf_add(out, body, (size_t)(start - body));
		rest = start + strcspn(start, "\r\n");
	}
	add_marker(out, marker);
	/* The last, because a test's fenced output may hold one too. */
	for (const char *at = rest; (at = find_line(at, END_MARK)); at += strlen(END_MARK))
		end = at;
	if (text) {
		fg_buf_addf(out, "\n\n%s%s" END_MARK, text, fg_ends_with(text, "\n\n") ? "" : "\n");
		rest = end ? end + strlen(END_MARK) : rest;
	}
	fg_buf_adds(out, rest);
}
