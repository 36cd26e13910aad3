/* An entry is a checksum in hexadecimal, followed by a pack compressed with zstd. */
#include "stats/history/cache.h"

#include "base/sha256.h"
#include "io/files.h"
#include "io/zstd.h"
#include "stats/history/pack.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUFFIX ".stats"

enum { DIGITS = FG_SHA256_DIGITS, BLOCK = 1 << 16, SAMPLED_ROWS = 500 };

struct input {
	const char *path;
	char *entry;	    /* the path of its entry; NULL if the input is a pipe */
	struct fg_buf pack; /* empty if there is none */
	fg_time oldest;	    /* of the rows that were sampled */
};

/* It also covers the entry's name and our version, so a renamed or outdated entry is not used. */
static struct fg_sha256 checksum(const char *entry, const char *bytes, size_t length)
{
	char *text = fg_format("%s %d %s %s", FG_VERSION, FG_PACK_FORMAT, strrchr(entry, '/'),
			       fg_sha256(bytes, length, DIGITS).hex);
	struct fg_sha256 digest = fg_sha256(text, strlen(text), DIGITS);

	free(text);
	return digest;
}

static void save(const struct input *input)
{
	struct fg_buf out = { 0 };

	fg_buf_addf(&out, "%*s", DIGITS, "");
	fg_zstd_compress(&out, &input->pack);
	memcpy(out.data, checksum(input->entry, out.data + DIGITS, out.length - DIGITS).hex,
	       DIGITS);
	fg_replace_file(input->entry, out.data, out.length);
	fg_buf_release(&out);
}

/* Returns the pack, or an empty buffer if the entry is missing, unreadable or damaged. */
static struct fg_buf load(const char *entry)
{
	int fd = entry ? open(entry, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW) : -1;
	struct fg_buf in = { 0 }, pack = { 0 };
	char block[BLOCK];

	if (fd < 0)
		return pack;
	for (ssize_t got; (got = read(fd, block, sizeof(block))) > 0;)
		fg_buf_add(&in, block, (size_t)got);
	close(fd);
	if (in.length > DIGITS &&
	    !memcmp(in.data, checksum(entry, in.data + DIGITS, in.length - DIGITS).hex, DIGITS))
		pack = fg_zstd_decompress(in.data + DIGITS, in.length - DIGITS);
	fg_buf_release(&in);
	return pack;
}

char *fg_history_cache_path(const char *folder, const char *path)
{
	struct stat status;

	if (fg_equal(path, "-") || fg_equal(path, "/dev/stdin") || stat(path, &status) ||
	    !S_ISREG(status.st_mode))
		return NULL;
	return fg_format("%s/%s" SUFFIX, folder, fg_sha256_file(path).hex);
}

static void add_and_release(struct fg_history *history, const char *path, struct fg_buf *pack)
{
	if (pack->length && fg_pack_is_current(history, pack))
		fg_history_add_pack(history, pack);
	else
		fg_history_read(history, path);
	fg_buf_release(pack);
}

void fg_history_read_cached(struct fg_history *history, const char *path, const char *entry)
{
	struct fg_buf pack = load(entry);

	add_and_release(history, path, &pack);
}

/* Sets `oldest` from the file's first rows, and returns the newest time among them. */
static fg_time sample_times(struct input *input)
{
	fg_time newest = FG_NO_TIME;
	struct fg_table table;

	fg_table_open(&table, input->path, fg_observation_columns);
	for (int rows = 0; rows < SAMPLED_ROWS && fg_table_next(&table); rows++) {
		fg_time time = fg_row_time(&table);

		if (time == FG_NO_TIME || fg_time_is_wrong(time))
			continue;
		input->oldest = newest == FG_NO_TIME ? time : FG_MIN(input->oldest, time);
		newest = FG_MAX(newest, time);
	}
	fg_table_close(&table);
	return newest;
}

static void make_entry(struct input *input)
{
	struct fg_history alone = { .window.as_of = FG_NO_TIME };

	fg_history_read(&alone, input->path);
	fg_history_pack(&input->pack, &alone);
	fg_history_release(&alone);
	save(input);
}

static void remove_other_entries(const char *folder, const struct input *inputs, size_t count)
{
	struct fg_map wanted = { 0 };
	fg_strings names = { 0 };

	if (!fg_is_folder(folder))
		return;
	for (size_t i = 0; i < count; i++)
		if (inputs[i].pack.length)
			fg_map_adds(&wanted, inputs[i].entry);
	fg_atomic_file_remove_stale(folder);
	fg_list_folder(folder, &names);
	for (size_t i = 0; i < names.count; i++) {
		const char *name = names.items[i];
		char *entry = fg_format("%s/%s", folder, name);

		if (fg_sha256_is_file_name(name, SUFFIX) &&
		    fg_map_finds(&wanted, entry) == FG_NONE && unlink(entry) && errno != ENOENT)
			fg_die_errno("cannot remove %s", entry);
		free(entry);
	}
	fg_strings_release(&names);
	fg_map_release(&wanted);
}

/*
 * Only files that begin before the window get an entry. Its end is not known until all has been
 * read, so it is estimated from samples. A poor estimate costs time or disk, and changes no result.
 */
void fg_history_read_and_cache(struct fg_history *history, const char *const *paths,
			       const char *folder)
{
	const struct fg_window *window = &history->window;
	FG_ARRAY(struct input) inputs = { 0 };
	fg_time end = FG_NO_TIME;

	for (; *paths; paths++) {
		struct input input = { .path = *paths, .oldest = FG_NO_TIME };
		fg_time newest = FG_NO_TIME;

		input.entry = fg_history_cache_path(folder, input.path);
		input.pack = load(input.entry);
		if (input.entry)
			newest = input.pack.length ? fg_pack_newest(&input.pack)
						   : sample_times(&input);
		end = FG_MAX(end, newest);
		FG_PUSH(inputs, input);
	}
	if (window->as_of != FG_NO_TIME)
		end = window->as_of;
	remove_other_entries(folder, inputs.items, inputs.count);
	for (size_t i = 0; i < inputs.count; i++) {
		struct input *input = &inputs.items[i];

		if (window->days && input->oldest != FG_NO_TIME &&
		    (end - input->oldest) / FG_DAY >= window->days)
			make_entry(input);
		add_and_release(history, input->path, &input->pack);
		free(input->entry);
	}
	free(inputs.items);
}
