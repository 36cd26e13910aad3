#include "formats/common/xml.h"

#include "base/text.h"
#include "formats/common/xml_sanitize.h"
#include "formats/common/xml_truncate.h"
#include "reports/fields.h"

#include <ctype.h>
#include <libxml/parser.h>
#include <libxml/xmlerror.h>
#include <pthread.h>
#include <string.h>
#include <strings.h>

enum {
	VALUE_LIMIT = 1 << 16,
	PIECE_LIMIT = 16 << 20, /* libxml2 holds a tag or a comment whole, and several times */
	NAME_LIMIT = 10000,
	ATTRIBUTE_LIMIT = 1000,
	FIELDS = 5, /* of a SAX2 attribute: name, prefix, URI, start and end of the value */
};

#if LIBXML_VERSION >= 21200
typedef const xmlError parser_error;
#else
typedef xmlError parser_error;
#endif

struct parse {
	struct fg_stream *in;
	const struct fg_xml_handler *handler;
	void *reader;
	struct fg_results *report;
	xmlParserCtxt *parser;
	struct fg_xml_sanitizer sanitizer;
	struct fg_xml_truncator truncator;
	size_t piece; /* bytes read since the parser last told us anything */
	int depth;
	bool root_closed, drained;
};

static const char *after(const char *text, const char *mark)
{
	const char *found = strstr(text, mark);

	return found ? found + strlen(mark) : "";
}

struct fg_xml_name fg_xml_root(const struct fg_stream *in)
{
	struct fg_xml_name name = { "" };
	const char *at = in->next;

	for (;;) {
		at += strspn(at, " \t\r\n" FG_BOM);
		if (fg_starts_with(at, "<?"))
			at = after(at, "?>");
		else if (fg_starts_with(at, "<!--"))
			at = after(at, "-->");
		else
			break;
	}
	if (*at != '<')
		return name;
	at += fg_starts_with(at, "<!DOCTYPE ") ? strlen("<!DOCTYPE ") : 1;
	size_t length = strcspn(at, " \t\r\n/>[");
	const char *colon = memchr(at, ':', length), *start = colon ? colon + 1 : at;

	if (at[length] && length < sizeof(name.text))
		memcpy(name.text, start, length - (size_t)(start - at));
	return name;
}

/* .NET declares UTF-16 in files that it saves as UTF-8, so any "UTF" without the mark is UTF-8. */
static struct fg_xml_sanitizer sanitizer_for(const struct fg_stream *in)
{
	char declaration[128] = "";

	/* The stream has converted it, so its declaration no longer holds. */
	if (in->from_utf16)
		return (struct fg_xml_sanitizer){ .mode = FG_XML_UTF8 };
	if (fg_starts_with(in->next, "<?xml"))
		memcpy(declaration, in->next,
		       FG_MIN(strcspn(in->next, ">"), sizeof(declaration) - 1));
	const char *name = after(declaration, "encoding");

	name += strspn(name, " ='\"");
	if (!*name || !strncasecmp(name, "utf", 3) || !strncasecmp(name, "us-ascii", 8))
		return (struct fg_xml_sanitizer){ .mode = FG_XML_UTF8 };
	bool one_byte = !strncasecmp(name, "iso-8859", 8) || !strncasecmp(name, "windows-125", 11);

	return (struct fg_xml_sanitizer){ .mode = FG_XML_OTHER_ENCODING, .keeps_cdata = !one_byte };
}

static void check_size(struct parse *parse)
{
	xmlDict *names = parse->parser->dict;

	if (parse->piece > PIECE_LIMIT)
		fg_results_refuse(parse->report, "a tag%s of over %d MB; capture less output",
				  parse->sanitizer.keeps_cdata ? ", comment or CDATA section"
							       : " or comment",
				  PIECE_LIMIT >> 20);
	/* The parser keeps every name, and slows down as they mount up. */
	if (xmlDictSize(names) > NAME_LIMIT || xmlDictGetUsage(names) > PIECE_LIMIT)
		fg_results_refuse(
			parse->report,
			"over %d different names of elements and attributes, or %d MB of them",
			NAME_LIMIT, PIECE_LIMIT >> 20);
#if LIBXML_VERSION < 21200
	/* These versions take quadratic time over a tag's attributes. Their table doubles. */
	if (parse->parser->maxatts > 2 * FIELDS * (ATTRIBUTE_LIMIT + 2))
		fg_results_refuse(parse->report, "an element has over %d attributes",
				  ATTRIBUTE_LIMIT);
#endif
}

static size_t next_block(struct parse *parse, char *into, size_t room)
{
	size_t got;

	while ((got = fg_xml_sanitize(parse->in, &parse->sanitizer, into, room))) {
		if (parse->sanitizer.keeps_cdata)
			break;
		got = fg_xml_truncate(&parse->truncator, into, got);
		if (parse->sanitizer.place != FG_IN_MARKUP)
			parse->truncator = (struct fg_xml_truncator){ 0 };
		if (got)
			break;
	}
	return got;
}

static int on_read(void *context, char *into, int room)
{
	struct parse *parse = context;

	if (parse->parser)
		check_size(parse);
	if (parse->report->problem)
		return 0;
	size_t got = next_block(parse, into, (size_t)room);

	parse->piece += got;
	parse->drained = !got;
	return (int)got;
}

static void on_open(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri,
		    int namespace_count, const xmlChar **namespaces, int attribute_count,
		    int defaulted, const xmlChar **attributes)
{
	struct parse *parse = context;
	struct fg_xml_element element = { (const char *)name, parse->depth++, attribute_count,
					  attributes };

	(void)prefix, (void)uri, (void)namespace_count, (void)namespaces, (void)defaulted;
	parse->piece = 0;
	if (element.depth >= FG_XML_DEPTH_LIMIT)
		fg_results_refuse(parse->report, "elements are nested over %d deep",
				  FG_XML_DEPTH_LIMIT);
	if (attribute_count > ATTRIBUTE_LIMIT)
		fg_results_refuse(parse->report, "an element has over %d attributes",
				  ATTRIBUTE_LIMIT);
	if (!parse->report->problem)
		parse->handler->open(parse->reader, &element);
}

static void on_close(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *uri)
{
	struct parse *parse = context;

	(void)name, (void)prefix, (void)uri;
	parse->root_closed = --parse->depth == 0;
	if (!parse->report->problem)
		parse->handler->close(parse->reader, parse->depth);
}

static void on_text(void *context, const xmlChar *text, int length)
{
	struct parse *parse = context;

	parse->piece = 0;
	if (*parse->handler->text)
		fg_body_add(*parse->handler->text, (const char *)text, (size_t)length);
}

static void on_doctype(void *context, const xmlChar *name, const xmlChar *public_id,
		       const xmlChar *system_id)
{
	struct parse *parse = context;

	(void)name, (void)public_id, (void)system_id;
	fg_results_refuse(parse->report,
			  "it has a DOCTYPE, which could load other files; remove the DOCTYPE");
	xmlStopParser(parse->parser);
}

static void on_error(void *context, parser_error *error)
{
	struct parse *parse = context;
	const char *why = error->message ? error->message : "";

	if (error->level != XML_ERR_FATAL || parse->report->problem)
		return;
	parse->report->problem_line = error->line;
	if (parse->root_closed)
		fg_results_refuse(parse->report, "text follows the end of the report; give each "
						 "report as a file of its own");
	else if (parse->drained)
		fg_results_refuse_cut_off(parse->report, error->line);
	else
		fg_results_refuse(parse->report,
				  "the report is damaged (%.*s); did its run finish?",
				  (int)FG_MIN(strcspn(why, "\n"), 200), why);
}

/* Errors of conversion bypass the parser's handler, and would be printed raw. */
static void on_other_error(void *context, const char *format, ...)
{
	(void)context, (void)format;
}

static int options_for(const struct fg_xml_sanitizer *sanitizer)
{
	return XML_PARSE_NONET | XML_PARSE_HUGE |
	       (sanitizer->mode == FG_XML_OTHER_ENCODING ? 0 : XML_PARSE_IGNORE_ENC);
}

void fg_xml_read(struct fg_stream *in, const struct fg_xml_handler *handler, void *reader,
		 struct fg_results *report)
{
	static pthread_once_t started = PTHREAD_ONCE_INIT;
	xmlSAXHandler sax = { .initialized = XML_SAX2_MAGIC,
			      .startElementNs = on_open,
			      .endElementNs = on_close,
			      .characters = on_text,
			      .ignorableWhitespace = on_text,
			      .cdataBlock = on_text,
			      .internalSubset = on_doctype,
			      .serror = on_error };
	struct parse parse = { .in = in, .handler = handler, .reader = reader, .report = report };

	in->next += strspn(in->next, " \t\r\n" FG_BOM);
	parse.sanitizer = sanitizer_for(in);
	pthread_once(&started, xmlInitParser);
	xmlSetGenericErrorFunc(NULL, on_other_error);
	parse.parser = fg_allocated(
		xmlCreateIOParserCtxt(&sax, &parse, on_read, NULL, &parse, XML_CHAR_ENCODING_NONE));
	xmlCtxtUseOptions(parse.parser, options_for(&parse.sanitizer));
	if (xmlParseDocument(parse.parser) || !parse.root_closed)
		fg_results_refuse_cut_off(report, 0);
	xmlFreeParserCtxt(parse.parser);
}

static int on_tree_read(void *context, char *into, int room)
{
	return (int)next_block(context, into, (size_t)room);
}

xmlDoc *fg_xml_read_tree(struct fg_stream *in)
{
	struct parse parse = { .in = in };

	fg_stream_decode(in);
	fg_stream_peek(in, FG_STREAM_BLOCK);
	in->next += strspn(in->next, " \t\r\n" FG_BOM);
	parse.sanitizer = sanitizer_for(in);
	return xmlReadIO(on_tree_read, NULL, &parse, NULL, NULL,
			 options_for(&parse.sanitizer) | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
}

const char *fg_xml_attribute_name(const struct fg_xml_element *element, int index)
{
	return (const char *)element->attributes[index * FIELDS];
}

const char *fg_xml_value(const struct fg_xml_element *element, int index, struct fg_buf *out)
{
	/* With entities off, libxml2 hands over an ampersand in this form. */
	static const char ampersand[] = "&#38;";
	const char *at = (const char *)element->attributes[index * FIELDS + 3];
	const char *end = (const char *)element->attributes[index * FIELDS + 4], *mark;

	while (at < end && isspace((unsigned char)*at))
		at++;
	while (at < end && isspace((unsigned char)end[-1]))
		end--;
	end = at + fg_utf8_clip(at, (size_t)(end - at), VALUE_LIMIT);
	fg_buf_cut(out, 0);
	while ((mark = memchr(at, '&', (size_t)(end - at)))) {
		fg_buf_add(out, at, (size_t)(mark - at) + 1);
		at = mark + FG_MIN((size_t)(end - mark), strlen(ampersand));
	}
	fg_buf_add(out, at, (size_t)(end - at));
	return out->data;
}

const char *fg_xml_get(const struct fg_xml_element *element, const char *name, struct fg_buf *out)
{
	for (int i = 0; i < element->attribute_count; i++) {
		const char *candidate = fg_xml_attribute_name(element, i);

		if (*candidate == *name && !strcmp(candidate, name))
			return fg_xml_value(element, i, out);
	}
	fg_buf_cut(out, 0);
	return "";
}
