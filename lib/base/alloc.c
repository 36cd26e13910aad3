#include "base/alloc.h"

#include "base/program.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *fg_allocated(void *pointer)
{
	if (pointer)
		return pointer;
	/* fg_die() would allocate. */
	fprintf(stderr, "%s: out of memory\n", fg_program);
	_Exit(FG_EXIT_TROUBLE);
}

void *fg_alloc(size_t count, size_t size)
{
	return fg_allocated(calloc(count ? count : 1, size));
}

void *fg_resize(void *items, size_t count, size_t size)
{
	if (count > SIZE_MAX / size)
		return fg_allocated(NULL);
	return fg_allocated(realloc(items, count ? count * size : 1));
}

char *fg_strdup(const char *text)
{
	return fg_allocated(strdup(text));
}

char *fg_strndup(const char *text, size_t length)
{
	return fg_allocated(strndup(text, length));
}

void fg_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
	if (count > 1)
		qsort(items, count, size, compare);
}
