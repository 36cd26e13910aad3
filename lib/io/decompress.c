#include "io/decompress.h"

#include "base/alloc.h"
#include "base/text.h"

#include <archive.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LAYER_LIMIT = 4, MAGIC = 8, UNPACK_ALLOWANCE = 8 << 20, UNPACK_RATIO = 500 };

struct fg_decompressor {
	int fd;
	/* streams[0] is the file, and archives[i] unpacks streams[i - 1] into streams[i]. */
	struct fg_stream streams[LAYER_LIMIT + 1];
	struct archive *archives[LAYER_LIMIT + 1];
	int depth;
	char problem[256]; /* the first, which caused any others */
};

bool fg_is_text_bomb(int64_t unpacked, int64_t packed)
{
	return unpacked > UNPACK_ALLOWANCE && unpacked / UNPACK_RATIO > packed;
}

static int compression_of(const char *start)
{
	if (fg_starts_with(start, "\x1f\x8b"))
		return ARCHIVE_FILTER_GZIP;
	if (fg_starts_with(start, "BZh") && isdigit((unsigned char)start[3]))
		return ARCHIVE_FILTER_BZIP2;
	if (fg_starts_with(start, "\3757zXZ"))
		return ARCHIVE_FILTER_XZ;
	/* The second is a frame to be skipped, with which pzstd starts. */
	if (fg_starts_with(start, "\x28\xb5\x2f\xfd") ||
	    ((*start & 0xf0) == 0x50 && fg_starts_with(start + 1, "\x2a\x4d\x18")))
		return ARCHIVE_FILTER_ZSTD;
	return ARCHIVE_FILTER_NONE;
}

struct archive *fg_new_layer(const struct fg_stream *in)
{
	struct archive *archive = fg_allocated(archive_read_new());

	if (compression_of(in->next) != ARCHIVE_FILTER_NONE)
		archive_read_append_filter(archive, compression_of(in->next));
	return archive;
}

ssize_t fg_feed_layer(struct archive *archive, void *stream, const void **block)
{
	struct fg_stream *in = stream;
	size_t held = fg_stream_peek(in, 1);

	(void)archive;
	*block = in->next;
	in->next = in->end;
	return !held && in->problem ? -1 : (la_ssize_t)held;
}

static void note(struct fg_decompressor *layers, const char *problem)
{
	if (!*layers->problem)
		snprintf(layers->problem, sizeof(layers->problem), "%s", problem);
}

const char *fg_layers_damage(struct fg_decompressor *layers, struct archive *archive)
{
	const char *why = archive_error_string(archive);

	if (!*layers->problem)
		snprintf(layers->problem, sizeof(layers->problem),
			 "cannot read it to the end (%.160s); is it cut off or damaged?",
			 why ? why : "bad data");
	return layers->problem;
}

static ssize_t read_layer(struct fg_stream *out, char *into, size_t room)
{
	struct fg_decompressor *layers = out->source;
	struct archive *archive = layers->archives[out - layers->streams];
	ssize_t got = archive ? archive_read_data(archive, into, room)
			      : fg_stream_read_fd(out, layers->fd, into, room);
	/* What the last layer gives is for the caller to judge. */
	bool between = archive && out < &layers->streams[layers->depth];

	if (got < 0 && archive)
		fg_layers_damage(layers, archive);
	else if (got < 0)
		note(layers, out->problem);
	else if (between &&
		 fg_is_text_bomb(archive_filter_bytes(archive, 0), fg_layers_packed(layers)))
		note(layers, FG_BOMB);
	out->problem = fg_decompressor_problem(layers);
	return out->problem ? -1 : got;
}

static void add_layer(struct fg_decompressor *layers)
{
	struct fg_stream *in = &layers->streams[layers->depth++];
	struct archive *archive = layers->archives[layers->depth] = fg_new_layer(in);
	struct archive_entry *entry;

	archive_read_support_format_raw(archive);
	archive_read_support_format_empty(archive);
	int result = archive_read_open(archive, in, NULL, fg_feed_layer, NULL);

	/* What cannot be unpacked at all passes for empty, and only now is the reason known. */
	if (result == ARCHIVE_OK && !archive_errno(archive))
		result = archive_read_next_header(archive, &entry);
	else
		result = ARCHIVE_FATAL;
	/* So does the first scrap of a bzip2 file, of which nothing is then used. */
	if (result != ARCHIVE_OK && (result != ARCHIVE_EOF || !archive_filter_bytes(archive, -1)))
		fg_layers_damage(layers, archive);
	layers->streams[layers->depth].ended = result != ARCHIVE_OK;
}

struct fg_decompressor *fg_decompressor_open(int fd)
{
	struct fg_decompressor *layers = fg_alloc(1, sizeof(*layers));

	layers->fd = fd;
	for (int i = 0; i <= LAYER_LIMIT; i++)
		layers->streams[i] = (struct fg_stream){ .read = read_layer, .source = layers };
	while (fg_stream_peek(fg_decompressor_stream(layers), MAGIC) && !*layers->problem &&
	       compression_of(fg_decompressor_stream(layers)->next) != ARCHIVE_FILTER_NONE) {
		if (layers->depth == LAYER_LIMIT)
			note(layers, "it is compressed over 4 times; unpack it first");
		else
			add_layer(layers);
	}
	return layers;
}

void fg_decompressor_close(struct fg_decompressor *layers)
{
	if (!layers)
		return;
	for (int i = layers->depth; i >= 0; i--) {
		archive_read_free(layers->archives[i]);
		fg_stream_release(&layers->streams[i]);
	}
	free(layers);
}

struct fg_stream *fg_decompressor_stream(struct fg_decompressor *layers)
{
	return &layers->streams[layers->depth];
}

ssize_t fg_decompressor_read(struct fg_decompressor *layers, char *into, size_t room)
{
	struct fg_stream *out = fg_decompressor_stream(layers);
	size_t held = FG_MIN(room, (size_t)(out->end - out->next));

	memcpy(into, out->next, held);
	out->next += held;
	while (held < room && !out->ended && !*layers->problem) {
		ssize_t got = read_layer(out, into + held, room - held);

		out->ended = got <= 0;
		held += got > 0 ? (size_t)got : 0;
	}
	return *layers->problem ? -1 : (ssize_t)held;
}

const char *fg_decompressor_problem(const struct fg_decompressor *layers)
{
	return *layers->problem ? layers->problem : NULL;
}

int64_t fg_layers_packed(const struct fg_decompressor *layers)
{
	return layers->depth ? archive_filter_bytes(layers->archives[1], -1) : -1;
}
