#include "store/segments/zstd_writer.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdlib.h>

enum { CHUNK = 24 << 20, BLOCK = 1 << 17 };

static void check(const struct fg_zstd_writer *out, bool failed)
{
	if (!failed)
		return;
	if (archive_errno(out->archive) > 0) {
		errno = archive_errno(out->archive);
		fg_die_errno("cannot write %s", out->temporary.path);
	}
	fg_die("cannot write %s: %s", out->temporary.path, archive_error_string(out->archive));
}

void fg_zstd_writer_open(struct fg_zstd_writer *out, const char *folder)
{
	char *beside = fg_format("%s/", folder);

	*out = (struct fg_zstd_writer){ 0 };
	fg_atomic_file_open(&out->temporary, beside);
	free(beside);
}

static void start_stream(struct fg_zstd_writer *out)
{
	struct archive_entry *entry = fg_allocated(archive_entry_new());
	const char *level =
		out->compress_hard ? "6" : "1"; /* the levels between gain little on rows */

	out->archive = fg_allocated(archive_write_new());
	archive_entry_set_filetype(entry, AE_IFREG);
	check(out, archive_write_add_filter_zstd(out->archive) < ARCHIVE_WARN);
	/*
	 * A long file is compressed on a second thread. libarchive before 3.6 ignores the option.
	 */
	if (out->buffer.length >= CHUNK)
		archive_write_set_filter_option(out->archive, "zstd", "threads", "1");
	check(out,
	      archive_write_set_filter_option(out->archive, "zstd", "compression-level", level) ||
		      archive_write_set_format_raw(out->archive) ||
		      archive_write_set_bytes_in_last_block(out->archive, 1) ||
		      archive_write_open_fd(out->archive, out->temporary.fd) ||
		      archive_write_header(out->archive, entry));
	archive_entry_free(entry);
}

/* A counting sort, which is stable. The caller frees the result. */
static struct fg_buffered_line *by_group(const struct fg_zstd_writer *out)
{
	uint32_t groups = fg_map_count(&out->groups), *next = fg_alloc(groups + 1, sizeof(*next));
	struct fg_buffered_line *sorted = fg_alloc(out->lines.count, sizeof(*sorted));

	for (size_t i = 0; i < out->lines.count; i++)
		next[out->lines.items[i].group + 1]++;
	for (uint32_t group = 1; group < groups; group++)
		next[group] += next[group - 1];
	for (size_t i = 0; i < out->lines.count; i++)
		sorted[next[out->lines.items[i].group]++] = out->lines.items[i];
	free(next);
	return sorted;
}

static void flush(struct fg_zstd_writer *out)
{
	struct fg_buffered_line *sorted = by_group(out);
	struct fg_buf block = { 0 };

	if (!out->archive)
		start_stream(out);
	for (size_t i = 0; i < out->lines.count; i++) {
		fg_buf_add(&block, out->buffer.data + sorted[i].start, sorted[i].length);
		if (block.length < BLOCK && i + 1 < out->lines.count)
			continue;
		check(out, archive_write_data(out->archive, block.data, block.length) < 0);
		fg_buf_cut(&block, 0);
	}
	fg_buf_cut(&out->buffer, 0);
	out->lines.count = 0;
	fg_map_release(&out->groups);
	fg_buf_release(&block);
	free(sorted);
}

void fg_zstd_writer_add(struct fg_zstd_writer *out, const struct fg_buf *line, const char *group,
			size_t group_length)
{
	FG_PUSH(out->lines,
		(struct fg_buffered_line){ (uint32_t)out->buffer.length, (uint32_t)line->length,
					   fg_map_add(&out->groups, group, group_length) });
	fg_buf_add(&out->buffer, fg_buf_text(line), line->length);
	if (out->buffer.length >= CHUNK)
		flush(out);
}

void fg_zstd_writer_close(struct fg_zstd_writer *out)
{
	flush(out);
	check(out, archive_write_close(out->archive) != ARCHIVE_OK);
	archive_write_free(out->archive);
	fg_buf_release(&out->buffer);
	free(out->lines.items);
	*out = (struct fg_zstd_writer){ .temporary = out->temporary };
}
