/*
 * A streaming XML parser for the readers of JUnit and the other XML formats. It wraps libxml2's SAX
 * interface, limits depth and size, and never loads an entity, a DOCTYPE or anything from the
 * network.
 */
#ifndef FG_FORMATS_COMMON_XML_H
#define FG_FORMATS_COMMON_XML_H

#include "io/stream.h"
#include "reports/results.h"

#include <libxml/tree.h>

enum { FG_XML_DEPTH_LIMIT = 200 };

/*
 * In a copy from screen/marked_report.h: the comment at its start, the elements that hold an
 * excused failure or error, how its skip's message starts, and the attribute and names of the
 * testcase that stands for the verdict and is no test.
 */
#define FG_MARKED_COMMENT " Marked by fg-test: excused failures are skips. "
#define FG_EXCUSED_FAILURE "excusedFailure"
#define FG_EXCUSED_ERROR "excusedError"
#define FG_EXCUSED_MESSAGE "Excused by FlakeGuard"
#define FG_VERDICT_ATTRIBUTE "flakeguardVerdict"
#define FG_VERDICT_CLASS "FlakeGuard"
#define FG_VERDICT_NAME "the run as a whole"

/* Valid during the call that it is passed to. */
struct fg_xml_element {
	const char *name; /* without a namespace prefix */
	int depth;	  /* 0 for the root, and below FG_XML_DEPTH_LIMIT */
	int attribute_count;
	const unsigned char **attributes;
};

/* `reader` is the pointer given to fg_xml_read(). */
struct fg_xml_handler {
	void (*open)(void *reader, const struct fg_xml_element *element);
	void (*close)(void *reader, int depth);
	struct fg_buf *const *text; /* text goes to `*text` by fg_body_add(), unless that is NULL */
};

/* The name of the root element among the bytes in view; "" if they do not start like XML. */
struct fg_xml_name {
	char text[64];
};
struct fg_xml_name fg_xml_root(const struct fg_stream *in);

/* Reads to the end, or until the report has a problem. Bad XML is one. */
void fg_xml_read(struct fg_stream *in, const struct fg_xml_handler *handler, void *reader,
		 struct fg_results *report);

/*
 * The whole document as a tree of libxml2's, for xmlFreeDoc(); NULL if it is malformed. This sets
 * no limits, so give it only a report that fg_xml_read() has accepted.
 */
xmlDoc *fg_xml_read_tree(struct fg_stream *in);

const char *fg_xml_attribute_name(const struct fg_xml_element *element, int index);

/* Replaces the contents of `out` with the value, trimmed and at most 64 kB long, and returns it. */
const char *fg_xml_value(const struct fg_xml_element *element, int index, struct fg_buf *out);

/* The same by name; "" if there is no such attribute. */
const char *fg_xml_get(const struct fg_xml_element *element, const char *name, struct fg_buf *out);

#endif
