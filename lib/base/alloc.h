/*
 * Memory allocation, growing arrays and a few basic macros. An allocation that fails ends the
 * program, so no caller checks for NULL. Everything is freed with free().
 */
#ifndef FG_BASE_ALLOC_H
#define FG_BASE_ALLOC_H

#include <stddef.h>

#define FG_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define FG_MIN(a, b) ((a) < (b) ? (a) : (b))
#define FG_MAX(a, b) ((a) > (b) ? (a) : (b))
#define FG_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define FG_NEVER_NULL __attribute__((returns_nonnull))

/* Returns `pointer`, the result of somebody else's allocator, or dies if it is NULL. */
void *fg_allocated(void *pointer) FG_NEVER_NULL;

/* Memory for `count` items: zeroed, as by calloc(), or resized, as by realloc(). */
void *fg_alloc(size_t count, size_t size) FG_NEVER_NULL;
void *fg_resize(void *items, size_t count, size_t size) FG_NEVER_NULL;
char *fg_strdup(const char *text) FG_NEVER_NULL;
char *fg_strndup(const char *text, size_t length) FG_NEVER_NULL;

/* qsort() that accepts the NULL of an empty array. */
void fg_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* A growing array. Zero it to start, and free `items` when done. */
#define FG_ARRAY(type)                                                                             \
	struct {                                                                                   \
		type *items; /* NOLINT(bugprone-macro-parentheses) */                              \
		size_t count, room;                                                                \
	}

/* Appends one item; a compound literal may be given as it is. */
#define FG_PUSH(array, ...)                                                                        \
	do {                                                                                       \
		if ((array).count == (array).room || !(array).items) {                             \
			(array).room = (array).room * 2 + 8;                                       \
			(array).items =                                                            \
				fg_resize((array).items, (array).room, sizeof(*(array).items));    \
		}                                                                                  \
		(array).items[(array).count] = __VA_ARGS__;                                        \
		(array).count++;                                                                   \
	} while (0)

#define FG_SORT(array, compare)                                                                    \
	fg_sort((array).items, (array).count, sizeof(*(array).items), compare)

#endif
