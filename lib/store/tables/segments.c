#include "store/tables/segments.h"

#include "store/tables/inventory.h"
#include "store/tables/store.h"

#include <unistd.h>

void fg_segments_open(struct fg_segments *segments, const char *store,
		      const struct fg_stored_table *table)
{
	struct fg_inventory inventory;

	*segments = (struct fg_segments){ .lock = -1 };
	if (!fg_is_store(store))
		return;
	segments->lock = fg_store_start_reading(store);
	fg_inventory_read(&inventory, store);
	fg_inventory_verify(&inventory);
	/* Only a writer migrates, since a reader may have a copy that it cannot change. */
	struct fg_catalog *catalog =
		inventory.catalog.path ? &inventory.catalog : &inventory.format1;

	segments->live = catalog->tables[table->number];
	catalog->tables[table->number] = (fg_segment_list){ 0 };
	fg_inventory_release(&inventory);
	for (size_t i = 0; i < segments->live.count; i++)
		fg_segment_verify(&segments->live.items[i], false);
}

void fg_segments_close(struct fg_segments *segments)
{
	fg_segment_list_release(&segments->live);
	if (segments->lock >= 0)
		close(segments->lock);
}
