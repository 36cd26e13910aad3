#include "formats/junit_title.h"

#include "base/text.h"

#include <string.h>

static void add_control(struct fg_buf *out, char control, enum fg_xml_writer writer)
{
	static const char named[] = "\a\b\f\v\033", letters[] = "abfve";
	const char *name = strchr(named, control);

	if (writer == FG_RSPEC_XML && name)
		fg_buf_addf(out, "\\%c", letters[name - named]);
	else if (writer == FG_RSPEC_XML)
		fg_buf_addf(out, "\\x%02X", (unsigned)control);
	else if (writer == FG_JEST_XML)
		fg_buf_adds(out, FG_REPLACEMENT);
}

const char *fg_junit_title(struct fg_buf *text, enum fg_xml_writer writer)
{
	struct fg_buf out = { 0 };

	fg_buf_adds(&out, "");
	for (const char *at = fg_buf_text(text); *at; at++) {
		/* Only Mocha writes a tab as a reference, which a parser leaves alone. */
		if ((unsigned char)*at >= ' ' || (*at == '\t' && writer == FG_MOCHA_XML))
			fg_buf_addc(&out, *at);
		else if (!strchr("\t\r\n", *at))
			add_control(&out, *at, writer);
		else if (!fg_starts_with(at, "\r\n"))
			fg_buf_addc(&out, ' ');
	}
	fg_buf_set(text, fg_trim(out.data));
	fg_buf_release(&out);
	return text->data;
}
