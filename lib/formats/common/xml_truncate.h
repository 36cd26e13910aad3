/*
 * A filter that cuts very long XML attribute values, for xml.c. A failure's message is an
 * attribute, and may quote megabytes. libxml2 would hold it whole, several times over, though only
 * its start is used, so the rest is dropped before the parser sees it.
 */
#ifndef FG_FORMATS_COMMON_XML_TRUNCATE_H
#define FG_FORMATS_COMMON_XML_TRUNCATE_H

#include <stdbool.h>
#include <stddef.h>

/* Where the last block ended. Zero it to start, and after a block that ends outside markup. */
struct fg_xml_truncator {
	bool in_tag, dropping;
	char quote;    /* of the value that is open, or 0 */
	size_t length; /* of that value so far */
};

/* Shortens a block from fg_xml_sanitize() in place, and returns its new length, which may be 0. */
size_t fg_xml_truncate(struct fg_xml_truncator *truncator, char *block, size_t length);

#endif
