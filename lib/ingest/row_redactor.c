#include "ingest/row_redactor.h"

#include "reports/convert/report_id.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

/* Ids recur in every job, so each is searched once. */
static void clear_id(struct fg_row_redactor *clearer, struct fg_field *id)
{
	uint32_t number = clearer->last_id =
		fg_map_add_after(&clearer->ids, clearer->last_id, id->text, id->length);

	if (number == clearer->cleared_ids.count) {
		struct fg_buf cleared = { 0 };

		FG_PUSH(clearer->cleared_ids,
			fg_redact_test_id(&cleared, id->text) ? fg_buf_take(&cleared) : NULL);
		fg_buf_release(&cleared);
	}
	char *cleared = clearer->cleared_ids.items[number];

	if (cleared)
		*id = (struct fg_field){ cleared, strlen(cleared) };
}

static void add_if_report_id(struct fg_buf *out, const char *text)
{
	struct fg_report_id id;

	if (fg_report_id_parse(text, &id) == strlen(text))
		fg_buf_adds(out, text);
}

/* Neighbouring rows often have the same text, which is then not searched again. */
static void clear_text(struct fg_row_redactor *clearer, size_t column,
		       void (*add_cleared)(struct fg_buf *out, const char *text))
{
	struct fg_buf *given = &clearer->last_given[column], *text = &clearer->texts[column];
	struct fg_field *value = &clearer->values[column];

	if (!value->length)
		return;
	if (given->length != value->length ||
	    memcmp(given->data, value->text, value->length) != 0) {
		fg_buf_cut(given, 0);
		fg_buf_add(given, value->text, value->length);
		fg_buf_cut(text, 0);
		fg_buf_adds(text, "");
		add_cleared(text, value->text);
	}
	*value = (struct fg_field){ text->data, text->length };
}

struct fg_table *fg_row_redact(struct fg_row_redactor *clearer, const struct fg_table *row)
{
	clearer->row = *row;
	clearer->row.values =
		memcpy(clearer->values, row->values, row->column_count * sizeof(*row->values));
	if (row->columns == fg_manifest_columns)
		return &clearer->row;
	clear_id(clearer, &clearer->values[FG_COL_TEST]);
	clear_text(clearer, FG_COL_MESSAGE, fg_buf_add_redacted);
	clear_text(clearer, FG_COL_DETAIL, fg_buf_add_redacted);
	clear_text(clearer, FG_COL_REPORT, add_if_report_id);
	if (row->columns == fg_renamed_columns && clearer->values[FG_COL_REPORTED_AS].length)
		clear_id(clearer, &clearer->values[FG_COL_REPORTED_AS]);
	return &clearer->row;
}

void fg_row_redactor_release(struct fg_row_redactor *clearer)
{
	for (size_t i = 0; i < FG_RENAMED_COLUMNS; i++) {
		fg_buf_release(&clearer->texts[i]);
		fg_buf_release(&clearer->last_given[i]);
	}
	for (size_t i = 0; i < clearer->cleared_ids.count; i++)
		free(clearer->cleared_ids.items[i]);
	free(clearer->cleared_ids.items);
	fg_map_release(&clearer->ids);
}
