#include "store/jsonl/holds.h"

#include "io/jsonl.h"
#include "store/store.h"

#include <stdlib.h>

void fg_held_records_save(const char *store, const char *pipeline, const char *const *paths)
{
	char *name = fg_format(FG_STORE_HOLDS, pipeline);
	struct fg_buf text = { 0 };
	struct fg_jsonl in;

	fg_jsonl_open(&in, paths);
	for (cJSON *record; (record = fg_jsonl_next(&in)); cJSON_Delete(record)) {
		if (!fg_json_get(record, "model.held_since"))
			continue;
		fg_buf_add_json(&text, record);
		fg_buf_addc(&text, '\n');
	}
	fg_store_remove_stale(store, FG_STORE_MODEL);
	fg_store_write(store, name, fg_buf_text(&text), text.length);
	fg_buf_release(&text);
	free(name);
}
