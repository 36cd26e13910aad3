/*
 * The lines of a passing log of the same job. An alarming line that a passing job prints too cannot
 * be why this one failed. Lines are compared by fg_line_shape(), and kept in a Bloom filter.
 */
#ifndef FG_CAUSE_LOG_PASSING_LOG_H
#define FG_CAUSE_LOG_PASSING_LOG_H

#include <stdbool.h>
#include <stdint.h>

/* Zero it to start, and free `bits` afterwards. */
struct fg_passing_log {
	uint8_t *bits;
};

void fg_passing_log_add(struct fg_passing_log *passing, uint64_t shape);
bool fg_passing_log_has(const struct fg_passing_log *passing, uint64_t shape);

#endif
