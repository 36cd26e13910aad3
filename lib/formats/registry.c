#include "formats/registry.h"

#include "base/text.h"
#include "formats/common/format.h"
#include "formats/common/xml.h"
#include "formats/unknown.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* In the order of their rank, which is also the order in which they are tried. */
/* clang-format off */
#define FORMATS(X) \
	X(junit) \
	X(trx) \
	X(nunit) \
	X(xunit) \
	X(nunit2) \
	X(testng) \
	X(robot) \
	X(ctrf) \
	X(jest) \
	X(vitest) \
	X(playwright) \
	X(mocha) \
	X(rspec) \
	X(gotest) \
	X(cucumber) \
	X(xcresult) \
	X(allure) \
	X(bazel) \
	X(jenkins) \
	X(tap) \
	X(marked)
/* clang-format on */

#define DECLARE(name) extern const struct fg_report_format fg_##name##_format;
#define LIST(name) &fg_##name##_format,

FORMATS(DECLARE)

static const struct fg_report_format *const formats[] = { FORMATS(LIST) };

enum { COUNT = FG_LENGTH(formats) };

_Static_assert((int)COUNT < FG_UNKNOWN_FORMAT, "a set of formats is the bits of an unsigned int");

/* What `in` has in view, as UTF-8. The caller releases it. */
static struct fg_stream decoded_view(const struct fg_stream *in)
{
	struct fg_stream view = fg_stream_view(in);

	fg_stream_decode(&view);
	fg_stream_peek(&view, FG_STREAM_BLOCK);
	view.ended &= in->ended;
	return view;
}

int fg_formats_detect(struct fg_stream *in)
{
	fg_stream_peek(in, FG_STREAM_BLOCK);
	struct fg_stream start = decoded_view(in);
	int format = 0;

	while (format < COUNT && !formats[format]->recognises(&start))
		format++;
	if (format == COUNT)
		format = fg_looks_like_report(&start) ? FG_UNKNOWN_FORMAT : FG_NO_FORMAT;
	fg_stream_release(&start);
	return format;
}

int fg_formats_detect_file(const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (fd < 0)
		return FG_NO_FORMAT;
	struct fg_stream in = fg_stream_of_fd(&fd);
	int format = fg_formats_detect(&in);

	fg_stream_release(&in);
	close(fd);
	return format;
}

bool fg_formats_is_marked_file(const char *path)
{
	int format = fg_formats_detect_file(path);

	return format >= 0 && format < COUNT && formats[format] == &fg_marked_format;
}

bool fg_formats_is_xml(const struct fg_stream *in)
{
	struct fg_stream start = decoded_view(in);
	bool has_root = *fg_xml_root(&start).text;

	fg_stream_release(&start);
	return has_root;
}

int fg_formats_by_extension(const char *path, size_t length)
{
	for (int i = 0; i < COUNT; i++)
		if (formats[i]->extension && fg_has_extension(path, length, formats[i]->extension))
			return i;
	return FG_NO_FORMAT;
}

const char *fg_formats_name(int format)
{
	if (format == FG_UNKNOWN_FORMAT)
		return "unknown";
	return format < COUNT ? formats[format]->name : NULL;
}

bool fg_formats_has_own_parameters(int format)
{
	return format < COUNT && formats[format]->own_parameters;
}

static int format_named(const char *name, size_t length)
{
	struct fg_buf expected = { 0 };

	for (int i = 0; i < COUNT; i++)
		if (strlen(formats[i]->name) == length &&
		    !strncasecmp(formats[i]->name, name, length))
			return i;
	for (int i = 0; i + 1 < COUNT; i++)
		fg_buf_addf(&expected, "%s%s", formats[i]->name, i + 2 < COUNT ? ", " : " or ");
	fg_die("bad value '%.*s' for --formats: expected %s%s", (int)length, name, expected.data,
	       formats[COUNT - 1]->name);
}

unsigned fg_formats_named(const char *list)
{
	static const char separators[] = ",; \t";
	unsigned named = 0;

	for (size_t length; *(list += strspn(list, separators)); list += length) {
		length = strcspn(list, separators);
		named |= 1U << format_named(list, length);
	}
	return named ? named : ~0U;
}

void fg_formats_read(struct fg_results *report, int format, struct fg_stream *in)
{
	fg_results_init(report);
	report->format = format;
	fg_stream_decode(in);
	fg_stream_peek(in, FG_STREAM_BLOCK);
	if (format == FG_UNKNOWN_FORMAT)
		fg_results_warn(
			report,
			"not read: it looks like a test report, in an unknown format; write "
			"one of flakeguard-reports(5), or name those to read with --formats");
	else
		formats[format]->read(in, report);
	report->incomplete = report->warning;
	if (!report->results.count)
		fg_results_warn(report, "this report holds no tests");
	/* The reader can only have seen that the text was cut off; the stream knows why. */
	if (in->problem) {
		free(report->problem);
		report->problem = fg_strdup(in->problem);
		report->problem_line = 0;
	}
}
