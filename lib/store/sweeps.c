#include "store/sweeps.h"

#include "base/files.h"
#include "store/store.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Mirrors the store; the replay script of pipelines/lib/stages.sh looks there. */
#define JOINED "sweeps/.joined"

static bool holds(const char *folder, const char *name)
{
	char *path = fg_format("%s/%s", folder, name);
	bool found = fg_exists(path);

	free(path);
	return found;
}

static void remove_from(const char *folder, const char *name)
{
	char *path = fg_format("%s/%s", folder, name);

	fg_store_remove(path);
	free(path);
}

void fg_store_keep_joined(const char *store, const char *segment)
{
	char *path = fg_format("%s/" JOINED "%s", store, segment + strlen(store));

	if (!holds(store, "sweeps")) {
		fg_store_remove(segment);
	} else {
		fg_make_parent(path);
		if (rename(segment, path))
			fg_store_remove(segment);
	}
	free(path);
}

void fg_store_remove_joined(const char *store)
{
	remove_from(store, JOINED);
}

/* `below` is a path in the store, and `scripts` the text of every saved sweep's replay. */
static void trim_joined(const char *store, const char *below, const char *scripts)
{
	char *path = fg_format("%s/" JOINED "%s", store, below);
	fg_strings names = { 0 };

	if (fg_is_folder(path))
		fg_list_folder(path, &names);
	else if (!strstr(scripts, below))
		fg_store_remove(path);
	for (size_t i = 0; i < names.count; i++) {
		char *inner = fg_format("%s/%s", below, names.items[i]);

		trim_joined(store, inner, scripts);
		free(inner);
	}
	fg_strings_release(&names);
	free(path);
}

/* 20260601T080000Z. Any other name is the latest link, or a copy that somebody wants kept. */
static bool is_sweep_name(const char *name)
{
	for (const char *shape = "00000000T000000Z"; *shape; shape++, name++)
		if (*shape == '0' ? !isdigit((unsigned char)*name) : *name != *shape)
			return false;
	return !*name;
}

void fg_store_trim_sweeps(const char *store, long keep)
{
	char *folder = fg_format("%s/sweeps", store), *link = fg_format("%s/latest", folder);
	char latest[NAME_MAX + 1] = "";
	fg_strings names = { 0 };
	struct fg_buf scripts = { 0 };
	long kept = readlink(link, latest, NAME_MAX) > 0;

	if (fg_is_folder(folder))
		fg_list_folder(folder, &names);
	for (size_t i = names.count; i--;)
		if (is_sweep_name(names.items[i]) && !fg_equal(names.items[i], latest) &&
		    ++kept > keep)
			remove_from(folder, names.items[i]);
	for (size_t i = 0; i < names.count && holds(store, JOINED); i++) {
		char *script = fg_format("%s/%s/replay", folder, names.items[i]);

		if (fg_exists(script))
			fg_read_file(script, &scripts);
		free(script);
	}
	trim_joined(store, "", fg_buf_text(&scripts));
	fg_buf_release(&scripts);
	fg_strings_release(&names);
	free(link);
	free(folder);
}
