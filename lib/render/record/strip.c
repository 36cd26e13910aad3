#include "render/record/strip.h"

#include "base/alloc.h"

#include <string.h>

const struct fg_strip_mark fg_strip_marks[] = {
	{ '.', "pass" },
	{ 'x', "some cells failed" },
	{ 'F', "all failed" },
	{ 'f', "passed on retry" },
	{ 'i', "incident" },
	{ 's', "skipped" },
	{ 0 },
};

struct fg_strip_text fg_strip_text(const char *strip, size_t runs)
{
	struct fg_strip_text out = { { 0 } };
	size_t length = strlen(strip), kept = FG_MIN(length, FG_MIN(runs, sizeof(out.text) - 1));

	strip += length - kept;
	for (size_t i = 0; i < kept; i++)
		out.text[i] = strchr(".sfxFi", strip[i]) ? strip[i] : '?';
	return out;
}
