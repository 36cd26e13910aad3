/*
 * A filter that makes a report well-formed before libxml2 sees it, for xml.c. Test runners copy
 * their tests' output into XML unchecked, and libxml2's own recovery loses data, so what XML
 * forbids is replaced here. libxml2 also holds a CDATA section whole and reads it slowly, so a
 * section's contents are passed on as ordinary text.
 */
#ifndef FG_FORMATS_COMMON_XML_SANITIZE_H
#define FG_FORMATS_COMMON_XML_SANITIZE_H

#include "io/stream.h"

enum fg_xml_encoding {
	FG_XML_UTF8,	       /* controls, references to them and bad UTF-8 become U+FFFD */
	FG_XML_OTHER_ENCODING, /* for other encodings based on ASCII: the first two become "?" */
};

struct fg_xml_sanitizer {
	enum fg_xml_encoding mode;
	bool keeps_cdata; /* for encodings in which "]" can be half a character */
	enum { FG_IN_MARKUP, FG_IN_CDATA, FG_IN_COMMENT, FG_IN_INSTRUCTION } place;
};

enum { FG_XML_SANITIZE_ROOM = 12 };

/* Fills `out`, which holds at least FG_XML_SANITIZE_ROOM. Returns the length, or 0 at the end. */
size_t fg_xml_sanitize(struct fg_stream *in, struct fg_xml_sanitizer *sanitizer, char *out,
		       size_t room);

#endif
