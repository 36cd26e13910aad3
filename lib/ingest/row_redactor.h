/*
 * Redacts secrets from rows on their way into a store, so that every later stage reads clean text.
 * It applies lib/secrets to the test id, the message and the detail, and caches the answers.
 * batch.c and merge.c use it.
 */
#ifndef FG_INGEST_ROW_REDACTOR_H
#define FG_INGEST_ROW_REDACTOR_H

#include "base/map.h"
#include "records/observation.h"

/* Zero it to start. */
struct fg_row_redactor {
	struct fg_table row;
	struct fg_field values[FG_RENAMED_COLUMNS];
	struct fg_buf texts[FG_RENAMED_COLUMNS];
	struct fg_buf last_input[FG_RENAMED_COLUMNS];

	struct fg_map ids;
	FG_ARRAY(char *) redacted_ids; /* by number in `ids`; NULL for an id with no secret */
	uint32_t last_id;
};

/*
 * Returns a copy of `row` with its secrets redacted, and with the column `report` emptied unless it
 * holds a valid id. The copy is valid until the next call, and the caller may change its values.
 */
struct fg_table *fg_row_redact(struct fg_row_redactor *redactor, const struct fg_table *row);
void fg_row_redactor_release(struct fg_row_redactor *redactor);

#endif
