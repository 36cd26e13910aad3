#include "store/tables/known_reports.h"

#include "io/files.h"
#include "store/store.h"
#include "store/tables/cutoff.h"

#include <stdio.h>

void fg_known_reports_print(const char *store)
{
	struct fg_buf list = { 0 };

	fg_cutoff_check_known_reports(store);
	fg_store_read(store, FG_STORE_KNOWN_REPORTS, &list);
	fwrite(fg_buf_text(&list), 1, list.length, stdout);
	fg_buf_release(&list);
}

void fg_known_reports_save(const char *store, const char *path)
{
	struct fg_buf list = { 0 };

	if (!fg_store_has(store, FG_STORE_INDEX))
		return;
	fg_read_file(path, &list);
	fg_store_write(store, FG_STORE_KNOWN_REPORTS, fg_buf_text(&list), list.length);
	fg_buf_release(&list);
}

void fg_known_reports_discard(const char *store)
{
	fg_store_remove_in(store, FG_STORE_KNOWN_REPORTS);
}
