/*
 * The one walker of archives (zip, tar and 7z, with or without gzip, bzip2, xz or zstd), over
 * libarchive. It reads reports, logs and downloaded artifacts, which are all untrusted, so it
 * enforces the limits of flakeguard-limits(7) and never writes a member to disk.
 *
 *	fg_archive_open(&archive, &in, -1, FG_ARCHIVE_ALLOWANCE);
 *	while (fg_archive_next(&archive))
 *		use(archive.name, &archive.member);
 *	if (archive.problem) ...
 *	fg_archive_close(&archive);
 *
 * A file that is no archive has one member with no name, which is its content. Only one layer of
 * compression is undone, so that all that is unpacked gets counted. To go deeper, open the member
 * with fg_archive_open_member().
 */
#ifndef FG_IO_ARCHIVE_H
#define FG_IO_ARCHIVE_H

#include "io/stream.h"

#include <stdint.h>

/*
 * A decompression bomb is what unpacks to more than an allowance and to over 500 times the bytes
 * read. Logs, tables and records get the smaller allowance.
 */
enum { FG_ARCHIVE_ALLOWANCE = 64 << 20, FG_TEXT_ALLOWANCE = 8 << 20 };
#define FG_BOMB_PROBLEM "it unpacks to over 500 times its size; if that is right, unpack it first"

bool fg_is_bomb(int64_t unpacked, int64_t packed, int64_t allowance);

enum { FG_ARCHIVE_DEPTH_LIMIT = 4 };

/* It points into itself, so it must not be moved while it is open. Its strings last until then. */
struct fg_archive {
	const char *name;	 /* of the current member, or NULL; valid until the next one */
	struct fg_stream member; /* damage within it is in `member.problem` */
	const char *problem;	 /* why the list of members ended early, or NULL */
	bool is_plain;		 /* it is neither an archive nor compressed */
	bool is_empty;		 /* it has no bytes, or unpacks to none */

	/* Private. */
	struct archive *handle;
	struct fg_stream *in;
	struct fg_archive *outermost; /* keeps the counts below for all the archives inside it */
	int depth;
	bool is_last_layer;
	int64_t allowance, unpacked, members;
	const char *excess, *why_empty;
	char message[256];
};

/*
 * `in` must be at its start and outlive the archive. Give its descriptor as `seekable` if that is a
 * regular file, and else -1: a zip's true list of members is at its end.
 */
void fg_archive_open(struct fg_archive *archive, struct fg_stream *in, int seekable,
		     int64_t allowance);

/* Opens the current member of `outer` as an archive, which shares its limits. */
void fg_archive_open_member(struct fg_archive *archive, struct fg_archive *outer);

/*
 * Moves to the next regular file. It returns false at the end, on a problem, and after a damaged
 * member, except in a zip, whose members can be read one by one.
 */
bool fg_archive_next(struct fg_archive *archive);

/* Passes over the rest of the member now, for a caller that wants to know its `problem`. */
void fg_archive_skip_member(struct fg_archive *archive);

void fg_archive_close(struct fg_archive *archive);

/* The limit that the outermost archive has passed, as a message; or NULL. */
const char *fg_archive_excess(struct fg_archive *archive);

/* Whether it has so far unpacked at the ratio of a bomb, perhaps still within its allowance. */
bool fg_archive_may_be_bomb(const struct fg_archive *archive);

/* Counts memory that the caller keeps for a member as if it had been unpacked. */
void fg_archive_charge(struct fg_archive *archive, size_t bytes);

/* Whether the stream starts with the magic number of a compression that we can undo. */
bool fg_is_compressed(struct fg_stream *in);

/*
 * For io/decompress.c. Opens one layer of compression, whose one member is the decompressed file,
 * even if that is a tar. What a layer gives counts towards FG_TEXT_ALLOWANCE only once it is itself
 * opened as a layer; `outer` is then the layer that gives `in`, and otherwise NULL.
 */
void fg_archive_open_layer(struct fg_archive *archive, struct fg_stream *in,
			   struct fg_archive *outer);

/* How many of its own bytes the archive has used. */
int64_t fg_archive_consumed(const struct fg_archive *archive);

/* The length of a file's name without ".zip", ".tar.gz" and the like. */
size_t fg_archive_stem_length(const char *name, size_t length);

#endif
