#include "ingest/row_redactor.h"

#include "reports/convert/report_id.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

/* Ids recur in every job, so each is searched once. */
static void redact_id(struct fg_row_redactor *redactor, struct fg_field *id)
{
	uint32_t number = redactor->last_id =
		fg_map_add_after(&redactor->ids, redactor->last_id, id->text, id->length);

	if (number == redactor->redacted_ids.count) {
		struct fg_buf redacted = { 0 };

		FG_PUSH(redactor->redacted_ids,
			fg_redact_test_id(&redacted, id->text) ? fg_buf_take(&redacted) : NULL);
		fg_buf_release(&redacted);
	}
	char *redacted = redactor->redacted_ids.items[number];

	if (redacted)
		*id = (struct fg_field){ redacted, strlen(redacted) };
}

static void add_if_report_id(struct fg_buf *out, const char *text)
{
	struct fg_report_id id;

	if (fg_report_id_parse(text, &id) == strlen(text))
		fg_buf_adds(out, text);
}

/* Neighbouring rows often have the same text, which is then not searched again. */
static void redact_text(struct fg_row_redactor *redactor, size_t column,
			void (*add_redacted)(struct fg_buf *out, const char *text))
{
	struct fg_buf *given = &redactor->last_input[column], *text = &redactor->texts[column];
	struct fg_field *value = &redactor->values[column];

	if (!value->length)
		return;
	if (given->length != value->length ||
	    memcmp(given->data, value->text, value->length) != 0) {
		fg_buf_cut(given, 0);
		fg_buf_add(given, value->text, value->length);
		fg_buf_set(text, "");
		add_redacted(text, value->text);
	}
	*value = (struct fg_field){ text->data, text->length };
}

struct fg_table *fg_row_redact(struct fg_row_redactor *redactor, const struct fg_table *row)
{
	redactor->row = *row;
	redactor->row.values =
		memcpy(redactor->values, row->values, row->column_count * sizeof(*row->values));
	if (row->columns == fg_manifest_columns)
		return &redactor->row;
	redact_id(redactor, &redactor->values[FG_COL_TEST]);
	redact_text(redactor, FG_COL_MESSAGE, fg_buf_add_redacted);
	redact_text(redactor, FG_COL_DETAIL, fg_buf_add_redacted);
	redact_text(redactor, FG_COL_REPORT, add_if_report_id);
	if (row->columns == fg_renamed_columns && redactor->values[FG_COL_REPORTED_AS].length)
		redact_id(redactor, &redactor->values[FG_COL_REPORTED_AS]);
	return &redactor->row;
}

void fg_row_redactor_release(struct fg_row_redactor *redactor)
{
	for (size_t i = 0; i < FG_RENAMED_COLUMNS; i++) {
		fg_buf_release(&redactor->texts[i]);
		fg_buf_release(&redactor->last_input[i]);
	}
	for (size_t i = 0; i < redactor->redacted_ids.count; i++)
		free(redactor->redacted_ids.items[i]);
	free(redactor->redacted_ids.items);
	fg_map_release(&redactor->ids);
}
