#include "store/tables/format1.h"

#include <ctype.h>
#include <stdlib.h>

struct range {
	long first, last; /* both are -1 for any other name */
};

static struct range range_of(const char *name)
{
	const struct range none = { -1, -1 };
	char *end;
	long first = strtol(name, &end, 10);

	if (!isdigit((unsigned char)*name) || *end != '-' || !isdigit((unsigned char)end[1]))
		return none;
	long last = strtol(end + 1, &end, 10);

	return fg_equal(end, FG_SEGMENT_SUFFIX) && first <= last && last < INT32_MAX
		       ? (struct range){ first, last }
		       : none;
}

bool fg_format1_is_segment(const char *name)
{
	return range_of(name).first >= 0;
}

static int widest_first(const void *a, const void *b)
{
	struct range left = range_of(((const struct fg_segment *)a)->name);
	struct range right = range_of(((const struct fg_segment *)b)->name);

	return left.first != right.first ? FG_COMPARE(left.first, right.first)
					 : FG_COMPARE(right.last, left.last);
}

void fg_format1_sort(fg_segment_list *segments, fg_segment_list *superseded)
{
	size_t kept = 0;
	long reached = -1;

	FG_SORT(*segments, widest_first);
	for (size_t i = 0; i < segments->count; i++) {
		struct fg_segment segment = segments->items[i];
		long last = range_of(segment.name).last;

		if (last <= reached)
			FG_PUSH(*superseded, segment);
		else
			segments->items[kept++] = segment;
		reached = FG_MAX(reached, last);
	}
	segments->count = kept;
}

void fg_format1_warn_of_gaps(const fg_segment_list *segments)
{
	long reached = 0;

	for (size_t i = 0; i < segments->count; i++) {
		struct range range = range_of(segments->items[i].name);

		if (range.first > reached + 1)
			fg_warn("warning: the segments numbered %ld to %ld, before %s, are missing; if "
				"a copy of the store has them, give it to fg-store merge",
				reached + 1, range.first - 1, segments->items[i].path);
		reached = range.last;
	}
}
