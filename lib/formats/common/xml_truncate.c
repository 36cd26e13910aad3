#include "formats/common/xml_truncate.h"

#include <string.h>

/* More than the 64 kB that are used, however they are spelt. */
enum { KEPT_BYTES = 1 << 20 };

static size_t drop_rest_of_value(struct fg_xml_truncator *truncator, char *block, size_t length)
{
	size_t end = 0;

	while (end < length && block[end] != truncator->quote && block[end] != '<')
		end++;
	/* The last block may have ended within a reference. */
	const char *semicolon = truncator->dropping ? NULL : memchr(block, ';', end);
	size_t kept = semicolon ? (size_t)(semicolon - block) + 1 : 0;

	truncator->dropping = true;
	memmove(block + kept, block + end, length - end);
	return kept + length - end;
}

/* No value holds a "<", so only what follows the last one matters. */
static void follow(struct fg_xml_truncator *truncator, const char *block, size_t length)
{
	size_t at = 0;

	if (memchr(block, '<', length)) {
		for (at = length; block[at - 1] != '<';)
			at--;
		*truncator = (struct fg_xml_truncator){ .in_tag = true };
	}
	for (; at < length && truncator->in_tag; at++)
		if (truncator->quote && block[at] == truncator->quote)
			*truncator = (struct fg_xml_truncator){ .in_tag = true };
		else if (truncator->quote)
			truncator->length++;
		else if (block[at] == '"' || block[at] == '\'')
			truncator->quote = block[at];
		else if (block[at] == '>')
			truncator->in_tag = false;
}

size_t fg_xml_truncate(struct fg_xml_truncator *truncator, char *block, size_t length)
{
	if (truncator->length > KEPT_BYTES)
		length = drop_rest_of_value(truncator, block, length);
	follow(truncator, block, length);
	return length;
}
