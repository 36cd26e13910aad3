#include "store/maintenance/compact.h"

#define SMALL (FG_SEGMENT_LIMIT / MIN_CONCATENATED)

enum { MIN_CONCATENATED = 4, TOO_MANY_SMALL = 16 };

void fg_compact_all(struct fg_update *update)
{
	for (int table = 0; table < FG_TABLES; table++) {
		size_t count = fg_update_segments(update, fg_stored_tables[table])->count;

		if (count > 1)
			fg_update_concatenate(update, fg_stored_tables[table], 0, count);
	}
}

/*
 * The start of the range of small segments that stops at `end`. No segment in it is over twice as
 * long as the later ones together, so a row is copied only a few times in its life. Rows that
 * the baseline covers are not joined with newer ones, which would outdate it.
 */
static size_t range_start(const fg_segment_list *live, size_t end)
{
	size_t start = end;

	for (long total = 0; start; start--) {
		long length = live->items[start - 1].length;

		if (length >= SMALL || (total && length > 2 * total) ||
		    total + length > FG_SEGMENT_LIMIT ||
		    live->items[start - 1].in_baseline != live->items[end - 1].in_baseline)
			break;
		total += length;
	}
	return start;
}

void fg_compact_small(struct fg_update *update)
{
	for (int table = 0; table < FG_TABLES; table++) {
		const fg_segment_list *live = fg_update_segments(update, fg_stored_tables[table]);

		for (size_t end = live->count; end >= MIN_CONCATENATED; end--) {
			size_t start = range_start(live, end);

			if (end - start < MIN_CONCATENATED)
				continue;
			fg_update_concatenate(update, fg_stored_tables[table], start, end);
			end = start + 1;
		}
	}
}

bool fg_compact_is_due(struct fg_update *update)
{
	for (int table = 0; table < FG_TABLES; table++) {
		const fg_segment_list *live = fg_update_segments(update, fg_stored_tables[table]);
		size_t small = 0;

		for (size_t i = 0; i < live->count; i++)
			small += live->items[i].length < SMALL;
		if (small >= TOO_MANY_SMALL)
			return true;
	}
	return false;
}
