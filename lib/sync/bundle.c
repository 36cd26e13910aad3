#include "sync/bundle.h"

#include "io/files.h"
#include "io/zstd.h"
#include "store/store.h"

#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>
#include <string.h>

struct fg_buf *fg_bundle_add(struct fg_bundle *bundle, const char *name)
{
	uint32_t number = fg_map_adds(&bundle->names, name);

	if (number == bundle->files.count) {
		FG_PUSH(bundle->files, (struct fg_buf){ 0 });
		FG_PUSH(bundle->modified, 0);
	}
	fg_buf_cut(&bundle->files.items[number], 0);
	return &bundle->files.items[number];
}

void fg_bundle_set(struct fg_bundle *bundle, const char *name, const struct fg_buf *bytes)
{
	fg_buf_add(fg_bundle_add(bundle, name), fg_buf_text(bytes), bytes->length);
}

time_t *fg_bundle_time(const struct fg_bundle *bundle, const char *name)
{
	return &bundle->modified.items[fg_map_finds(&bundle->names, name)];
}

const struct fg_buf *fg_bundle_find(const struct fg_bundle *bundle, const char *name)
{
	uint32_t number = fg_map_finds(&bundle->names, name);

	return number == FG_NONE ? NULL : &bundle->files.items[number];
}

bool fg_bundle_files_equal(const struct fg_buf *a, const struct fg_buf *b)
{
	if (!a || !b)
		return a == b;
	return a->length == b->length && !memcmp(fg_buf_text(a), fg_buf_text(b), a->length);
}

bool fg_bundles_equal(const struct fg_bundle *a, const struct fg_bundle *b)
{
	for (uint32_t i = 0; i < a->files.count; i++)
		if (!fg_bundle_files_equal(&a->files.items[i],
					   fg_bundle_find(b, fg_map_key(&a->names, i))))
			return false;
	return a->files.count == b->files.count;
}

static la_ssize_t add_to_buf(struct archive *archive, void *buf, const void *bytes, size_t length)
{
	(void)archive;
	fg_buf_add(buf, bytes, length);
	return (la_ssize_t)length;
}

static bool write_member(struct archive *archive, const char *name, const struct fg_buf *bytes,
			 time_t modified)
{
	struct archive_entry *member = fg_allocated(archive_entry_new());

	archive_entry_set_pathname(member, name);
	archive_entry_set_mode(member, AE_IFREG | 0644);
	archive_entry_set_mtime(member, modified, 0);
	archive_entry_set_size(member, (la_int64_t)bytes->length);
	bool written = archive_write_header(archive, member) >= ARCHIVE_WARN &&
		       archive_write_data(archive, fg_buf_text(bytes), bytes->length) >= 0;

	archive_entry_free(member);
	return written;
}

void fg_bundle_encode(const struct fg_bundle *bundle, struct fg_buf *out)
{
	struct archive *archive = fg_allocated(archive_write_new());
	struct fg_buf tar = { 0 }, format = { 0 };

	fg_buf_addf(&format, "%d\n", FG_STORE_FORMAT);
	bool written = !archive_write_set_format_gnutar(archive) &&
		       !archive_write_open(archive, &tar, NULL, add_to_buf, NULL) &&
		       write_member(archive, FG_STORE_FORMAT_FILE, &format, 0);

	for (uint32_t i = 0; written && i < bundle->files.count; i++)
		written = write_member(archive, fg_map_key(&bundle->names, i),
				       &bundle->files.items[i], bundle->modified.items[i]);
	if (!written || archive_write_close(archive))
		fg_die("cannot write a tar archive: %s", archive_error_string(archive));
	archive_write_free(archive);
	fg_zstd_compress(out, &tar);
	fg_buf_release(&format);
	fg_buf_release(&tar);
}

static bool read_member(struct archive *archive, struct fg_buf *out)
{
	char block[1 << 16];
	la_ssize_t got;

	while ((got = archive_read_data(archive, block, sizeof(block))) > 0)
		fg_buf_add(out, block, (size_t)got);
	return !got;
}

bool fg_bundle_decode(struct fg_bundle *bundle, const struct fg_buf *bytes)
{
	struct fg_buf tar = fg_zstd_decompress(fg_buf_text(bytes), bytes->length), format = { 0 };
	struct archive *archive = fg_allocated(archive_read_new());
	struct archive_entry *member;
	int status = ARCHIVE_FATAL;

	if (tar.length && !archive_read_support_format_tar(archive) &&
	    !archive_read_open_memory(archive, tar.data, tar.length))
		while (!(status = archive_read_next_header(archive, &member))) {
			const char *name = archive_entry_pathname(member);
			bool is_format = name && fg_equal(name, FG_STORE_FORMAT_FILE);

			if (!name || !read_member(archive, is_format ? &format
								     : fg_bundle_add(bundle, name)))
				break;
			if (!is_format)
				*fg_bundle_time(bundle, name) = archive_entry_mtime(member);
		}
	long number = strtol(fg_buf_text(&format), NULL, 10);

	if (number > FG_STORE_FORMAT)
		fg_die("the remote has format %ld, and this release reads up to %d; upgrade FlakeGuard",
		       number, FG_STORE_FORMAT);
	archive_read_free(archive);
	fg_buf_release(&format);
	fg_buf_release(&tar);
	return status == ARCHIVE_EOF && number > 0;
}

bool fg_bundle_read(struct fg_bundle *bundle, const struct fg_transport *remote, const char *path)
{
	if (fg_transport_fetched(remote, path) != FG_FETCHED_WHOLE)
		return false;
	char *local = fg_transport_local_path(remote, path);
	struct fg_buf bytes = { 0 };

	fg_read_file(local, &bytes);
	bool whole = fg_bundle_decode(bundle, &bytes);

	fg_buf_release(&bytes);
	free(local);
	return whole;
}

char *fg_bundle_stage(const struct fg_bundle *bundle, struct fg_transport *remote, const char *area,
		      int64_t number, int64_t time)
{
	struct fg_buf bytes = { 0 };

	fg_bundle_encode(bundle, &bytes);
	char *path = fg_file_id_path(area, number, time, &bytes);

	fg_transport_stage(remote, path, &bytes);
	fg_buf_release(&bytes);
	return path;
}

void fg_bundle_release(struct fg_bundle *bundle)
{
	for (size_t i = 0; i < bundle->files.count; i++)
		fg_buf_release(&bundle->files.items[i]);
	free(bundle->files.items);
	free(bundle->modified.items);
	fg_map_release(&bundle->names);
	*bundle = (struct fg_bundle){ 0 };
}
