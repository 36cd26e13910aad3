/*
 * Reads and sanitizes the records of fg-screen(1) in an artifact, for fetch/steps/screened.c. A
 * pull request's code may have written the artifact, so nothing in it is trusted.
 */
#include "fetch/steps/steps.h"

#include "io/archive.h"
#include "io/jsonl.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>

#define PREFIX "flakeguard-screen"

enum { UNPACKED_LIMIT = 32 << 20, LONGEST_TEXT = 4000, LONGEST_NAME = 200 };

bool fg_fetch_is_screened_artifact(const struct fg_ci_artifact *artifact)
{
	return !artifact->whole_job && fg_starts_with(artifact->name, PREFIX);
}

/* Among all a job's files, they are those with such a name, or in a folder with one. */
static bool is_screened_file(const char *path)
{
	return path && fg_ends_with(path, ".jsonl") &&
	       (fg_starts_with(path, PREFIX) || strstr(path, "/" PREFIX));
}

/* Joins the artifact's files in `text`. Returns NULL, or what is wrong. */
static const char *unpack(struct fg_buf *text, const struct fg_buf *bytes, bool whole_job)
{
	struct fg_stream in = fg_stream_of_bytes(fg_buf_text(bytes), bytes->length);
	struct fg_archive archive;
	struct fg_stream *member = &archive.member;

	fg_archive_open(&archive, &in, -1, FG_ARCHIVE_ALLOWANCE);
	while (text->length <= UNPACKED_LIMIT && !member->problem && fg_archive_next(&archive)) {
		if (whole_job && !is_screened_file(archive.name))
			continue;
		for (size_t held;
		     text->length <= UNPACKED_LIMIT && (held = fg_stream_peek(member, 1));
		     member->next += held)
			fg_buf_add(text, member->next, held);
		fg_buf_addc(text, '\n');
	}
	bool unreadable = archive.problem || archive.is_empty || member->problem;

	fg_archive_close(&archive);
	if (text->length > UNPACKED_LIMIT)
		return "it unpacks to over 32 MB";
	return unreadable && (!whole_job || text->length) ? "it is empty or damaged" : NULL;
}

static void keep_text(cJSON *to, const cJSON *from, const char *key, size_t limit)
{
	char *text =
		fg_strndup(fg_json_text(from, key), FG_MIN(strlen(fg_json_text(from, key)), limit));

	fg_json_set_nonempty(to, key, text);
	free(text);
}

static void keep_texts(cJSON *to, const cJSON *from, const char *key)
{
	cJSON *kept = fg_json_set_array(to, key);
	const cJSON *item;

	cJSON_ArrayForEach (item, fg_json_get(from, key))
		if (*fg_json_string(item) && strlen(fg_json_string(item)) <= LONGEST_TEXT)
			fg_json_set_text(kept, NULL, fg_json_string(item));
}

/* A new record with the allowed keys of `given` and those of `origin`; NULL for any other kind. */
static cJSON *sanitize_record(const cJSON *given, const cJSON *origin, fg_time time)
{
	static const char *const names[] = { "suite", "cell", "verdict", "result", "signature" };
	const cJSON *from = fg_json_get(given, "screen");
	const char *test = fg_json_text(given, "test");
	bool of_test = fg_json_is(given, "kind", "test") && *test && strlen(test) <= LONGEST_TEXT;

	if (!cJSON_IsObject(from) || !(of_test || fg_json_is(given, "kind", "summary")))
		return NULL;
	cJSON *record = fg_record_new(of_test ? "test" : "summary");

	fg_json_set_nonempty(record, "test", of_test ? test : "");
	fg_json_set_time(record, "as_of", time);
	keep_text(record, given, "file", LONGEST_NAME);
	cJSON *screen = fg_json_set(record, "screen", fg_allocated(cJSON_Duplicate(origin, true)));

	for (size_t i = 0; i < FG_LENGTH(names); i++)
		keep_text(screen, from, names[i], LONGEST_NAME);
	keep_texts(screen, from, of_test ? "flags" : "passed");
	if (of_test) {
		keep_text(screen, from, "message", LONGEST_TEXT);
		if (fg_json_get(from, "aliases"))
			keep_texts(screen, from, "aliases");
		fg_json_set_flag(screen, "red", fg_json_flag(from, "red"));
	} else {
		fg_json_set_count(screen, "attempt", FG_MAX(fg_json_count(from, "attempt"), 1));
	}
	return record;
}

static const char *sanitize_lines(struct fg_buf *out, char *text, const cJSON *origin, fg_time time)
{
	long summaries = 0;

	for (char *line; (line = strsep(&text, "\n"));) {
		if (!*fg_trim(line))
			continue;
		cJSON *given = fg_json_parse(line, strlen(line));
		cJSON *record = sanitize_record(given, origin, time);

		cJSON_Delete(given);
		if (!record)
			return "it holds something other than the records of fg-screen";
		summaries += fg_json_is(record, "kind", "summary");
		fg_jsonl_add(out, record);
		cJSON_Delete(record);
	}
	return summaries ? NULL : "it holds no summary from fg-screen";
}

const char *fg_fetch_read_screened(struct fg_buf *out, const struct fg_buf *bytes,
				   const struct fg_ci_run *run,
				   const struct fg_ci_artifact *artifact)
{
	cJSON *origin = fg_json_object();
	struct fg_buf text = { 0 };
	const char *problem = unpack(&text, bytes, artifact->whole_job);

	fg_json_set_text(origin, "run", run->id.text);
	fg_json_set_text(origin, "branch", run->branch);
	fg_json_set_nonempty(origin, "commit", run->commit);
	fg_json_set_nonempty(origin, "url", run->url);
	if (!problem && (text.length || !artifact->whole_job))
		problem = sanitize_lines(out, text.data, origin,
					 FG_MAX(artifact->created, run->created));
	fg_buf_release(&text);
	cJSON_Delete(origin);
	return problem;
}

void fg_fetch_keep_screened(struct fg_fetch_session *session, const struct fg_ci_run *run,
			    struct fg_ci_artifact *artifact)
{
	struct fg_buf lines = { 0 };

	if (session->settings->run || run->untrusted || !fg_fetch_is_recent(session, run))
		return;
	const char *problem = fg_fetch_read_screened(&lines, &session->bytes, run, artifact);
	char *label = fg_fetch_artifact_label(run, artifact);
	char *name = fg_format(FG_STORE_NEW_SCREENED "/%s.jsonl", artifact->id.text);

	if (problem)
		fg_fetch_warn(session, NULL, "warning: skipped %s%s: %s",
			      artifact->whole_job ? "the records in " : "", label, problem);
	else if (lines.length)
		fg_store_write(session->store, name, lines.data, lines.length);
	artifact->has_screened = artifact->whole_job && !problem && lines.length;
	fg_buf_release(&lines);
	free(label);
	free(name);
}
