#include "store/sweeps/trim.h"

#include "io/files.h"
#include "store/store.h"
#include "store/sweeps/gzip.h"

#include <ctype.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The saved sweeps may take the larger of these: bytes, and a multiple of the history. */
enum { MIN_BUDGET = 20 * 1000 * 1000, TIMES_HISTORY = 10 };

/* Removes the superseded segments under `below` that no replay script in `scripts` names. */
static void remove_unread_below(const char *store, const char *below, const char *scripts)
{
	char *path = fg_format("%s/" FG_STORE_SUPERSEDED "%s", store, below);
	fg_strings names = { 0 };

	if (fg_is_folder(path))
		fg_list_folder(path, &names);
	else if (!strstr(scripts, below))
		fg_store_remove(path);
	for (size_t i = 0; i < names.count; i++) {
		char *inner = fg_format("%s/%s", below, names.items[i]);

		remove_unread_below(store, inner, scripts);
		free(inner);
	}
	fg_strings_release(&names);
	free(path);
}

/* Whether it is like 20260601T080000Z. The user may have renamed a sweep to keep it. */
static bool is_sweep_name(const char *name)
{
	for (const char *shape = "00000000T000000Z"; *shape; shape++, name++)
		if (*shape == '0' ? !isdigit((unsigned char)*name) : *name != *shape)
			return false;
	return !*name;
}

/* Removes the superseded segments that no saved sweep reads. */
static void remove_unread_segments(const char *store, const char *folder)
{
	fg_strings names = { 0 };
	struct fg_buf scripts = { 0 };

	if (!fg_store_has(store, FG_STORE_SUPERSEDED))
		return;
	fg_list_folder(folder, &names);
	for (size_t i = 0; i < names.count; i++) {
		char *script = fg_format("%s/" FG_SWEEP_REPLAY, names.items[i]);

		fg_store_read(folder, script, &scripts);
		free(script);
	}
	remove_unread_below(store, "", fg_buf_text(&scripts));
	fg_buf_release(&scripts);
	fg_strings_release(&names);
}

/* The bytes in the file or folder `name` of `folder`; 0 if there is none. */
static int64_t size_of(const char *folder, const char *name)
{
	char *path = fg_format("%s/%s", folder, name);
	struct stat status;
	fg_strings names = { 0 };
	int64_t size = 0;

	if (!lstat(path, &status)) {
		size = status.st_size;
		if (S_ISDIR(status.st_mode))
			fg_list_folder(path, &names);
	}
	for (size_t i = 0; i < names.count; i++)
		size += size_of(path, names.items[i]);
	fg_strings_release(&names);
	free(path);
	return size;
}

/* The replay scripts that older releases wrote do not look for compressed files. */
static bool replays_compressed(const char *sweep)
{
	struct fg_buf script = { 0 };

	fg_store_read(sweep, FG_SWEEP_REPLAY, &script);
	bool does = strstr(fg_buf_text(&script), "$word.gz") != NULL;

	fg_buf_release(&script);
	return does;
}

/*
 * Compresses the stages' outputs until the sweep takes no more than `budget` bytes. It gives up on
 * a full disk, so that removing sweeps can make room.
 */
static void compress_sweep(const char *folder, const char *name, int64_t budget)
{
	/* The outputs that people read with other tools are compressed last. */
	static const char *const stages[] = { "cause",	"blame", "ask",	  "classify",
					      "regate", "act",	 "stats", "gate" };
	char *sweep = fg_format("%s/%s", folder, name);
	bool ok = true;

	for (size_t i = 0; ok && i < FG_LENGTH(stages) && size_of(folder, name) > budget; i++) {
		char *path = fg_format("%s/%s.jsonl", sweep, stages[i]);

		if (fg_exists(path) && replays_compressed(sweep)) {
			fg_atomic_file_remove_stale(sweep);
			ok = fg_gzip_file(path);
		}
		free(path);
	}
	free(sweep);
}

struct saved {
	const char *store;
	char *folder;
	char latest[NAME_MAX + 1]; /* its name, or "" */
	fg_strings older;	   /* the others' names, oldest first */
	size_t removed;		   /* how many of those are gone */
};

static void list_saved(struct saved *saved)
{
	char *link = fg_store_path(saved->store, FG_STORE_LATEST_SWEEP);
	fg_strings names = { 0 };

	if (readlink(link, saved->latest, NAME_MAX) < 0)
		*saved->latest = '\0';
	fg_list_folder(saved->folder, &names);
	for (size_t i = 0; i < names.count; i++)
		if (is_sweep_name(names.items[i]) && !fg_equal(names.items[i], saved->latest))
			fg_strings_add(&saved->older, names.items[i]);
	fg_strings_release(&names);
	free(link);
}

static int64_t total_size(const struct saved *saved)
{
	int64_t size = size_of(saved->store, FG_STORE_SUPERSEDED);

	for (size_t i = saved->removed; i < saved->older.count; i++)
		size += size_of(saved->folder, saved->older.items[i]);
	return size + (*saved->latest ? size_of(saved->folder, saved->latest) : 0);
}

static void fit_in(struct saved *saved, int64_t budget)
{
	const fg_strings *older = &saved->older;

	for (size_t i = saved->removed; i < older->count && total_size(saved) > budget; i++)
		compress_sweep(saved->folder, older->items[i], 0);
	/* The latest gets 3/4 of the budget, so that it does not push out all the others. */
	if (total_size(saved) > budget &&
	    (is_sweep_name(saved->latest) || fg_equal(saved->latest, FG_SWEEP_UNDATED)))
		compress_sweep(saved->folder, saved->latest, budget / 4 * 3);
	while (saved->removed < older->count && total_size(saved) > budget) {
		fg_store_remove_in(saved->folder, older->items[saved->removed++]);
		remove_unread_segments(saved->store, saved->folder);
	}
}

void fg_sweeps_trim(const char *store, long keep)
{
	struct saved saved = { .store = store, .folder = fg_store_path(store, FG_STORE_SWEEPS) };

	if (fg_is_folder(saved.folder)) {
		list_saved(&saved);
		size_t keep_older = (size_t)FG_MAX(keep - (*saved.latest != '\0'), 0);

		while (saved.older.count - saved.removed > keep_older)
			fg_store_remove_in(saved.folder, saved.older.items[saved.removed++]);
		remove_unread_segments(store, saved.folder);
		fit_in(&saved, FG_MAX(MIN_BUDGET,
				      TIMES_HISTORY * size_of(store, FG_STORE_OBSERVATIONS "/")));
	}
	fg_strings_release(&saved.older);
	free(saved.folder);
}
