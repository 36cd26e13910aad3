#include "io/lines.h"

#include "base/sha256.h"
#include "base/text.h"
#include "io/archive.h"
#include "io/decompress.h"
#include "io/files.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK = 1 << 17 };
enum { ROW_ALLOWANCE = 16 << 10, ROWS_A_BYTE = 2 };

/*
 * A table of one repeated failure compresses as well as a bomb does. But real rows differ in their
 * run or their test, which takes some bits each, so such rows get an allowance of their own.
 */
static void refuse_bomb(const struct fg_lines *in)
{
	int64_t packed = fg_decompressor_consumed(in->decompressor);
	bool rows_differ = in->holds_rows && in->number <= ROWS_A_BYTE * packed;
	int64_t excused = rows_differ ? (int64_t)in->number * ROW_ALLOWANCE : 0;

	if (packed >= 0 && !in->is_segment &&
	    fg_is_bomb(in->unpacked - excused, packed, FG_TEXT_ALLOWANCE))
		fg_die("%s: " FG_BOMB_PROBLEM, in->name);
}

static void fill(struct fg_lines *in)
{
	struct fg_buf *pending = &in->pending;

	if (in->at) {
		pending->length -= in->at;
		memmove(pending->data, pending->data + in->at, pending->length);
		in->at = 0;
	}
	fg_buf_reserve(pending, BLOCK + FG_LINE_PADDING);
	struct fg_stream *stream = fg_decompressor_stream(in->decompressor);
	size_t got = fg_stream_read(stream, pending->data + pending->length, BLOCK);

	if (stream->problem)
		fg_die("%s: %s", in->name, stream->problem);
	in->unpacked += (int64_t)got;
	refuse_bomb(in);
	in->at_end = !got;
	in->may_hold_nul |= memchr(pending->data + pending->length, '\0', got) != NULL;
	pending->length += got;
	memset(pending->data + pending->length, 0, FG_LINE_PADDING);
}

static void check_start(struct fg_lines *in)
{
	const char *start = in->pending.data;
	size_t length = in->pending.length;

	if (fg_starts_with(start, "\xff\xfe") || fg_starts_with(start, "\xfe\xff") ||
	    (length >= 4 && !start[1] && !start[3] && start[0]))
		fg_die("%s: this is UTF-16; save it as UTF-8, or pipe it through "
		       "iconv -f UTF-16 -t UTF-8",
		       in->name);
	if (fg_starts_with(start, "PK\3\4"))
		fg_die("%s: this is a zip archive or a workbook; unpack it, or export it as text",
		       in->name);
	/* Excel for Mac ends lines with a bare CR. */
	const char *cr = memchr(start, '\r', length);

	if (cr && cr + 1 < start + length && !memchr(start, '\n', length))
		in->line_end = '\r';
}

/*
 * A store names each segment by its SHA-256. Any program may be given a segment's path, so the
 * checksum is verified here. Outside a store's folders, such a name may mean something else.
 */
static bool is_whole_segment(const struct fg_lines *in)
{
	const char *name = fg_file_name(in->name);

	if (!fg_sha256_is_file_name(name, ".tsv.zst"))
		return false;
	if (fg_starts_with(name, fg_sha256_fd(in->fd, in->name).hex))
		return true;
	char *path = fg_realpath(in->name);

	if (strstr(path, "/observations/"))
		fg_die("%s is damaged: its checksum is not its name; run fg-store check", in->name);
	free(path);
	return false;
}

static void open_file(struct fg_lines *in, const char *path)
{
	bool standard = fg_equal(path, "-");
	struct stat status;

	*in = (struct fg_lines){ .name = standard ? "standard input" : path, .line_end = '\n' };
	in->fd = standard ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
	if (in->fd < 0 || fstat(in->fd, &status))
		fg_die_errno("cannot open %s", in->name);
	if (S_ISDIR(status.st_mode))
		fg_die("%s: this is a folder; name the files in it", in->name);
	in->is_segment = is_whole_segment(in);
	in->decompressor = fg_decompressor_open(in->fd);
}

void fg_lines_open(struct fg_lines *in, const char *path)
{
	open_file(in, path);
	fill(in);
	check_start(in);
}

void fg_lines_open_table(struct fg_lines *in, const char *path)
{
	open_file(in, path);
	in->holds_rows = true;
	fg_stream_decode(fg_decompressor_stream(in->decompressor));
	fill(in);
	check_start(in);
}

void fg_lines_open_text(struct fg_lines *in, const char *name, const char *text)
{
	*in = (struct fg_lines){ .name = name, .fd = -1, .line_end = '\n', .at_end = true };
	fg_buf_reserve(&in->pending, strlen(text) + FG_LINE_PADDING);
	fg_buf_adds(&in->pending, text);
}

bool fg_lines_next(struct fg_lines *in)
{
	size_t searched = 0;
	char *end;

	for (;;) {
		size_t held = in->pending.length - in->at;

		end = memchr(in->pending.data + in->at + searched, in->line_end, held - searched);
		if (end || in->at_end)
			break;
		if (held > FG_LINE_LIMIT)
			fg_die("%s:%ld: a line of over %zu MB; is this a text file?", in->name,
			       in->number + 1, FG_LINE_LIMIT >> 20);
		searched = held;
		fill(in);
	}
	in->text = in->pending.data + in->at;
	in->length = end ? (size_t)(end - in->text) : in->pending.length - in->at;
	in->unfinished = !end;
	if (!end && !in->length)
		return false;
	in->at += in->length + (end ? 1 : 0);
	in->number++;
	for (in->had_cr = in->line_end == '\r'; in->length && in->text[in->length - 1] == '\r';
	     in->length--)
		in->had_cr = true;
	in->text[in->length] = '\0';
	/* Not only on line 1: cat leaves each file's mark in place. */
	if (in->text[0] == FG_BOM[0] && fg_starts_with(in->text, FG_BOM)) {
		in->text += strlen(FG_BOM);
		in->length -= strlen(FG_BOM);
	}
	return true;
}

void fg_lines_close(struct fg_lines *in)
{
	fg_decompressor_close(in->decompressor);
	if (in->fd >= 0)
		close(in->fd);
	fg_buf_release(&in->pending);
	in->decompressor = NULL;
}

void fg_lines_check_encoding(struct fg_lines *in)
{
	if (in->warned || fg_utf8_valid(in->text, in->length))
		return;
	fg_warn("warning: %s:%ld: this is not UTF-8, so accented letters are misread; save it as UTF-8",
		in->name, in->number);
	in->warned = true;
}

void fg_lines_die(const struct fg_lines *in, const char *format, ...)
{
	struct fg_buf message = { 0 };

	FG_BUF_ADD_VARARGS(&message, format);
	fg_die("%s:%ld: %s", in->name, in->number, fg_buf_text(&message));
}
