#include "cause/source.h"

#include "base/regex.h"
#include "io/decompress.h"
#include "io/files.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK = 1 << 17 };

static void note_damage(struct fg_source_files *source)
{
	if (!source->problem)
		source->problem = fg_strdup(fg_layers_damage(source->layers, source->archive));
}

/* A tar's headers are unpacked too, though nobody reads them. */
static bool refuse_bomb(struct fg_source_files *source)
{
	int64_t unpacked = FG_MAX(source->unpacked, archive_filter_bytes(source->archive, 0));
	int64_t packed = fg_layers_packed(source->layers);

	if (packed < 0)
		packed = archive_filter_bytes(source->archive, -1);
	if (!source->problem && fg_is_text_bomb(unpacked, packed))
		source->problem = fg_strdup(FG_BOMB);
	return source->problem;
}

static ssize_t read_member(struct fg_stream *stream, char *into, size_t room)
{
	struct fg_source_files *source = stream->source;
	la_ssize_t got = refuse_bomb(source) ? -1 : archive_read_data(source->archive, into, room);

	if (got < 0) {
		note_damage(source);
		stream->problem = source->problem;
	} else {
		source->unpacked += got;
	}
	return got;
}

void fg_source_open(struct fg_source_files *source, const char *path)
{
	bool standard = fg_equal(path, "-");

	*source = (struct fg_source_files){ .name = standard ? "standard input" : path };
	source->fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	if (source->fd < 0) {
		source->problem = fg_format("cannot open it: %s", strerror(errno));
		return;
	}
	if (!standard && fg_is_folder(path)) {
		source->problem = fg_strdup("this is a folder; name the files in it");
		return;
	}
	off_t start = lseek(source->fd, 0, SEEK_CUR);

	source->layers = fg_decompressor_open(source->fd);
	source->archive = fg_allocated(archive_read_new());
	archive_read_support_format_zip(source->archive);
	archive_read_support_format_tar(source->archive);
	archive_read_support_format_raw(source->archive);
	archive_read_support_format_empty(source->archive);
	/* A zip's true list of members is at its end. */
	bool seeks = start >= 0 && fg_layers_packed(source->layers) < 0 &&
		     lseek(source->fd, start, SEEK_SET) == start;
	int result =
		seeks ? archive_read_open_fd(source->archive, source->fd, BLOCK)
		      : archive_read_open(source->archive, fg_decompressor_stream(source->layers),
					  NULL, fg_feed_layer, NULL);

	if (result != ARCHIVE_OK || fg_decompressor_problem(source->layers))
		note_damage(source);
}

static bool is_wanted(struct fg_source_files *source)
{
	struct fg_stream *stream = &source->stream;

	*stream =
		(struct fg_stream){ .read = read_member, .source = source, .block = stream->block };
	stream->next = stream->end = stream->block;
	size_t length = fg_stream_peek(stream, FG_STREAM_BLOCK);

	if (fg_starts_with(stream->next, "\xff\xfe") || fg_starts_with(stream->next, "\xfe\xff")) {
		if (!source->problem)
			source->problem = fg_strdup("this is UTF-16; save it as UTF-8, or pipe it "
						    "through iconv -f UTF-16 -t UTF-8");
		return false;
	}
	return !source->member || (length && !memchr(stream->next, '\0', FG_MIN(length, 512)));
}

/* Under compression, skipping a file unpacks it, and libarchive would do so without a limit. */
static void skip_rest(struct fg_source_files *source)
{
	struct fg_stream *stream = &source->stream;

	if (stream->read && fg_layers_packed(source->layers) >= 0)
		while (fg_stream_peek(stream, 1))
			stream->next = stream->end;
}

bool fg_source_next(struct fg_source_files *source)
{
	struct archive_entry *entry;

	while (!source->problem) {
		skip_rest(source);
		if (refuse_bomb(source))
			return false;
		int result = archive_read_next_header(source->archive, &entry);

		if (result == ARCHIVE_EOF)
			return false;
		if (result < ARCHIVE_WARN) {
			note_damage(source);
			return false;
		}
		const char *path = archive_entry_pathname(entry);

		if (archive_format(source->archive) != ARCHIVE_FORMAT_RAW)
			source->member = path ? path : "unnamed";
		if (archive_entry_filetype(entry) == AE_IFREG && is_wanted(source))
			return !source->problem;
	}
	return false;
}

enum fg_content fg_source_content(const struct fg_source_files *source)
{
	/* Programs also log in JSON, so it takes one of our kinds. */
	static struct fg_regex record = {
		.source = "^(?:" FG_BOM ")?\\s*\\{.*\"kind\": ?"
			  "\"(?:summary|incident|test|log|finding|probe|bisect)\""
	};
	/* A header, perhaps under a title, with the two columns that we need. */
#define COLUMN(name) "(?=(?:[^\\r\\n]*[\\t,;|])?[ \"]*" name "[ \"]*(?:[\\t,;|\\r\\n]|$))"
	static struct fg_regex manifest = { .source =
						    "(?i)^(?:" FG_BOM
						    ")?(?:[^\\r\\n]*+[\\r\\n]++){0,3}" COLUMN("run")
							    COLUMN("(?:log|conclusion)") };
	const struct fg_stream *stream = &source->stream;
	size_t length = (size_t)(stream->end - stream->next);

	if (source->member)
		return FG_LOG_CONTENT;
	if (fg_regex_search(&record, stream->next, length, 0, NULL))
		return FG_RECORDS_CONTENT;
	if (fg_regex_search(&manifest, stream->next, length, 0, NULL))
		return FG_MANIFEST_CONTENT;
	return FG_LOG_CONTENT;
}

char *fg_source_spool(struct fg_source_files *source)
{
	char *path = fg_format("%s/fg-cause.XXXXXX", fg_temporary_folder());
	struct fg_stream *stream = &source->stream;
	int fd = mkstemp(path);

	if (fd < 0)
		fg_die_errno("cannot create %s", path);
	for (size_t length; (length = fg_stream_peek(stream, 1)); stream->next += length)
		fg_write_all(fd, path, stream->next, length);
	close(fd);
	if (source->problem) {
		unlink(path);
		fg_die("%s: %s", source->name, source->problem);
	}
	return path;
}

void fg_source_close(struct fg_source_files *source)
{
	archive_read_free(source->archive);
	fg_decompressor_close(source->layers);
	if (source->fd >= 0)
		close(source->fd);
	fg_stream_release(&source->stream);
	free(source->problem);
}
