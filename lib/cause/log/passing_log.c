#include "cause/log/passing_log.h"

#include "base/alloc.h"

enum { PASSING_BITS = 1 << 26 };

void fg_passing_log_add(struct fg_passing_log *passing, uint64_t shape)
{
	if (!passing->bits)
		passing->bits = fg_alloc(PASSING_BITS / 8, 1);
	for (int half = 0; half < 2; half++, shape >>= 32)
		passing->bits[shape % PASSING_BITS / 8] |= (uint8_t)(1 << shape % 8);
}

bool fg_passing_log_has(const struct fg_passing_log *passing, uint64_t shape)
{
	for (int half = 0; half < 2; half++, shape >>= 32)
		if (!passing->bits || !(passing->bits[shape % PASSING_BITS / 8] & 1 << shape % 8))
			return false;
	return true;
}
