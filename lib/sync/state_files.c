#include "sync/state_files.h"

#include "base/sha256.h"
#include "io/files.h"
#include "io/json.h"
#include "store/jsonl/snapshots.h"
#include "store/store.h"
#include "store/tables/cutoff.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <utime.h>

enum merge {
	STAYS,	     /* it is not sent */
	JOB_RECORDS, /* files of records that no sweep has read yet */
	LINES,	     /* the union of the lines */
	TOMBSTONES,
	LATEST_TIME,
	LAST_CHANGE,
};

enum { MAX_NAME = 200 };

/* A folder stands for all that is below it. The first row that fits a name decides. */
static const struct state_file {
	const char *name;
	enum merge merge;
	bool is_folder;
} table[] = {
	{ FG_STORE_HTTP_CACHE, STAYS, true }, /* a service's replies, which nothing has redacted */
	{ FG_STORE_MODEL_CACHE, STAYS, true },	 { FG_STORE_NEW_SCREENED, JOB_RECORDS, true },
	{ FG_STORE_SCREENED, LINES, false },	 { FG_STORE_LEDGER, LINES, false },
	{ FG_STORE_LOGS, LINES, false },	 { FG_STORE_TOMBSTONES, TOMBSTONES, true },
	{ FG_STORE_CUTOFF, LATEST_TIME, false }, { FG_STORE_INCOMPLETE, LAST_CHANGE, false },
	{ FG_STORE_MODEL, LAST_CHANGE, true },	 { FG_STORE_TICKETS, LAST_CHANGE, false },
	{ FG_STORE_FETCHED, LAST_CHANGE, true }, { FG_STORE_FINDINGS, LINES, false },
};

/* No part of such a name is "..", or starts with a dot at all. */
static bool is_plain(const char *name)
{
	static const char letters[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.~+=@%,/";

	return strlen(name) <= MAX_NAME && !name[strspn(name, letters)] && !strstr(name, "/.") &&
	       !strstr(name, "//") && !fg_ends_with(name, "/");
}

static enum merge merge_of(const char *name)
{
	for (size_t i = 0; i < FG_LENGTH(table) && is_plain(name); i++) {
		const char *below = fg_path_inside(name, table[i].name);

		if (below)
			return table[i].is_folder == !!*below ? table[i].merge : STAYS;
	}
	return STAYS;
}

static void collect(struct fg_bundle *bundle, const char *store, const char *name)
{
	char *path = fg_store_path(store, name);
	fg_strings names = { 0 };
	struct stat status;
	bool exists = fg_exists(path) && !stat(path, &status);

	if (exists && S_ISREG(status.st_mode) && merge_of(name) != STAYS) {
		fg_read_file(path, fg_bundle_add(bundle, name));
		*fg_bundle_time(bundle, name) = status.st_mtime;
	} else if (exists && S_ISDIR(status.st_mode)) {
		fg_list_folder(path, &names);
	}
	for (size_t i = 0; i < names.count; i++) {
		char *below = fg_store_path(name, names.items[i]);

		collect(bundle, store, below);
		free(below);
	}
	fg_strings_release(&names);
	free(path);
}

void fg_state_files_collect(struct fg_bundle *bundle, const char *store, bool for_job)
{
	for (size_t i = 0; i < FG_LENGTH(table); i++)
		if (for_job ? table[i].merge == JOB_RECORDS : table[i].merge != STAYS)
			collect(bundle, store, table[i].name);
}

bool fg_state_files_need_head(const char *store)
{
	for (size_t i = 0; i < FG_LENGTH(table); i++)
		if (table[i].merge != JOB_RECORDS && fg_store_has(store, table[i].name))
			return true;
	return false;
}

/* One bad line would stop every later sweep, so such a file is not let in. */
static bool is_json_lines(const struct fg_buf *bytes)
{
	const char *at = fg_buf_text(bytes);
	bool valid = fg_utf8_valid(at, bytes->length);

	for (size_t length; valid && *at; at += length + !!at[length]) {
		char *line = fg_strndup(at, length = strcspn(at, "\n"));
		cJSON *record = cJSON_ParseWithOpts(line, NULL, true);

		valid = !length || cJSON_IsObject(record);
		cJSON_Delete(record);
		free(line);
	}
	return valid;
}

/* Two jobs may have used one name, so these are named again by their contents. */
static void add_named_by_hash(const char *store, const char *folder, const char *suffix,
			      const struct fg_buf *bytes)
{
	char *name = fg_format("%s/%s%s", folder,
			       fg_sha256(fg_buf_text(bytes), bytes->length, FG_SHA256_DIGITS).hex,
			       suffix);

	if (!fg_store_has(store, name))
		fg_store_write(store, name, fg_buf_text(bytes), bytes->length);
	free(name);
}

static void raise_cutoff(const char *store, const struct fg_buf *bytes)
{
	char *text = fg_strdup(fg_buf_text(bytes));
	fg_time cutoff;

	/* One in the future would keep new results out. */
	if (!fg_parse_time(fg_trim(text), &cutoff) && cutoff <= fg_time_now() &&
	    cutoff > fg_cutoff_read(store))
		fg_cutoff_write(store, cutoff);
	free(text);
}

void fg_state_files_add_job_records(const char *store, const struct fg_bundle *theirs)
{
	for (uint32_t i = 0; i < theirs->files.count; i++) {
		const char *name = fg_map_key(&theirs->names, i);

		if (merge_of(name) != JOB_RECORDS)
			continue;
		if (is_json_lines(&theirs->files.items[i]))
			add_named_by_hash(store, FG_STORE_NEW_SCREENED, ".jsonl",
					  &theirs->files.items[i]);
		else
			fg_warn("warning: left out %s from the remote, which is not JSON lines",
				name);
	}
}

void fg_state_files_unite(const char *store, const struct fg_bundle *theirs, const char *scratch)
{
	char *other = fg_store_path(scratch, "lines");
	bool has_lines = false;

	fg_state_files_add_job_records(store, theirs);
	for (uint32_t i = 0; i < theirs->files.count; i++) {
		const char *name = fg_map_key(&theirs->names, i);
		const struct fg_buf *bytes = &theirs->files.items[i];
		enum merge merge = merge_of(name);

		if (merge == TOMBSTONES)
			add_named_by_hash(store, FG_STORE_TOMBSTONES, ".tsv", bytes);
		else if (merge == LATEST_TIME)
			raise_cutoff(store, bytes);
		else if (merge == LINES)
			fg_store_write(other, name, fg_buf_text(bytes), bytes->length);
		has_lines |= merge == LINES;
	}
	if (has_lines)
		fg_snapshots_merge(store, other);
	fg_store_remove(other);
	free(other);
}

/* It keeps its time, by which fg-fetch removes old files. */
static void write_file(const char *store, const char *name, const struct fg_buf *bytes,
		       time_t modified)
{
	char *path = fg_store_path(store, name);

	/* There are thousands of these, and one that is cut short is only fetched again. */
	if (fg_path_inside(name, FG_STORE_FETCHED_RUNS))
		fg_transport_write(store, name, fg_buf_text(bytes), bytes->length);
	else
		fg_replace_file(path, fg_buf_text(bytes), bytes->length);
	utime(path, &(struct utimbuf){ modified, modified });
	free(path);
}

static void update_file(const char *store, const char *name, const struct fg_bundle *base,
			const struct fg_bundle *theirs)
{
	const struct fg_buf *before = fg_bundle_find(base, name),
			    *after = fg_bundle_find(theirs, name);
	struct fg_buf ours = { 0 };

	if (merge_of(name) != LAST_CHANGE || fg_bundle_files_equal(before, after))
		return;
	if (fg_bundle_files_equal(fg_store_read(store, name, &ours) ? &ours : NULL, before)) {
		if (after)
			write_file(store, name, after, *fg_bundle_time(theirs, name));
		else
			fg_store_remove_in(store, name);
	}
	fg_buf_release(&ours);
}

void fg_state_files_update(const char *store, const struct fg_bundle *base,
			   const struct fg_bundle *theirs)
{
	for (uint32_t i = 0; i < theirs->files.count; i++)
		update_file(store, fg_map_key(&theirs->names, i), base, theirs);
	for (uint32_t i = 0; i < base->files.count; i++)
		if (!fg_bundle_find(theirs, fg_map_key(&base->names, i)))
			update_file(store, fg_map_key(&base->names, i), base, theirs);
}
