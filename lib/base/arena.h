/*
 * An arena allocator: many small allocations that are freed all at once. Typed records keep their
 * strings and lists in one, so a record's struct can be copied freely and needs no destructor.
 */
#ifndef FG_BASE_ARENA_H
#define FG_BASE_ARENA_H

#include "base/alloc.h"
#include "base/buf.h"

/* Zero it to start. It is not safe to share between threads. */
struct fg_arena {
	FG_ARRAY(char *) blocks;
	size_t used, size; /* of the last block */
};

/* Zeroed memory for `count` items, which lives until fg_arena_release(). */
void *fg_arena_alloc(struct fg_arena *arena, size_t count, size_t size) FG_NEVER_NULL;
char *fg_arena_strdup(struct fg_arena *arena, const char *text) FG_NEVER_NULL;
char *fg_arena_format(struct fg_arena *arena, const char *format, ...) FG_PRINTF(2, 3);

/* Frees everything, and leaves the arena ready for use again. */
void fg_arena_release(struct fg_arena *arena);

/* An array that does not own its items. They are in an arena, or are static. */
#define FG_LIST(type)                                                                              \
	struct {                                                                                   \
		type *items; /* NOLINT(bugprone-macro-parentheses) */                              \
		size_t count;                                                                      \
	}

/* Appends one item to a list that is empty, or that only this macro has filled. */
#define FG_LIST_ADD(arena, list, ...)                                                              \
	do {                                                                                       \
		(list).items =                                                                     \
			fg_arena_grow(arena, (list).items, (list).count, sizeof(*(list).items));   \
		(list).items[(list).count] = __VA_ARGS__;                                          \
		(list).count++;                                                                    \
	} while (0)

/* For FG_LIST_ADD(): returns the `count` items, moved if need be, with room for one more. */
void *fg_arena_grow(struct fg_arena *arena, void *items, size_t count, size_t size) FG_NEVER_NULL;

#endif
