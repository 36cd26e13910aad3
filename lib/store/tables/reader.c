#include "store/tables/reader.h"

#include "store/store.h"
#include "store/tables/inventory.h"

#include <unistd.h>

void fg_store_reader_open(struct fg_store_reader *reader, const char *store,
			  const struct fg_stored_table *table)
{
	struct fg_inventory inventory;

	*reader = (struct fg_store_reader){ .lock = -1 };
	if (!fg_store_exists(store))
		return;
	reader->lock = fg_store_start_reading(store);
	fg_inventory_read(&inventory, store);
	fg_inventory_verify(&inventory);
	/* Only a writer migrates, since a reader may have a copy that it cannot change. */
	struct fg_catalog *catalog =
		inventory.catalog.path ? &inventory.catalog : &inventory.format1;

	reader->live = catalog->tables[table->number];
	catalog->tables[table->number] = (fg_segment_list){ 0 };
	fg_inventory_release(&inventory);
	for (size_t i = 0; i < reader->live.count; i++)
		fg_segment_verify(&reader->live.items[i], false);
}

void fg_store_reader_close(struct fg_store_reader *reader)
{
	fg_segment_list_release(&reader->live);
	if (reader->lock >= 0)
		close(reader->lock);
}
