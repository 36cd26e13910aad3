#include "reports/clip.h"

#include <string.h>

/* More than the 64 kB that are used, however they are spelt. */
enum { KEPT_BYTES = 1 << 20 };

static size_t drop_rest_of_value(struct fg_clipper *clipper, char *block, size_t length)
{
	size_t end = 0;

	while (end < length && block[end] != clipper->quote && block[end] != '<')
		end++;
	/* The last block may have ended within a reference. */
	const char *semicolon = clipper->dropping ? NULL : memchr(block, ';', end);
	size_t kept = semicolon ? (size_t)(semicolon - block) + 1 : 0;

	clipper->dropping = true;
	memmove(block + kept, block + end, length - end);
	return kept + length - end;
}

/* No value holds a "<", so only what follows the last one matters. */
static void follow(struct fg_clipper *clipper, const char *block, size_t length)
{
	size_t at = 0;

	if (memchr(block, '<', length)) {
		for (at = length; block[at - 1] != '<';)
			at--;
		*clipper = (struct fg_clipper){ .in_tag = true };
	}
	for (; at < length && clipper->in_tag; at++)
		if (clipper->quote && block[at] == clipper->quote)
			*clipper = (struct fg_clipper){ .in_tag = true };
		else if (clipper->quote)
			clipper->length++;
		else if (block[at] == '"' || block[at] == '\'')
			clipper->quote = block[at];
		else if (block[at] == '>')
			clipper->in_tag = false;
}

size_t fg_clip_values(struct fg_clipper *clipper, char *block, size_t length)
{
	if (clipper->length > KEPT_BYTES)
		length = drop_rest_of_value(clipper, block, length);
	follow(clipper, block, length);
	return length;
}
