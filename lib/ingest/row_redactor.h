/* Clears secrets from rows on their way into a store, so that every later stage gets clean text. */
#ifndef FG_INGEST_ROW_REDACTOR_H
#define FG_INGEST_ROW_REDACTOR_H

#include "base/map.h"
#include "records/observation.h"

/* Zero it to start. */
struct fg_row_redactor {
	struct fg_table row;
	struct fg_field values[FG_RENAMED_COLUMNS];
	struct fg_buf texts[FG_RENAMED_COLUMNS];
	struct fg_buf last_given[FG_RENAMED_COLUMNS];

	struct fg_map ids;
	FG_ARRAY(char *) cleared_ids; /* by number in `ids`; NULL for an id with no secret */
	uint32_t last_id;
};

/*
 * A view of `row` without its secrets, and without a value of `report` that is no report's id.
 * It is valid until the next call, and its values may be changed.
 */
struct fg_table *fg_row_redact(struct fg_row_redactor *clearer, const struct fg_table *row);
void fg_row_redactor_release(struct fg_row_redactor *clearer);

#endif
