#include "cause/input.h"

#include "base/regex.h"
#include "io/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TEXT_SAMPLE = 512 };

void fg_cause_input_open(struct fg_cause_input *input, const char *path)
{
	bool standard = fg_equal(path, "-");

	*input = (struct fg_cause_input){ .name = standard ? "standard input" : path };
	input->fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	if (input->fd < 0) {
		input->open_problem = fg_format("cannot open it: %s", strerror(errno));
	} else if (!standard && fg_is_folder(path)) {
		input->open_problem = fg_strdup("this is a folder; name the files in it");
	} else {
		int seekable = lseek(input->fd, 0, SEEK_CUR) == 0 ? input->fd : -1;

		input->file = fg_stream_of_fd(&input->fd);
		fg_archive_open(&input->layers[input->depth++], &input->file, seekable,
				FG_TEXT_ALLOWANCE);
	}
}

const char *fg_cause_input_problem(const struct fg_cause_input *input)
{
	for (int i = 0; i < input->depth; i++) {
		const struct fg_archive *layer = &input->layers[i];

		if (layer->problem || layer->member.problem)
			return layer->problem ? layer->problem : layer->member.problem;
	}
	return input->open_problem;
}

static bool is_text(struct fg_stream *stream)
{
	size_t length = fg_stream_peek(stream, FG_STREAM_BLOCK);

	return length && !memchr(stream->next, '\0', FG_MIN(length, TEXT_SAMPLE));
}

bool fg_cause_input_next(struct fg_cause_input *input)
{
	while (!fg_cause_input_problem(input)) {
		struct fg_archive *archive = &input->layers[input->depth - 1];

		if (!fg_archive_next(archive))
			return false;
		if (!archive->name && fg_is_compressed(&archive->member)) {
			fg_archive_open_member(&input->layers[input->depth++], archive);
			continue;
		}
		input->member = archive->name;
		input->stream = &archive->member;
		fg_stream_decode(input->stream);
		if (is_text(input->stream) || !input->member)
			return !fg_cause_input_problem(input);
	}
	return false;
}

enum fg_content fg_cause_input_content(const struct fg_cause_input *input)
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
	const struct fg_stream *stream = input->stream;
	size_t length = (size_t)(stream->end - stream->next);

	if (input->member)
		return FG_LOG_CONTENT;
	if (fg_regex_search(&record, stream->next, length, 0, NULL))
		return FG_RECORDS_CONTENT;
	if (fg_regex_search(&manifest, stream->next, length, 0, NULL))
		return FG_MANIFEST_CONTENT;
	return FG_LOG_CONTENT;
}

char *fg_cause_input_spool(struct fg_cause_input *input)
{
	char *path = fg_format("%s/fg-cause.XXXXXX", fg_temporary_folder());
	struct fg_stream *stream = input->stream;
	int fd = mkstemp(path);

	if (fd < 0)
		fg_die_errno("cannot create %s", path);
	for (size_t length; (length = fg_stream_peek(stream, 1)); stream->next += length)
		fg_write_all(fd, path, stream->next, length);
	close(fd);
	if (fg_cause_input_problem(input)) {
		unlink(path);
		fg_die("%s: %s", input->name, fg_cause_input_problem(input));
	}
	return path;
}

void fg_cause_input_close(struct fg_cause_input *input)
{
	while (input->depth)
		fg_archive_close(&input->layers[--input->depth]);
	fg_stream_release(&input->file);
	if (input->fd >= 0)
		close(input->fd);
	free(input->open_problem);
}
