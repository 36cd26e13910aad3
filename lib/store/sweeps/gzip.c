#include "store/sweeps/gzip.h"

#include "base/diag.h"
#include "io/files.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/*
 * We use gzip because zstd shrinks these records so much that our readers would suspect a zip bomb.
 */
static bool start(struct archive *out, int fd)
{
	struct archive_entry *entry = fg_allocated(archive_entry_new());

	archive_entry_set_filetype(entry, AE_IFREG);
	bool failed = archive_write_add_filter_gzip(out) < ARCHIVE_WARN ||
		      archive_write_set_filter_option(out, "gzip", "compression-level", "4") ||
		      archive_write_set_format_raw(out) ||
		      archive_write_set_bytes_in_last_block(out, 1) ||
		      archive_write_open_fd(out, fd) || archive_write_header(out, entry);

	archive_entry_free(entry);
	return !failed;
}

bool fg_gzip_file(const char *path)
{
	char *compressed = fg_format("%s.gz", path), block[1 << 16];
	struct archive *out = fg_allocated(archive_write_new());
	FILE *in = fopen(path, "rb");
	struct fg_atomic_file temporary;

	if (!in)
		fg_die_errno("cannot read %s", path);
	fg_atomic_file_open(&temporary, compressed);
	bool ok = start(out, temporary.fd);

	for (size_t length; ok && (length = fread(block, 1, sizeof(block), in));)
		ok = archive_write_data(out, block, length) == (la_ssize_t)length;
	ok = ok && !ferror(in) && !archive_write_close(out);
	if (!ok)
		fg_warn("warning: cannot compress %s: %s", path,
			archive_error_string(out) ? archive_error_string(out)
						  : "it cannot be read");
	archive_write_free(out);
	fclose(in);
	if (ok)
		fg_atomic_file_commit(&temporary, compressed);
	else
		fg_atomic_file_discard(&temporary);
	if (ok && unlink(path))
		fg_die_errno("cannot remove %s", path);
	free(compressed);
	return ok;
}
