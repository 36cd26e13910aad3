#include "io/archive.h"

#include "base/text.h"

#include <archive.h>
#include <archive_entry.h>
#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#ifdef __APPLE__
#include <xlocale.h>
#define UTF8_LOCALE "UTF-8"
#else
#define UTF8_LOCALE "C.UTF-8"
#endif

enum {
	BOMB_RATIO = 500,
	/* Past this many members, each must take MEMBER_BYTES of the archive's own bytes. */
	MEMBER_ALLOWANCE = 200000,
	MEMBER_BYTES = 10,
	INNER_ARCHIVE_COST = 4, /* in members, besides its own */
	HEADER_COST = 512,	/* in bytes unpacked */
	USUAL_NAME = 255,
	LONG_NAME_COST = 32, /* for each further byte, which libarchive is that slow to convert */
	MAGIC_LENGTH = 8,
};

bool fg_is_bomb(int64_t unpacked, int64_t packed, int64_t allowance)
{
	return unpacked > allowance && unpacked / BOMB_RATIO > packed;
}

int64_t fg_archive_consumed(const struct fg_archive *archive)
{
	return archive_filter_bytes(archive->handle, -1);
}

bool fg_archive_may_be_bomb(const struct fg_archive *archive)
{
	return fg_is_bomb(archive->outermost->unpacked, fg_archive_consumed(archive->outermost), 0);
}

void fg_archive_charge(struct fg_archive *archive, size_t bytes)
{
	archive->outermost->unpacked += (int64_t)bytes;
}

const char *fg_archive_excess(struct fg_archive *archive)
{
	struct fg_archive *top = archive->outermost;
	int64_t packed = fg_archive_consumed(top);

	if (fg_is_bomb(top->unpacked, packed, top->allowance))
		top->excess = FG_BOMB_PROBLEM;
	else if (top->members > MEMBER_ALLOWANCE && top->members > packed / MEMBER_BYTES)
		top->excess =
			"it has over 200,000 members of under 10 bytes each; if that is right, unpack it first";
	return top->excess;
}

/* Why libarchive failed. A limit, or trouble with its input, comes first as the real cause. */
static const char *failure(struct fg_archive *archive)
{
	const char *why = archive_error_string(archive->handle);

	if (fg_archive_excess(archive))
		return archive->outermost->excess;
	if (archive->in->problem)
		return archive->in->problem;
	if (archive_errno(archive->handle) == ENOMEM || (why && strstr(why, "memory")))
		return "unpacking it needs more memory than there is; unpack it first";
	snprintf(archive->message, sizeof(archive->message),
		 "cannot read it to the end (%.160s); is it cut off or damaged?",
		 why ? why : "bad data");
	return archive->message;
}

static int compression_of(struct fg_stream *in)
{
	fg_stream_peek(in, MAGIC_LENGTH);
	const char *start = in->next;

	if (fg_starts_with(start, "\x1f\x8b"))
		return ARCHIVE_FILTER_GZIP;
	if (fg_starts_with(start, "BZh") && isdigit((unsigned char)start[3]))
		return ARCHIVE_FILTER_BZIP2;
	if (fg_starts_with(start, "\3757zXZ"))
		return ARCHIVE_FILTER_XZ;
	/* The second is a skippable frame, with which pzstd starts. */
	if (fg_starts_with(start, "\x28\xb5\x2f\xfd") ||
	    ((*start & 0xf0) == 0x50 && fg_starts_with(start + 1, "\x2a\x4d\x18")))
		return ARCHIVE_FILTER_ZSTD;
	return ARCHIVE_FILTER_NONE;
}

bool fg_is_compressed(struct fg_stream *in)
{
	return compression_of(in) != ARCHIVE_FILTER_NONE;
}

static la_ssize_t feed(struct archive *handle, void *stream, const void **block)
{
	struct fg_stream *in = stream;
	size_t held = fg_stream_peek(in, 1);

	(void)handle;
	*block = in->next;
	in->next = in->end;
	return !held && in->problem ? -1 : (la_ssize_t)held;
}

/* We name the one filter, because libarchive, left to choose, would undo layer upon layer. */
static void start(struct fg_archive *archive, int seekable, bool has_members)
{
	struct archive *handle = archive->handle = fg_allocated(archive_read_new());
	struct fg_stream *in = archive->in;
	bool compressed = fg_is_compressed(in);
	int result;

	if (compressed)
		archive_read_append_filter(handle, compression_of(in));
	if (has_members) {
		archive_read_support_format_tar(handle);
		archive_read_support_format_zip(handle);
	}
	/* A 7z file cannot be read through a filter, and trying would hide the filter's own error.
	 */
	if (has_members && !compressed)
		archive_read_support_format_7zip(handle);
	archive_read_support_format_raw(handle);
	archive_read_support_format_empty(handle);
	if (seekable >= 0 && !lseek(seekable, 0, SEEK_SET))
		result = archive_read_open_fd(handle, seekable, FG_STREAM_BLOCK);
	else if (!in->read) /* it is all in memory, where libarchive can seek too */
		result = archive_read_open_memory(handle, in->next, (size_t)(in->end - in->next));
	else
		result = archive_read_open(handle, in, NULL, feed, NULL);
	/* What cannot be unpacked at all will pass for empty, and only now is the reason known. */
	if (result < ARCHIVE_WARN)
		archive->problem = failure(archive);
	else if (archive_errno(handle))
		archive->why_empty = failure(archive);
}

void fg_archive_open(struct fg_archive *archive, struct fg_stream *in, int seekable,
		     int64_t allowance)
{
	*archive = (struct fg_archive){ .in = in, .outermost = archive, .allowance = allowance };
	start(archive, seekable, true);
}

void fg_archive_open_layer(struct fg_archive *archive, struct fg_stream *in,
			   struct fg_archive *outer)
{
	*archive = (struct fg_archive){ .in = in,
					.outermost = outer ? outer->outermost : archive,
					.allowance = FG_TEXT_ALLOWANCE,
					.is_last_layer = true };
	if (outer)
		outer->is_last_layer = false;
	start(archive, -1, false);
}

void fg_archive_open_member(struct fg_archive *archive, struct fg_archive *outer)
{
	*archive = (struct fg_archive){ .in = &outer->member,
					.outermost = outer->outermost,
					.depth = outer->depth + 1 };
	archive->outermost->members += INNER_ARCHIVE_COST;
	if (archive->depth == FG_ARCHIVE_DEPTH_LIMIT)
		archive->problem = "archives are nested over 4 deep; unpack the outer ones";
	else
		start(archive, -1, true);
}

static ssize_t read_member(struct fg_stream *member, char *into, size_t room)
{
	struct fg_archive *archive = member->source;
	ssize_t got =
		fg_archive_excess(archive) ? -1 : archive_read_data(archive->handle, into, room);

	if (got < 0)
		member->problem = failure(archive);
	else if (!archive->is_last_layer)
		fg_archive_charge(archive, (size_t)got);
	return got;
}

static bool has_format(const struct fg_archive *archive, int format)
{
	return (archive_format(archive->handle) & ARCHIVE_FORMAT_BASE_MASK) == format;
}

static bool has_filter(const struct fg_archive *archive)
{
	return archive_filter_count(archive->handle) > 1;
}

/* Except in a zip, libarchive skips a member by unpacking it, and would do so without a limit. */
void fg_archive_skip_member(struct fg_archive *archive)
{
	struct fg_stream *member = &archive->member;

	if (member->read && (has_filter(archive) || !has_format(archive, ARCHIVE_FORMAT_ZIP)))
		while (fg_stream_peek(member, 1))
			member->next = member->end;
}

/* libarchive converts names to the locale's encoding, and drops those that the C locale lacks. */
static int read_header_in_utf8(struct archive *handle, struct archive_entry **entry)
{
	static locale_t utf8;

	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, UTF8_LOCALE, (locale_t)0);
	locale_t before = uselocale(utf8);
	int result = archive_read_next_header(handle, entry);

	if (result == ARCHIVE_OK)
		archive_entry_pathname(*entry); /* which is converted on first use */
	uselocale(before);
	return result;
}

static void note_end(struct fg_archive *archive)
{
	archive->is_empty = has_format(archive, ARCHIVE_FORMAT_EMPTY);
	if (archive->is_empty)
		archive->problem = archive->why_empty;
	/* The first scrap of a bzip2 file also passes for empty, though none of it was used. */
	if (archive->is_empty && !archive->problem &&
	    (archive->in->problem || (has_filter(archive) && !fg_archive_consumed(archive))))
		archive->problem = failure(archive);
}

/* The next entry of any type, or NULL. Its header counts too, as a tar's may run to megabytes. */
static struct archive_entry *next_entry(struct fg_archive *archive)
{
	int64_t before = archive_filter_bytes(archive->handle, 0);
	struct archive_entry *entry;
	int result = read_header_in_utf8(archive->handle, &entry);

	if (result != ARCHIVE_OK && result != ARCHIVE_WARN) {
		if (result == ARCHIVE_EOF)
			note_end(archive);
		else
			archive->problem = failure(archive);
		return NULL;
	}
	const char *name = archive_entry_pathname(entry);
	size_t length = name ? strlen(name) : 0;
	bool is_raw = has_format(archive, ARCHIVE_FORMAT_RAW);

	archive->name = is_raw ? NULL : name ? name : "(unreadable name)";
	archive->is_plain = is_raw && !has_filter(archive);
	archive->outermost->members++;
	archive->outermost->unpacked += has_format(archive, ARCHIVE_FORMAT_TAR)
						? archive_filter_bytes(archive->handle, 0) - before
						: HEADER_COST;
	if (length > USUAL_NAME)
		fg_archive_charge(archive, (length - USUAL_NAME) * LONG_NAME_COST);
	archive->problem = fg_archive_excess(archive);
	return archive->problem ? NULL : entry;
}

bool fg_archive_next(struct fg_archive *archive)
{
	if (archive->problem)
		return false;
	fg_archive_skip_member(archive);
	if (archive->member.problem && !has_format(archive, ARCHIVE_FORMAT_ZIP))
		return false;
	for (struct archive_entry *entry; !archive->problem && (entry = next_entry(archive));) {
		fg_stream_release(&archive->member);
		archive->member = (struct fg_stream){ .read = read_member, .source = archive };
		if (archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry))
			return true;
		fg_archive_skip_member(archive);
		archive->problem = archive->member.problem;
	}
	return false;
}

void fg_archive_close(struct fg_archive *archive)
{
	fg_stream_release(&archive->member);
	archive_read_free(archive->handle);
}

size_t fg_archive_stem_length(const char *name, size_t length)
{
	static const char *const suffixes[] = { ".gz",	".bz2", ".xz",	".zst", ".tgz",
						".txz", ".tar", ".zip", ".7z" };

	for (size_t i = 0; i < FG_LENGTH(suffixes); i++)
		if (fg_has_extension(name, length, suffixes[i]))
			length -= strlen(suffixes[i]);
	return length;
}
