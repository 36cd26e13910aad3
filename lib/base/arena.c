#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Blocks double in size between these bounds, so a small arena stays small. */
enum { FIRST_BLOCK = 512, LARGEST_BLOCK = 1 << 18, ALIGNMENT = 8 };

void *fg_arena_alloc(struct fg_arena *arena, size_t count, size_t size)
{
	if (size && count > SIZE_MAX / 2 / size)
		return fg_allocated(NULL);
	size_t bytes = (count * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;

	if (!arena->blocks.count || bytes > arena->size - arena->used) {
		size_t usual = FG_MIN(2 * arena->size + FIRST_BLOCK, (size_t)LARGEST_BLOCK);

		arena->size = FG_MAX(bytes, usual);
		arena->used = 0;
		FG_PUSH(arena->blocks, fg_alloc(arena->size, 1));
	}
	arena->used += bytes;
	return arena->blocks.items[arena->blocks.count - 1] + arena->used - bytes;
}

char *fg_arena_strdup(struct fg_arena *arena, const char *text)
{
	size_t size = strlen(text) + 1;

	return memcpy(fg_arena_alloc(arena, size, 1), text, size);
}

char *fg_arena_format(struct fg_arena *arena, const char *format, ...)
{
	struct fg_buf text = { 0 };

	FG_BUF_ADD_VARARGS(&text, format);
	char *kept = fg_arena_strdup(arena, fg_buf_text(&text));

	fg_buf_release(&text);
	return kept;
}

/* A list's room is its count rounded up to a power of two, so the room need not be stored. */
void *fg_arena_grow(struct fg_arena *arena, void *items, size_t count, size_t size)
{
	if (!count)
		return fg_arena_alloc(arena, 1, size);
	if (count & (count - 1))
		return items;
	return memcpy(fg_arena_alloc(arena, 2 * count, size), items, count * size);
}

void fg_arena_release(struct fg_arena *arena)
{
	for (size_t i = 0; i < arena->blocks.count; i++)
		free(arena->blocks.items[i]);
	free(arena->blocks.items);
	*arena = (struct fg_arena){ 0 };
}
