#include "formats/common/json_report.h"

#include "formats/common/line_reader.h"

#include <string.h>

enum {
	PIECE_LIMIT = 32 << 20,
	STRING_LIMIT = 256 << 10, /* captured output and attachments can be of any length */
	VALUE_LIMIT = 500000,
	DEPTH_LIMIT = 200,
	KEY_LIMIT = 200,
	CANDIDATE_LIMIT = 100, /* of the lines in view that start with a brace */
	LONGEST_KEY = 40,
};

/* Follows strings and brackets, and nothing else of the grammar. */
struct scan {
	long depth;
	bool quoted;
	int escape; /* how many bytes of an escape sequence are still to come, at least */
	char word[LONGEST_KEY + 1]; /* the start of the last string */
	size_t length;		    /* of the last string */
};

static void scan_byte(struct scan *scan, char byte)
{
	if (!scan->quoted) {
		scan->quoted = byte == '"';
		if (scan->quoted)
			scan->word[scan->length = 0] = '\0';
		scan->depth += (byte == '{' || byte == '[') - (byte == '}' || byte == ']');
		return;
	}
	if (scan->escape)
		scan->escape = scan->escape == 1 && byte == 'u' ? 4 : scan->escape - 1;
	else if (byte == '\\')
		scan->escape = 1;
	else
		scan->quoted = byte != '"';
	if (scan->quoted && scan->length++ < LONGEST_KEY) {
		scan->word[scan->length - 1] = byte;
		scan->word[scan->length] = '\0';
	}
}

static bool starts_document(const char *text, const struct fg_json_report_format *format)
{
	struct scan scan = { 0 };
	fg_strings keys = { 0 };
	const char *outer = "";
	long objects = 0;

	for (; *text && keys.count < KEY_LIMIT; text++) {
		scan_byte(&scan, *text);
		if (!scan.depth)
			break;
		if (scan.quoted)
			continue;
		objects += (*text == '{') - (*text == '}');
		if (*text != ':' || objects > 2)
			continue;
		FG_PUSH(keys, scan.depth == 1 ? fg_strdup(scan.word)
					      : fg_format("%s.%s", outer, scan.word));
		if (scan.depth == 1)
			outer = keys.items[keys.count - 1];
	}
	bool found = format->has_keys(&keys);

	fg_strings_release(&keys);
	return found;
}

static bool starts_report(const char *text, const struct fg_json_report_format *format)
{
	if (format->in_array && *text++ != '[')
		return false;
	text += format->in_array ? strspn(text, " \t\r\n") : 0;
	return *text == '{' && starts_document(text, format);
}

bool fg_json_report_in_view(const struct fg_stream *in, const struct fg_json_report_format *format)
{
	bool found = false;

	/* The search stops at a NUL, so it does not see into a tar file. */
	const char *line = in->next + strspn(in->next, " \t\r\n");

	for (int i = 0; line && !found && i < CANDIDATE_LIMIT; i++) {
		found = starts_report(line, format);
		line = strstr(line, format->in_array ? "\n[" : "\n{");
		line = line ? line + 1 : NULL;
	}
	return found;
}

struct document {
	const struct fg_json_report_format *format;
	void *reader;
	struct fg_results *report;
	struct scan scan;
	cJSON *summary;

	const char *list, *member; /* the key of the value being read, if it is wanted */
	struct fg_buf piece, valid;
	long values;
	bool cutting; /* the rest of this string is left out */
};

static const char *key_among(const char *const *keys, const char *key)
{
	while (*keys && !fg_equal(*keys, key))
		keys++;
	return *keys;
}

static void end_piece(struct document *document)
{
	if (!document->piece.length)
		return;
	fg_buf_cut(&document->valid, 0);
	fg_buf_add_utf8(&document->valid, document->piece.data, document->piece.length);
	fg_buf_cut(&document->piece, 0);
	document->values = 0;
	cJSON *value = fg_json_parse_valid(&document->valid);

	if (!value || (document->list ? !cJSON_IsObject(value) : !document->member)) {
		fg_results_refuse_cut_off(document->report, 0);
	} else if (document->list) {
		document->format->item(document->reader, document->list, value);
	} else {
		fg_json_set(document->summary, document->member, value);
		return;
	}
	cJSON_Delete(value);
}

static void add_to_piece(struct document *document, char byte, bool bare)
{
	fg_buf_addc(&document->piece, byte);
	document->values += bare && (byte == ',' || byte == '[' || byte == '{');
	if (document->piece.length > PIECE_LIMIT || document->values > VALUE_LIMIT)
		fg_results_refuse(document->report,
				  "one test, or one file of tests, has over %d MB or %d values; "
				  "capture less output, or split the file",
				  PIECE_LIMIT >> 20, VALUE_LIMIT);
}

static void take_byte(struct document *document, char byte)
{
	struct scan *scan = &document->scan;
	bool bare = !scan->quoted;
	long depth = scan->depth;

	if (bare && (byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r'))
		return;
	document->cutting |= !bare && !scan->escape && scan->length > STRING_LIMIT;
	scan_byte(scan, byte);
	document->cutting &= scan->quoted;
	bool separates = bare && (byte == ',' || scan->depth < depth);

	if (scan->depth > DEPTH_LIMIT) {
		fg_results_refuse(document->report, "values are nested over %d deep", DEPTH_LIMIT);
	} else if (depth == 1 && bare && byte == ':') {
		document->list = key_among(document->format->lists, scan->word);
		document->member = key_among(document->format->summary, scan->word);
	} else if (depth == 1 && separates) {
		end_piece(document);
		document->list = document->member = NULL;
	} else if (document->list && depth == 2 && separates) {
		end_piece(document);
	} else if (!document->cutting && (document->member || (document->list && depth > 1))) {
		add_to_piece(document, byte, bare);
	}
}

static void read_object(struct document *document, struct fg_stream *in)
{
	document->summary = fg_json_object();
	do
		take_byte(document, *in->next++);
	while (document->scan.depth && !document->report->problem &&
	       (in->next < in->end || fg_stream_peek(in, 1)));
	if (document->scan.depth)
		fg_results_refuse_cut_off(document->report, 0);
	if (!document->report->problem)
		document->format->end(document->reader, document->summary);
	cJSON_Delete(document->summary);
}

static void read_array(struct document *document, struct fg_stream *in)
{
	for (in->next++; !document->report->problem;) {
		const char *next = fg_stream_peek(in, 1) ? in->next : "";

		if (*next == '{') {
			read_object(document, in);
		} else if (!*next || !strchr("], \t\r\n", *next)) {
			fg_results_refuse_cut_off(document->report, 0);
		} else if (*in->next++ == ']') {
			return;
		}
	}
}

void fg_json_report_read(struct fg_stream *in, const struct fg_json_report_format *format,
			 void *reader, struct fg_results *report)
{
	struct document document = { .format = format, .reader = reader, .report = report };
	struct fg_line_reader lines = { .in = in };

	in->next += strspn(in->next, " \t\r\n");
	while (!report->problem && fg_stream_peek(in, 1)) {
		if (*in->next != (format->in_array ? '[' : '{') ||
		    !fg_stream_peek(in, FG_STREAM_BLOCK) || !starts_report(in->next, format))
			fg_line_reader_next(&lines);
		else if (format->in_array)
			read_array(&document, in);
		else
			read_object(&document, in);
	}
	fg_line_reader_release(&lines);
	fg_buf_release(&document.piece);
	fg_buf_release(&document.valid);
}

int64_t fg_json_duration(const cJSON *object, const char *key, double worth)
{
	const cJSON *count = fg_json_get(object, key);
	double microseconds = cJSON_IsNumber(count) ? count->valuedouble * worth : -1;

	return microseconds >= 0 && microseconds < 1e15 ? (int64_t)((2 * microseconds + 1) / 2)
							: FG_NO_DURATION;
}

void fg_saw_milliseconds(struct fg_results *report, double milliseconds)
{
	if (milliseconds <= 0 || milliseconds >= 1e14)
		return;
	int64_t whole = (int64_t)milliseconds;
	fg_time before = report->time;

	fg_results_saw_time(report, fg_time_text(whole / 1000).text);
	if (report->time != before)
		report->microsecond = (uint32_t)(whole % 1000 * 1000);
}
