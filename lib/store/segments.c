#include "store/segments.h"

#include "store/horizon.h"
#include "store/store.h"
#include "store/sweeps.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUFFIX ".tsv.zst"

enum {
	/* A segment is small below this many bytes, or below this share of its table. */
	SMALL_BYTES = 384 << 10,
	SMALL_SHARE = 32,
	FEWEST_JOINED = 4,
	BACKLOG = 32, /* segments */
};

static bool parse_name(const char *name, struct fg_segment *segment)
{
	char *end;

	segment->first = strtol(name, &end, 10);
	if (!isdigit((unsigned char)*name) || *end != '-' || !isdigit((unsigned char)end[1]))
		return false;
	segment->last = strtol(end + 1, &end, 10);
	return fg_equal(end, SUFFIX) && segment->first <= segment->last &&
	       segment->last < INT32_MAX;
}

static int widest_first(const void *a, const void *b)
{
	const struct fg_segment *left = a, *right = b;

	return left->first != right->first ? FG_COMPARE(left->first, right->first)
					   : FG_COMPARE(right->last, left->last);
}

static void set_superseded_aside(struct fg_segments *segments)
{
	size_t kept = 0;

	FG_SORT(segments->live, widest_first);
	for (size_t i = 0; i < segments->live.count; i++) {
		struct fg_segment segment = segments->live.items[i];

		if (kept && segment.last <= segments->live.items[kept - 1].last)
			FG_PUSH(segments->superseded, segment.path);
		else
			segments->live.items[kept++] = segment;
	}
	segments->live.count = kept;
}

void fg_segments_open(struct fg_segments *segments, const char *store,
		      const struct fg_stored_table *table)
{
	const char *slash = strrchr(table->folder, '/');
	fg_strings names = { 0 };

	*segments = (struct fg_segments){
		.table = table,
		.store = store,
		.folder = fg_format("%s/%s", store, table->folder),
		.index_folder = fg_format("%s/index/%s", store, slash ? slash + 1 : table->folder),
	};
	segments->folder_fd = open(segments->folder, O_RDONLY | O_CLOEXEC);
	if (segments->folder_fd >= 0)
		flock(segments->folder_fd, LOCK_SH);
	if (fg_exists(segments->folder))
		fg_list_folder(segments->folder, &names);
	for (size_t i = 0; i < names.count; i++) {
		struct fg_segment segment;

		if (parse_name(names.items[i], &segment)) {
			segment.path = fg_format("%s/%s", segments->folder, names.items[i]);
			FG_PUSH(segments->live, segment);
		} else if (strstr(names.items[i], ".tsv")) {
			fg_die("%s/%s was not written by fg-store; move it out of the store, then "
			       "give it to fg-store add",
			       segments->folder, names.items[i]);
		}
	}
	set_superseded_aside(segments);
	fg_strings_release(&names);
}

void fg_segments_close(struct fg_segments *segments)
{
	for (size_t i = 0; i < segments->live.count; i++)
		free(segments->live.items[i].path);
	free(segments->live.items);
	fg_strings_release(&segments->superseded);
	free(segments->folder);
	free(segments->index_folder);
	if (segments->folder_fd >= 0)
		close(segments->folder_fd);
}

static long long size_of(const struct fg_segment *segment)
{
	struct stat status;

	if (stat(segment->path, &status))
		fg_die_errno("cannot look at %s", segment->path);
	return status.st_size;
}

/* The size is in the name, so that the list of a segment that was rewritten is not believed. */
static char *index_path(const struct fg_segments *segments, const struct fg_segment *segment)
{
	return fg_format("%s/%06ld-%06ld.%lld.zst", segments->index_folder, segment->first,
			 segment->last, size_of(segment));
}

/* Whether a wider segment took over the rows of the one whose list has this name. */
static bool was_superseded(const struct fg_segments *segments, const char *list)
{
	char *end;
	long first = strtol(list, &end, 10), last = *end == '-' ? strtol(end + 1, NULL, 10) : 0;

	for (size_t i = 0; i < segments->live.count; i++) {
		const struct fg_segment *live = &segments->live.items[i];

		if (live->first <= first && last <= live->last)
			return live->first < first || last < live->last;
	}
	return false;
}

static void remove_stale_lists(const struct fg_segments *segments)
{
	struct fg_map wanted = { 0 };
	fg_strings names = { 0 };

	for (size_t i = 0; i < segments->live.count; i++) {
		char *path = index_path(segments, &segments->live.items[i]);

		fg_map_adds(&wanted, path);
		free(path);
	}
	if (fg_exists(segments->index_folder))
		fg_list_folder(segments->index_folder, &names);
	for (size_t i = 0; i < names.count; i++) {
		char *path = fg_format("%s/%s", segments->index_folder, names.items[i]);

		if (fg_map_finds(&wanted, path) == FG_NONE) {
			if (!was_superseded(segments, names.items[i]))
				fg_store_forget_reports(segments->store);
			fg_store_remove(path);
		}
		free(path);
	}
	fg_strings_release(&names);
	fg_map_release(&wanted);
}

/* A reader that comes later sees the wider segment, so the lock need not be kept. */
static bool is_being_read(const struct fg_segments *segments)
{
	bool busy = flock(segments->folder_fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;

	flock(segments->folder_fd, LOCK_UN);
	return busy;
}

void fg_segments_tidy(struct fg_segments *segments)
{
	if (segments->superseded.count && !is_being_read(segments))
		for (size_t i = 0; i < segments->superseded.count; i++)
			fg_store_keep_joined(segments->store, segments->superseded.items[i]);
	fg_strings_release(&segments->superseded);
	fg_remove_asides(segments->folder);
	fg_remove_asides(segments->index_folder);
	remove_stale_lists(segments);
}

static void write_list(const struct fg_segments *segments, const struct fg_segment *segment,
		       const struct fg_map *jobs)
{
	char *path = index_path(segments, segment);
	struct fg_buf lines = { 0 };
	struct fg_packer out;

	fg_buf_adds(&lines, "workflow\trun\tattempt\tcell\n");
	for (uint32_t job = 0; job < fg_map_count(jobs); job++)
		fg_buf_addf(&lines, "%s\n", fg_map_key(jobs, job));
	fg_packer_open(&out, segments->index_folder);
	fg_packer_write(&out, &lines, "", 0);
	fg_packer_close(&out);
	fg_aside_commit(&out.aside, path);
	fg_buf_release(&lines);
	free(path);
}

struct copy {
	struct fg_packer file;
	fg_row_filter *stays; /* or NULL for all */
	void *context;
};

/* Collects the segment's jobs and, if there is a `copy`, writes its rows there. */
static void read_segment(const struct fg_segments *segments, const struct fg_segment *segment,
			 struct fg_map *jobs, struct copy *copy)
{
	struct fg_row_speller speller = { 0 };
	struct fg_table row;

	fg_table_open(&row, segment->path, segments->table->columns);
	while (fg_table_next(&row)) {
		struct fg_spelt_job *job = fg_row_spell(&speller, &row);

		if (copy && copy->stays && !copy->stays(copy->context, job->key, &row))
			continue;
		if (job->number == FG_NONE)
			job->number = fg_map_adds(jobs, job->key);
		if (copy)
			fg_rows_write(&copy->file, &speller, &row);
	}
	fg_table_close(&row);
	fg_row_speller_release(&speller);
}

bool fg_segment_has_any(const struct fg_segments *segments, const struct fg_segment *segment,
			const struct fg_map *jobs)
{
	char *path = index_path(segments, segment);
	struct fg_lines list;
	bool found = false;

	if (!fg_exists(path)) {
		struct fg_map own = { 0 };

		read_segment(segments, segment, &own, NULL);
		write_list(segments, segment, &own);
		fg_map_release(&own);
	}
	fg_lines_open(&list, path);
	while (!found && fg_lines_next(&list))
		found = fg_map_find(jobs, list.text, list.length) != FG_NONE;
	fg_lines_close(&list);
	free(path);
	return found;
}

static long next_number(const struct fg_segments *segments)
{
	return segments->live.count ? segments->live.items[segments->live.count - 1].last + 1 : 1;
}

/* The rename is the one step that changes what the store holds. */
static void commit(struct fg_segments *segments, long first, long last, struct fg_aside *file,
		   const struct fg_map *jobs)
{
	struct fg_segment segment = { .first = first, .last = last };

	segment.path = fg_format("%s/%06ld-%06ld" SUFFIX, segments->folder, first, last);
	fg_aside_commit(file, segment.path);
	write_list(segments, &segment, jobs);
	FG_PUSH(segments->live, segment);
}

void fg_segments_append(struct fg_segments *segments, struct fg_aside *file,
			const struct fg_map *jobs)
{
	commit(segments, next_number(segments), next_number(segments), file, jobs);
}

/* Supersedes the live segments from `start` up to, but without, `end`. */
static void join(struct fg_segments *segments, size_t start, size_t end, struct copy copy)
{
	const struct fg_segment *live = segments->live.items;
	long last = end == segments->live.count ? next_number(segments) : live[end - 1].last;
	struct fg_map jobs = { 0 };

	fg_rows_start(&copy.file, segments->table, segments->folder);
	copy.file.thorough = true; /* a joined file is there to stay */
	for (size_t i = start; i < end; i++)
		read_segment(segments, &live[i], &jobs, &copy);
	fg_packer_close(&copy.file);
	commit(segments, live[start].first, last, &copy.file.aside, &jobs);
	set_superseded_aside(segments);
	fg_map_release(&jobs);
}

void fg_segments_compact(struct fg_segments *segments)
{
	if (segments->live.count > 1)
		join(segments, 0, segments->live.count, (struct copy){ 0 });
}

void fg_segments_filter(struct fg_segments *segments, fg_row_filter *stays, void *context)
{
	if (segments->live.count)
		join(segments, 0, segments->live.count,
		     (struct copy){ .stays = stays, .context = context });
}

/*
 * Where a stretch of small segments that stops at `end` starts. None is over twice the size of
 * those after it, so a row is copied only a few times in its life.
 */
static size_t stretch_start(const struct fg_segments *segments, size_t end, long long small)
{
	size_t start = end;

	for (long long bytes = 0; start; start--) {
		long long size = size_of(&segments->live.items[start - 1]);

		if (size >= small || (bytes && size > 2 * bytes) ||
		    bytes + size > FEWEST_JOINED * small)
			break;
		bytes += size;
	}
	return start;
}

void fg_segments_compact_some(struct fg_segments *segments)
{
	long long total = 0;

	for (size_t i = 0; i < segments->live.count; i++)
		total += size_of(&segments->live.items[i]);
	for (size_t end = segments->live.count; end >= FEWEST_JOINED; end--) {
		size_t start =
			stretch_start(segments, end, FG_MAX(SMALL_BYTES, total / SMALL_SHARE));

		if (end - start < FEWEST_JOINED)
			continue;
		join(segments, start, end, (struct copy){ 0 });
		if (segments->live.count < BACKLOG)
			return;
		end = start + 1;
	}
}
