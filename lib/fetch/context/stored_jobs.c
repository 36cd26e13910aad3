#include "fetch/context/stored_jobs.h"

#include "io/files.h"
#include "store/tables/reader.h"

#include <stdlib.h>

/* Only the file's name counts, because a store may be moved. */
static char *key_of(const char *run, long attempt, const char *cell, const char *path)
{
	return fg_format("%s\n%ld\n%s\n%s", run, attempt, cell, fg_file_name(path));
}

static void add_row(struct fg_map *stored, const struct fg_table *row)
{
	const char *files[] = { "", row->values[FG_COL_PATH].text, row->values[FG_COL_LOG].text };

	for (size_t i = 0; i < FG_LENGTH(files); i++) {
		char *key =
			key_of(row->values[FG_COL_RUN].text, fg_row_ordinal(row, FG_COL_ATTEMPT),
			       row->values[FG_COL_CELL].text, files[i]);

		fg_map_adds(stored, key);
		free(key);
	}
}

void fg_fetch_stored_read(struct fg_map *stored, const char *store)
{
	struct fg_store_reader reader;
	struct fg_table row;

	fg_store_reader_open(&reader, store, &fg_stored_manifests);
	for (size_t i = 0; i < reader.live.count; i++) {
		fg_table_open(&row, reader.live.items[i].path, fg_manifest_columns);
		while (fg_table_next(&row))
			add_row(stored, &row);
		fg_table_close(&row);
	}
	fg_store_reader_close(&reader);
}

bool fg_fetch_is_stored(const struct fg_map *stored, const struct fg_ci_run *run,
			const struct fg_ci_job *job, const char *path)
{
	char *key = key_of(run->id.text, job->attempt, job->cell, path);
	bool found = fg_map_finds(stored, key) != FG_NONE;

	free(key);
	return found;
}
