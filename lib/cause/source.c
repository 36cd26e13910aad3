#include "cause/source.h"

#include "base/regex.h"
#include "io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TEXT_SAMPLE = 512 };

void fg_source_open(struct fg_source_files *source, const char *path)
{
	bool standard = fg_equal(path, "-");

	*source = (struct fg_source_files){ .name = standard ? "standard input" : path };
	source->fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	if (source->fd < 0) {
		source->open_problem = fg_format("cannot open it: %s", strerror(errno));
	} else if (!standard && fg_is_folder(path)) {
		source->open_problem = fg_strdup("this is a folder; name the files in it");
	} else {
		int seekable = lseek(source->fd, 0, SEEK_CUR) == 0 ? source->fd : -1;

		source->file = fg_stream_of_fd(&source->fd);
		fg_archive_open(&source->layers[source->depth++], &source->file, seekable,
				FG_TEXT_ALLOWANCE);
	}
}

const char *fg_source_problem(const struct fg_source_files *source)
{
	for (int i = 0; i < source->depth; i++) {
		const struct fg_archive *layer = &source->layers[i];

		if (layer->problem || layer->member.problem)
			return layer->problem ? layer->problem : layer->member.problem;
	}
	return source->open_problem;
}

static bool is_text(struct fg_stream *stream)
{
	size_t length = fg_stream_peek(stream, FG_STREAM_BLOCK);

	return length && !memchr(stream->next, '\0', FG_MIN(length, TEXT_SAMPLE));
}

bool fg_source_next(struct fg_source_files *source)
{
	while (!fg_source_problem(source)) {
		struct fg_archive *archive = &source->layers[source->depth - 1];

		if (!fg_archive_next(archive))
			return false;
		if (!archive->name && fg_is_compressed(&archive->member)) {
			fg_archive_open_member(&source->layers[source->depth++], archive);
			continue;
		}
		source->member = archive->name;
		source->stream = &archive->member;
		fg_stream_decode(source->stream);
		if (is_text(source->stream) || !source->member)
			return !fg_source_problem(source);
	}
	return false;
}

enum fg_content fg_source_content(const struct fg_source_files *source)
{
	/* Programs also log in JSON, so it takes one of our kinds. */
	static struct fg_regex record = {
		.source = "^\\s*\\{.*\"kind\": ?"
			  "\"(?:summary|incident|test|log|finding|probe|bisect)\""
	};
	/* A header, perhaps under a title, with the two columns that we need. */
#define COLUMN(name) "(?=(?:[^\\r\\n]*[\\t,;|])?[ \"]*" name "[ \"]*(?:[\\t,;|\\r\\n]|$))"
	static struct fg_regex manifest = { .source =
						    "(?i)^(?:" FG_BOM
						    ")?(?:[^\\r\\n]*+[\\r\\n]++){0,3}" COLUMN("run")
							    COLUMN("(?:log|conclusion)") };
	const struct fg_stream *stream = source->stream;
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
	struct fg_stream *stream = source->stream;
	int fd = mkstemp(path);

	if (fd < 0)
		fg_die_errno("cannot create %s", path);
	for (size_t length; (length = fg_stream_peek(stream, 1)); stream->next += length)
		fg_write_all(fd, path, stream->next, length);
	close(fd);
	if (fg_source_problem(source)) {
		unlink(path);
		fg_die("%s: %s", source->name, fg_source_problem(source));
	}
	return path;
}

void fg_source_close(struct fg_source_files *source)
{
	while (source->depth)
		fg_archive_close(&source->layers[--source->depth]);
	fg_stream_release(&source->file);
	if (source->fd >= 0)
		close(source->fd);
	free(source->open_problem);
}
