/*
 * Splits a table's line into fields, as TSV or as CSV, for io/table.c. The fields are not decoded:
 * they still have their spaces and their backslash escapes.
 */
#ifndef FG_IO_FIELDS_H
#define FG_IO_FIELDS_H

#include "io/lines.h"

struct fg_field {
	char *text;
	size_t length;
};

/* Zero it to start. The fields are writable copies, valid until the next split. */
struct fg_fields {
	struct fg_field *items;
	size_t count, room;
	size_t reused; /* so many of the first fields are those of the previous line, untouched */
	bool has_escapes; /* if false, none of the other fields holds a backslash */

	/* Private. */
	struct fg_buf copy;	/* holds the fields */
	struct fg_buf previous; /* the last line, if its fields can be reused */
};

/*
 * Splits at tabs, with no quoting. The rows of one job start alike, so up to `max_reused` leading
 * fields that equal the previous line's are left as the caller decoded them then. That nearly
 * halves the work of fg-stats.
 */
void fg_fields_split_tsv(struct fg_fields *fields, const struct fg_lines *lines, size_t max_reused);

/* Splits as RFC 4180 says, with any separator. If `may_span`, a quoted field reads more lines. */
void fg_fields_split_csv(struct fg_fields *fields, struct fg_lines *lines, char separator,
			 bool may_span);

/* Makes the next split reuse nothing. */
void fg_fields_forget(struct fg_fields *fields);
void fg_fields_release(struct fg_fields *fields);

#endif
