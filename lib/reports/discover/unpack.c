/* The members of archives, within limits that no honest archive reaches. */
#include "base/text.h"
#include "io/decompress.h"
#include "reports/discover/search.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef __APPLE__
#include <xlocale.h>
#define UTF8_LOCALE "UTF-8"
#else
#define UTF8_LOCALE "C.UTF-8"
#endif

enum {
	NESTING_LIMIT = 4,
	/* Past the allowance, each member must take this many of the archive's bytes. */
	MEMBER_ALLOWANCE = 200000,
	MEMBER_BYTES = 10,
	INNER_ARCHIVE_COST = 4, /* in members, besides its own */
	/* Past the allowance, an archive may unpack to this many times its own bytes. */
	UNPACK_ALLOWANCE = 64 << 20,
	UNPACK_RATIO = 500,
	HEADER_COST = 512,
	USUAL_NAME = 255,
	LONG_NAME_COST = 32, /* for each further byte, which libarchive is that slow to spell */
};

struct member {
	struct fg_unpacking *unpacking;
	struct archive *archive;
};

bool fg_may_be_bomb(const struct fg_unpacking *unpacking)
{
	return unpacking->nesting &&
	       unpacking->bytes / UNPACK_RATIO > archive_filter_bytes(unpacking->outermost, -1);
}

static const char *excess(struct fg_unpacking *unpacking)
{
	if (unpacking->bytes > UNPACK_ALLOWANCE && fg_may_be_bomb(unpacking))
		unpacking->excess = FG_BOMB;
	else if (unpacking->members > MEMBER_ALLOWANCE &&
		 unpacking->members > archive_filter_bytes(unpacking->outermost, -1) / MEMBER_BYTES)
		unpacking->excess =
			"it has over 200,000 members of under 10 bytes each; if that is right, unpack it first";
	return unpacking->excess;
}

/* Parsing what a bomb gives before it passes the limit would take seconds. */
static void release_held(struct fg_report_search *search)
{
	struct fg_unpacking *unpacking = &search->unpacking;
	bool bomb = excess(unpacking);

	for (size_t i = 0; i < unpacking->held.count; i++) {
		struct fg_finding *finding = unpacking->held.items[i];

		if (bomb)
			fg_finding_free(finding);
		else
			fg_backlog_add(search->backlog, finding);
	}
	unpacking->held.count = 0;
}

void fg_hand_over(struct fg_report_search *search, struct fg_finding *finding)
{
	struct fg_unpacking *unpacking = &search->unpacking;

	if (!unpacking->nesting) {
		fg_backlog_add(search->backlog, finding);
		return;
	}
	FG_PUSH(unpacking->held, finding);
	if (!fg_may_be_bomb(unpacking))
		release_held(search);
}

static const char *archive_problem(struct fg_unpacking *unpacking, struct archive *archive)
{
	static char text[256];
	const char *why = archive_error_string(archive), *limit = excess(unpacking);

	if (limit)
		return limit;
	if (archive_errno(archive) == ENOMEM || (why && strstr(why, "memory")))
		return "unpacking it needs more memory than there is; unpack it first";
	snprintf(text, sizeof(text), "cannot unpack it (%.160s); is it cut off or damaged?",
		 why ? why : "bad data");
	return text;
}

static ssize_t read_member(struct fg_stream *in, char *into, size_t room)
{
	struct member *member = in->source;
	ssize_t got =
		excess(member->unpacking) ? -1 : archive_read_data(member->archive, into, room);

	if (got < 0)
		in->problem = archive_problem(member->unpacking, member->archive);
	else
		member->unpacking->bytes += got;
	return got;
}

/* Names that start with a dot are passed over, as in folders; macOS adds one for each file. */
static bool is_hidden(const char *name)
{
	const char *slash = strrchr(name, '/');

	return (slash ? slash[1] : name[0]) == '.';
}

/* Returns whether the archive can be read further. */
static bool visit_member(struct fg_report_search *search, struct archive *archive,
			 struct archive_entry *entry, bool named)
{
	struct member member = { &search->unpacking, archive };
	struct fg_stream in = { .read = read_member, .source = &member };
	int format = archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK;
	const char *name = archive_entry_pathname(entry);
	size_t length = search->path.length;
	long seen = search->seen;

	if (format == ARCHIVE_FORMAT_RAW) {
		fg_visit_stream(search, &in, -1, named);
	} else if (archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry) &&
		   !(name && is_hidden(name))) {
		name = name ? name : "(unreadable name)";
		fg_buf_addf(&search->path, "/%.4096s", name + (fg_starts_with(name, "./") ? 2 : 0));
		search->unpacking.bytes += (int64_t)search->path.length;
		fg_visit_stream(search, &in, -1, false);
	}
	/* To skip a member of a compressed stream is to unpack it, so that must be counted too. */
	while (format != ARCHIVE_FORMAT_ZIP && fg_stream_peek(&in, 1))
		in.next = in.end;
	if (in.problem && seen == search->seen)
		fg_visit_failed(search, in.problem);
	fg_buf_cut(&search->path, length);
	fg_stream_release(&in);
	return !in.problem || format == ARCHIVE_FORMAT_ZIP;
}

/* A further layer of compression is an archive inside this one. */
static struct archive *new_archive(const struct fg_stream *in)
{
	struct archive *archive = fg_new_layer(in);

	archive_read_support_format_tar(archive);
	archive_read_support_format_zip(archive);
	archive_read_support_format_7zip(archive);
	archive_read_support_format_raw(archive);
	archive_read_support_format_empty(archive);
	return archive;
}

/* libarchive spells names in the locale's encoding, and drops those that the C locale cannot spell.
 */
static int next_header(struct archive *archive, struct archive_entry **entry)
{
	static locale_t utf8;

	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, UTF8_LOCALE, (locale_t)0);
	locale_t before = uselocale(utf8);
	int result = archive_read_next_header(archive, entry);

	if (result == ARCHIVE_OK)
		archive_entry_pathname(*entry); /* which is converted on first use */
	uselocale(before);
	return result;
}

/* A tar's header may run to megabytes. */
static int next_member(struct fg_unpacking *unpacking, struct archive *archive,
		       struct archive_entry **entry)
{
	int64_t before = archive_filter_bytes(archive, 0);
	int result = next_header(archive, entry);

	if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
		return result;
	const char *name = archive_entry_pathname(*entry);
	size_t length = name ? strlen(name) : 0;
	bool tar = (archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_TAR;

	unpacking->bytes += tar ? archive_filter_bytes(archive, 0) - before : HEADER_COST;
	if (length > USUAL_NAME)
		unpacking->bytes += (int64_t)(length - USUAL_NAME) * LONG_NAME_COST;
	unpacking->members++;
	return excess(unpacking) ? ARCHIVE_FATAL : ARCHIVE_OK;
}

static bool visit_members(struct fg_report_search *search, struct archive *archive,
			  struct fg_stream *in, int seekable, bool named)
{
	struct archive_entry *entry;
	bool packed = true;
	/* A zip's true list of members is at its end. */
	int result = seekable >= 0 && !lseek(seekable, 0, SEEK_SET)
			     ? archive_read_open_fd(archive, seekable, FG_STREAM_BLOCK)
			     : archive_read_open(archive, in, NULL, fg_feed_layer, NULL);
	/* What cannot be unpacked at all passes for empty, and only now is the reason known. */
	const char *why_empty = archive_errno(archive)
					? archive_problem(&search->unpacking, archive)
					: "the file is empty; did its run finish?";

	while (result == ARCHIVE_OK || result == ARCHIVE_WARN) {
		result = next_member(&search->unpacking, archive, &entry);
		if (result != ARCHIVE_OK)
			break;
		packed = archive_format(archive) != ARCHIVE_FORMAT_RAW ||
			 archive_filter_count(archive) > 1;
		if (!packed || !visit_member(search, archive, entry, named))
			result = ARCHIVE_EOF;
	}
	if (result != ARCHIVE_EOF)
		fg_visit_failed(search, archive_problem(&search->unpacking, archive));
	else if (archive_format(archive) == ARCHIVE_FORMAT_EMPTY)
		fg_visit_failed(search, why_empty);
	return packed;
}

/* A limit is the outermost archive's, so that is what the one message names. */
static void leave_outermost(struct fg_report_search *search)
{
	const char *limit = excess(&search->unpacking);

	release_held(search);
	free(search->unpacking.held.items);
	search->unpacking = (struct fg_unpacking){ 0 };
	if (limit)
		fg_visit_failed(search, limit);
}

bool fg_visit_archive(struct fg_report_search *search, struct fg_stream *in, int seekable,
		      bool named)
{
	struct fg_unpacking *unpacking = &search->unpacking;

	if (unpacking->nesting == NESTING_LIMIT) {
		fg_visit_failed(search, "archives are nested over 4 deep; unpack the outer ones");
		return true;
	}
	struct archive *archive = new_archive(in);

	if (unpacking->nesting++)
		unpacking->members += INNER_ARCHIVE_COST;
	else
		unpacking->outermost = archive;
	bool packed = visit_members(search, archive, in, seekable, named);

	if (unpacking->nesting == 1)
		leave_outermost(search);
	else
		unpacking->nesting--;
	archive_read_free(archive);
	return packed;
}
