#include "audit/isolation/test_list.h"

#include "io/lines.h"
#include "reports/discover/walk.h"

#include <string.h>
#include <strings.h>

static void on_report(void *ids, struct fg_results *report, const char *path, const char *below)
{
	(void)path;
	(void)below;
	for (size_t i = 0; i < report->results.count; i++) {
		const struct fg_reported_result *result = &report->results.items[i];
		const char *id = fg_results_text(report, result->test);

		if (result->status != FG_SKIP && !strchr(id, '\n'))
			fg_strings_add(ids, id);
	}
	fg_results_release(report);
}

static void on_bad_report(void *ids, const char *path, long line, const char *problem)
{
	(void)ids;
	(void)line;
	fg_die("%s: %s", path, problem);
}

static void read_list(const char *path, fg_strings *ids)
{
	struct fg_lines in;

	fg_lines_open(&in, path);
	while (fg_lines_next(&in)) {
		const char *id = fg_trim(in.text);

		if (strchr(id, '\t') || fg_starts_with(id, "<?xml") ||
		    fg_starts_with(id, "<testsuite"))
			fg_lines_die(&in, "expected one test's id on each line, or a test report "
					  "whose name ends in .xml");
		if (*id)
			fg_strings_add(ids, id);
	}
	fg_lines_close(&in);
}

void fg_test_list_read(const char *path, fg_strings *ids)
{
	const struct fg_walk walk = { on_report, on_bad_report, ids, NULL, NULL };
	const char *suffix = strrchr(path, '.');

	if (suffix && !strcasecmp(suffix, ".xml"))
		fg_walk(&walk, path);
	else
		read_list(path, ids);
	if (!ids->count)
		fg_die("%s names no test", path);
}
