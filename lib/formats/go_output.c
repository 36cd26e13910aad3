#include "formats/go_output.h"

#include "base/text.h"

#include <string.h>

static const char *next_line(const char *line)
{
	line += strcspn(line, "\n");
	return line + (*line != '\0');
}

const char *fg_go_panic_in(const char *output)
{
	for (const char *line = output; *line; line = next_line(line))
		if (fg_starts_with(line, "panic: ") || fg_starts_with(line, "fatal error: "))
			return line;
	return NULL;
}

void fg_warn_go_abort(struct fg_results *report, const char *id, const char *what)
{
	fg_results_warn(report, "%.200s %s; the tests after it may not have run", id, what);
}

bool fg_go_failure_is_silent(const char *output)
{
	bool failed = false;

	for (const char *line = output; *line; line = next_line(line)) {
		line += strspn(line, " \t");
		failed |= fg_starts_with(line, "--- FAIL: ");
		if (*line && *line != '\n' &&
		    !FG_STARTS_WITH_ANY(line, "=== ", "--- FAIL: ", "--- PASS: ", "--- SKIP: "))
			return false;
	}
	return failed || !*output;
}
