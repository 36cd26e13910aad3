#include "store/segments/writer.h"

#include "base/sha256.h"

#include <stdlib.h>
#include <string.h>

void fg_segment_writer_open(struct fg_segment_writer *out, const char *store,
			    const struct fg_stored_table *table)
{
	*out = (struct fg_segment_writer){ .limit = FG_SEGMENT_LIMIT,
					   .table = table,
					   .folder = fg_format("%s/%s", store, table->folder) };
}

static void start_segment(struct fg_segment_writer *out)
{
	struct fg_buf header = { 0 };

	fg_table_header(&header, out->table->columns);
	fg_zstd_writer_open(&out->file, out->folder);
	out->file.compress_hard = out->compress_hard;
	fg_zstd_writer_add(&out->file, &header, "", 0);
	out->length = (long)header.length;
	fg_buf_release(&header);
}

static void end_segment(struct fg_segment_writer *out)
{
	fg_zstd_writer_close(&out->file);
	struct fg_atomic_file temporary = out->file.temporary;
	struct fg_segment segment = {
		.name = fg_format("%s" FG_SEGMENT_SUFFIX,
				  fg_sha256_fd(temporary.fd, temporary.path).hex),
		.path = fg_strdup(temporary.path),
		.size = fg_file_size(temporary.path),
		.length = out->length,
		.temporary = temporary,
		.index = fg_job_index_finish(&out->builder),
	};

	fg_atomic_file_close(&segment.temporary, out->folder);
	FG_PUSH(out->written, segment);
	out->length = 0;
}

void fg_segment_write(struct fg_segment_writer *out, const struct fg_row_encoder *encoder,
		      const struct fg_table *row)
{
	const char *test = encoder->line.data + encoder->jobs.items[encoder->last].length;

	if (encoder->line.length > FG_LINE_LIMIT)
		fg_lines_die(&row->lines, "this row would take over %zu MB; shorten its text",
			     FG_LINE_LIMIT >> 20);
	if (!out->length)
		start_segment(out);
	fg_zstd_writer_add(&out->file, &encoder->line, test,
			   out->table == &fg_stored_observations ? strcspn(test, "\t") : 0);
	fg_job_index_add_row(&out->builder, encoder, row);
	out->rows++;
	out->length += (long)encoder->line.length;
	if (out->length >= out->limit)
		end_segment(out);
}

fg_segment_list fg_segment_writer_close(struct fg_segment_writer *out)
{
	if (out->length)
		end_segment(out);
	free(out->folder);
	return out->written;
}
