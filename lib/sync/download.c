#include "sync/download.h"

#include "io/files.h"

#include <stdlib.h>

enum { MAX_ROUNDS = 50 };

struct fg_segment_votes fg_segment_votes_count(const fg_sync_files *heads)
{
	struct fg_segment_votes votes = { 0 };

	for (size_t i = 0; i < heads->count; i++)
		for (size_t j = 0; j < heads->items[i].segments.count; j++) {
			uint32_t number =
				fg_map_adds(&votes.paths, heads->items[i].segments.items[j].path);

			if (number >= votes.counts.count)
				FG_PUSH(votes.counts, 0);
			votes.counts.items[number]++;
		}
	return votes;
}

void fg_segment_votes_release(struct fg_segment_votes *votes)
{
	fg_map_release(&votes->paths);
	free(votes->counts.items);
}

static bool is_fetched(const struct fg_download *download, const char *path)
{
	char *local = fg_transport_local_path(download->remote, path);
	bool fetched = fg_is_file(local);

	free(local);
	return fetched;
}

static bool is_local(const struct fg_download *download, const char *segment)
{
	return fg_map_finds(&download->local, fg_file_id_of(segment).hash) != FG_NONE;
}

static bool is_wanted(const struct fg_download *download, const char *path)
{
	if (fg_path_inside(path, FG_AREA_SEGMENTS))
		return !is_local(download, path);
	if (fg_path_inside(path, FG_AREA_INCOMING))
		return download->with_incoming &&
		       fg_map_finds(&download->tracking->incoming, path) == FG_NONE;
	return fg_path_inside(path, FG_AREA_HEADS);
}

/* Segments come with their heads, in one request. Returns whether every listed file came. */
static bool fetch_listed(const struct fg_download *download)
{
	fg_strings wanted = { 0 };
	bool all = true;

	for (size_t i = 0; i < download->listed.count; i++)
		if (is_wanted(download, download->listed.items[i]) &&
		    !is_fetched(download, download->listed.items[i]))
			fg_strings_add(&wanted, download->listed.items[i]);
	fg_transport_get(download->remote, &wanted);
	for (size_t i = 0; i < wanted.count; i++)
		all &= is_fetched(download, wanted.items[i]);
	fg_strings_release(&wanted);
	return all;
}

static _Noreturn void die_of_damage(const struct fg_download *download, const char *path,
				    const char *problem)
{
	fg_die("%s on the remote %s %s; restore it, or push a whole store to a new remote", path,
	       download->remote->shown, problem);
}

static void read_heads(struct fg_download *download)
{
	fg_sync_files_release(&download->heads);
	for (size_t i = 0; i < download->listed.count; i++) {
		const char *path = download->listed.items[i];
		struct fg_sync_file head = { 0 };

		if (!fg_path_inside(path, FG_AREA_HEADS))
			continue;
		if (!fg_bundle_read(&head.bundle, download->remote, path) ||
		    !fg_sync_file_parse(&head))
			die_of_damage(download, path, "is damaged");
		head.path = fg_strdup(path);
		FG_PUSH(download->heads, head);
	}
}

/* Returns whether any segment is missing. With `settled`, no new head explains that; see sync.h. */
static bool check_segments(const struct fg_download *download, bool settled)
{
	struct fg_segment_votes votes = fg_segment_votes_count(&download->heads);
	bool missing = false;

	for (uint32_t i = 0; i < votes.counts.count; i++) {
		const char *path = fg_map_key(&votes.paths, i);
		enum fg_fetched state = is_local(download, path)
						? FG_FETCHED_WHOLE
						: fg_transport_fetched(download->remote, path);

		if (state == FG_FETCHED_DAMAGED)
			die_of_damage(download, path, "is damaged");
		if (state == FG_NOT_FETCHED && settled &&
		    votes.counts.items[i] >= download->heads.count)
			die_of_damage(download, path, "is missing");
		missing |= state == FG_NOT_FETCHED;
	}
	fg_segment_votes_release(&votes);
	return missing;
}

static bool have_same_heads(const fg_strings *before, const fg_strings *after)
{
	long difference = 0;

	for (size_t i = 0; i < before->count; i++)
		difference += !!fg_path_inside(before->items[i], FG_AREA_HEADS);
	for (size_t i = 0; i < after->count; i++) {
		if (!fg_path_inside(after->items[i], FG_AREA_HEADS))
			continue;
		if (!fg_strings_have(before, after->items[i]))
			return false;
		difference--;
	}
	return !difference;
}

/*
 * A listing may miss both a file that is being removed and the head that replaces it. The next one
 * shows that head, so there are always two.
 */
void fg_download_run(struct fg_download *download)
{
	fetch_listed(download);
	for (int round = 0; round < MAX_ROUNDS; round++) {
		fg_strings listed = fg_transport_list(download->remote, NULL);
		bool settled = have_same_heads(&download->listed, &listed);

		fg_strings_release(&download->listed);
		download->listed = listed;
		if (!fetch_listed(download))
			continue;
		read_heads(download);
		if (!check_segments(download, settled) || settled)
			return;
	}
	fg_die("the remote %s keeps changing, or lists files that it does not give; try again later",
	       download->remote->shown);
}
