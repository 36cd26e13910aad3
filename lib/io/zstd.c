#include "io/zstd.h"

#include "base/alloc.h"

#include <archive.h>
#include <archive_entry.h>

enum { BLOCK = 1 << 16 };

static la_ssize_t add_to_buf(struct archive *archive, void *buf, const void *bytes, size_t length)
{
	(void)archive;
	fg_buf_add(buf, bytes, length);
	return (la_ssize_t)length;
}

void fg_zstd_compress(struct fg_buf *out, const struct fg_buf *bytes)
{
	struct archive *archive = fg_allocated(archive_write_new());
	struct archive_entry *member = fg_allocated(archive_entry_new());

	archive_entry_set_filetype(member, AE_IFREG);
	if (archive_write_add_filter_zstd(archive) < ARCHIVE_WARN ||
	    archive_write_set_format_raw(archive) ||
	    archive_write_set_bytes_in_last_block(archive, 1) ||
	    archive_write_open(archive, out, NULL, add_to_buf, NULL) ||
	    archive_write_header(archive, member) ||
	    archive_write_data(archive, fg_buf_text(bytes), bytes->length) < 0 ||
	    archive_write_close(archive))
		fg_die("cannot compress with zstd: %s", archive_error_string(archive));
	archive_entry_free(member);
	archive_write_free(archive);
}

struct fg_buf fg_zstd_decompress(const char *bytes, size_t length)
{
	struct archive *archive = fg_allocated(archive_read_new());
	struct archive_entry *member;
	struct fg_buf out = { 0 };
	char block[BLOCK];
	la_ssize_t got = -1;

	if (archive_read_support_filter_zstd(archive) >= ARCHIVE_WARN &&
	    !archive_read_support_format_raw(archive) &&
	    !archive_read_open_memory(archive, bytes, length) &&
	    !archive_read_next_header(archive, &member))
		while ((got = archive_read_data(archive, block, sizeof(block))) > 0)
			fg_buf_add(&out, block, (size_t)got);
	if (got < 0)
		fg_buf_release(&out);
	archive_read_free(archive);
	return out;
}
