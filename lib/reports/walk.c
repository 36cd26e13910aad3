#include "reports/walk.h"

#include "base/files.h"
#include "reports/backlog.h"
#include "reports/xml.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __APPLE__
#include <xlocale.h>
#define UTF8_LOCALE "UTF-8"
#else
#define UTF8_LOCALE "C.UTF-8"
#endif

enum {
	NESTING_LIMIT = 4,
	FOLDER_LIMIT = 100,
	READ_AHEAD =
		16 << 20, /* of a report in an archive or a pipe, for another thread to parse */
	/* Past the allowance, an archive may unpack to this many times its own bytes. */
	UNPACK_ALLOWANCE = 64 << 20,
	UNPACK_RATIO = 500,
	HEADER_COST = 512,
};

static const char bomb[] =
	"it unpacks to over 500 times its size; if that is right, unpack it first";

struct search {
	const struct fg_walk *walk;
	struct fg_backlog *backlog;
	struct fg_buf path;
	size_t named_length;
	long seen; /* reports, good or bad */
	FG_ARRAY(struct stat) folders;

	int nesting;
	struct archive *outermost;
	int64_t unpacked;
};

struct member {
	struct search *search;
	struct archive *archive;
};

static void visit_stream(struct search *search, struct fg_stream *in, int seekable, bool named);

static struct fg_finding *new_finding(struct search *search)
{
	struct fg_finding *finding = fg_finding_new(search->walk);

	search->seen++;
	finding->path = fg_strdup(search->path.data);
	finding->named_length = search->named_length;
	return finding;
}

static void bad(struct search *search, const char *problem)
{
	struct fg_finding *finding = new_finding(search);

	finding->problem = fg_strdup(problem);
	fg_backlog_add(search->backlog, finding);
}

static bool has_suffix(const char *name, size_t length, const char *suffix)
{
	size_t size = strlen(suffix);

	return length > size && !strncasecmp(name + length - size, suffix, size);
}

size_t fg_unpacked_length(const char *name, size_t length)
{
	static const char *const suffixes[] = { ".gz",	".bz2", ".xz",	".zst", ".tgz",
						".txz", ".tar", ".zip", ".7z" };

	for (size_t i = 0; i < FG_LENGTH(suffixes); i++)
		if (has_suffix(name, length, suffixes[i]))
			length -= strlen(suffixes[i]);
	return length;
}

static bool is_bomb(const struct search *search)
{
	return search->unpacked > UNPACK_ALLOWANCE &&
	       search->unpacked / UNPACK_RATIO > archive_filter_bytes(search->outermost, -1);
}

static ssize_t read_file(struct fg_stream *in, char *into, size_t room)
{
	return fg_stream_read_fd(in, *(int *)in->source, into, room);
}

static const char *archive_problem(const struct search *search, struct archive *archive)
{
	static char text[256];
	const char *why = archive_error_string(archive);

	snprintf(text, sizeof(text), "cannot unpack it (%.160s); is it cut off or damaged?",
		 why ? why : "bad data");
	return is_bomb(search) ? bomb : text;
}

static ssize_t read_member(struct fg_stream *in, char *into, size_t room)
{
	struct member *member = in->source;
	ssize_t got = is_bomb(member->search) ? -1 : archive_read_data(member->archive, into, room);

	if (got < 0)
		in->problem = archive_problem(member->search, member->archive);
	else
		member->search->unpacked += got;
	return got;
}

static la_ssize_t feed_archive(struct archive *archive, void *stream, const void **block)
{
	struct fg_stream *in = stream;
	size_t held = fg_stream_look(in, 1);

	(void)archive;
	*block = in->next;
	in->next = in->end;
	return !held && in->problem ? -1 : (la_ssize_t)held;
}

/* Names that start with a dot are passed over, as in folders; macOS adds one for each file. */
static bool is_hidden(const char *name)
{
	const char *slash = strrchr(name, '/');

	return (slash ? slash[1] : name[0]) == '.';
}

/* Returns whether the archive can be read further. */
static bool visit_member(struct search *search, struct archive *archive,
			 struct archive_entry *entry, bool named)
{
	struct member member = { search, archive };
	struct fg_stream in = { .read = read_member, .source = &member };
	int format = archive_format(archive) & ARCHIVE_FORMAT_BASE_MASK;
	const char *name = archive_entry_pathname(entry);
	size_t length = search->path.length;
	long seen = search->seen;

	search->unpacked += HEADER_COST;
	if (format == ARCHIVE_FORMAT_RAW) {
		visit_stream(search, &in, -1, named);
	} else if (archive_entry_filetype(entry) == AE_IFREG && !archive_entry_hardlink(entry) &&
		   !(name && is_hidden(name))) {
		name = name ? name : "(unreadable name)";
		fg_buf_addf(&search->path, "/%.4096s", name + (fg_starts_with(name, "./") ? 2 : 0));
		visit_stream(search, &in, -1, false);
	}
	/* To skip a member of a compressed stream is to unpack it, so that must be counted too. */
	while (format != ARCHIVE_FORMAT_ZIP && fg_stream_look(&in, 1))
		in.next = in.end;
	if (in.problem && seen == search->seen)
		bad(search, in.problem);
	fg_buf_cut(&search->path, length);
	fg_stream_release(&in);
	return !in.problem || (format == ARCHIVE_FORMAT_ZIP && !is_bomb(search));
}

static struct archive *new_archive(void)
{
	struct archive *archive = fg_allocated(archive_read_new());

	archive_read_support_filter_gzip(archive);
	archive_read_support_filter_bzip2(archive);
	archive_read_support_filter_xz(archive);
	archive_read_support_filter_zstd(archive);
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

/* Returns false if the stream is no archive. `seekable` is its descriptor, or -1. */
static bool visit_archive(struct search *search, struct fg_stream *in, int seekable, bool named)
{
	struct archive *archive = new_archive();
	struct archive_entry *entry;
	bool packed = true;

	if (!search->nesting++) {
		search->outermost = archive;
		search->unpacked = 0;
	}
	/* A zip's true list of members is at its end. */
	int result = seekable >= 0 && !lseek(seekable, 0, SEEK_SET)
			     ? archive_read_open_fd(archive, seekable, FG_STREAM_BLOCK)
			     : archive_read_open(archive, in, NULL, feed_archive, NULL);

	while (result == ARCHIVE_OK || result == ARCHIVE_WARN) {
		result = next_header(archive, &entry);
		if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
			break;
		packed = archive_format(archive) != ARCHIVE_FORMAT_RAW ||
			 archive_filter_count(archive) > 1;
		if (!packed || !visit_member(search, archive, entry, named))
			result = ARCHIVE_EOF;
	}
	if (result != ARCHIVE_EOF)
		bad(search, archive_problem(search, archive));
	else if (archive_format(archive) == ARCHIVE_FORMAT_EMPTY)
		bad(search, "the file is empty; did its run finish?");
	search->nesting--;
	archive_read_free(archive);
	return packed;
}

static void visit_report(struct search *search, struct fg_stream *in, int seekable,
			 const struct fg_reader *format)
{
	struct fg_finding *finding = new_finding(search);
	struct stat status;

	finding->format = format;
	if (seekable >= 0 && !in->ended && !fstat(seekable, &status)) {
		finding->fd = fcntl(seekable, F_DUPFD_CLOEXEC, 0);
		finding->size = (size_t)status.st_size;
	}
	do {
		fg_buf_add(&finding->bytes, in->next, (size_t)(in->end - in->next));
		in->next = in->end;
	} while (finding->fd < 0 && finding->bytes.length < READ_AHEAD && fg_stream_look(in, 1));
	if (in->problem)
		finding->problem = fg_strdup(in->problem);
	else if (finding->fd < 0 && !in->ended)
		finding->rest = in;
	finding->size = FG_MAX(finding->size, finding->bytes.length);
	fg_backlog_add(search->backlog, finding);
}

/* What was `named` must hold a report. What was only found may be anything, unless its suffix
 * promises one. */
static void visit_other(struct search *search, struct fg_stream *in, int seekable, bool named)
{
	size_t length = fg_unpacked_length(search->path.data, search->path.length);
	bool promised = has_suffix(search->path.data, length, ".xml") ||
			has_suffix(search->path.data, length, ".trx") ||
			has_suffix(search->path.data, length, ".tap");
	bool may_be_archive = named || length < search->path.length;

	if (!may_be_archive && !promised)
		return;
	if (in->next == in->end) {
		bad(search, "the file is empty; did its run finish?");
	} else if (may_be_archive && search->nesting == NESTING_LIMIT) {
		bad(search, "archives are nested over 4 deep; unpack the outer ones");
	} else if (!may_be_archive || !visit_archive(search, in, seekable, named)) {
		if (named || promised)
			bad(search,
			    "this is no test report or archive, or is cut off at its start");
	}
}

static void visit_stream(struct search *search, struct fg_stream *in, int seekable, bool named)
{
	const struct fg_reader *format = fg_reader_for(in);

	if (format)
		visit_report(search, in, seekable, format);
	else if (in->problem)
		bad(search, in->problem);
	else if (!*fg_xml_root(in).text)
		visit_other(search, in, seekable, named);
	else if (named)
		bad(search,
		    "this XML is no test report: it is not JUnit, TRX, NUnit 3 or xUnit.net");
}

static void visit_file(struct search *search, int fd, bool regular, bool named)
{
	struct fg_stream in = { .read = read_file, .source = &fd };

	visit_stream(search, &in, regular ? fd : -1, named);
	fg_stream_release(&in);
}

static void visit_path(struct search *search, bool named);

static void visit_folder(struct search *search, const struct stat *status)
{
	size_t length = search->path.length;
	fg_strings names = { 0 };

	/* Links are followed, since Bazel's folder of logs is one, but not round in a circle. */
	for (size_t i = 0; i < search->folders.count; i++)
		if (search->folders.items[i].st_ino == status->st_ino &&
		    search->folders.items[i].st_dev == status->st_dev)
			return;
	if (search->folders.count == FOLDER_LIMIT) {
		bad(search, "folders are nested over 100 deep");
		return;
	}
	FG_PUSH(search->folders, *status);
	fg_list_folder(search->path.data, &names);
	for (size_t i = 0; i < names.count; i++) {
		fg_buf_addf(&search->path, "/%s", names.items[i]);
		visit_path(search, false);
		fg_buf_cut(&search->path, length);
	}
	search->folders.count--;
	fg_strings_release(&names);
}

/* What a link such as "latest" leads to is read where it really is, and must not count twice. */
static bool leads_inside(const struct search *search)
{
	char *named = fg_strndup(search->path.data, search->named_length);
	char *root = realpath(named, NULL), *target = realpath(search->path.data, NULL);
	bool inside = root && target && fg_starts_with(target, root) &&
		      target[strlen(root)] == '/' && !strstr(target + strlen(root), "/.");

	free(named);
	free(root);
	free(target);
	return inside;
}

static void visit_path(struct search *search, bool named)
{
	struct stat status;
	int failed = lstat(search->path.data, &status);

	if (!failed && S_ISLNK(status.st_mode)) {
		if (!named && leads_inside(search))
			return;
		failed = stat(search->path.data, &status);
	}
	if (failed) {
		if (named || has_suffix(search->path.data, search->path.length, ".xml"))
			bad(search, strerror(errno));
		return;
	}
	if (!named && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
		return;
	if (S_ISREG(status.st_mode) && search->walk->is_known &&
	    search->walk->is_known(search->walk->context, search->path.data, search->named_length,
				   &status)) {
		search->seen++;
		return;
	}
	int fd = open(search->path.data, O_RDONLY | O_CLOEXEC);

	if (fd < 0) {
		bad(search, strerror(errno));
		return;
	}
	if (S_ISDIR(status.st_mode))
		visit_folder(search, &status);
	else
		visit_file(search, fd, S_ISREG(status.st_mode), named);
	close(fd);
}

void fg_walk_ahead(const struct fg_walk *walk, const char *path, struct fg_backlog *backlog)
{
	struct search search = { .walk = walk, .backlog = backlog };
	bool standard = fg_equal(path, "-");

	fg_buf_adds(&search.path, standard ? FG_STANDARD_INPUT : path);
	while (search.path.length > 1 && fg_ends_with(search.path.data, "/"))
		fg_buf_cut(&search.path, search.path.length - 1);
	search.named_length = search.path.length;
	if (standard)
		visit_file(&search, STDIN_FILENO, false, true);
	else
		visit_path(&search, true);
	if (!search.seen)
		bad(&search, "found no test report in it");
	free(search.folders.items);
	fg_buf_release(&search.path);
}

void fg_walk(const struct fg_walk *walk, const char *path)
{
	struct fg_backlog *backlog = fg_backlog_start(1);

	fg_walk_ahead(walk, path, backlog);
	fg_backlog_end(backlog);
}
