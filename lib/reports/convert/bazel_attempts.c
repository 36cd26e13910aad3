#include "reports/convert/bazel_attempts.h"

#include "base/text.h"
#include "io/files.h"
#include "reports/convert/bazel_logs.h"
#include "reports/retries.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { BAZEL_ATTEMPT_LIMIT = 100 };

bool fg_bazel_attempt_parse(struct fg_bazel_attempt *attempt)
{
	static const char earlier[] = "test_attempts/attempt_";
	const char *path = attempt->item.path, *name = fg_file_name(path);
	const char *folder = strstr(path, earlier);

	attempt->target_length = (size_t)((folder ? folder : name) - path);
	size_t target = fg_bazel_target_length(path);
	const char *run = target ? strstr(path + target, "run_") : NULL;

	if (run && run < path + attempt->target_length) {
		attempt->run = strtol(run + strlen("run_"), NULL, 10);
		attempt->target_length = (size_t)(run - path);
	}
	attempt->number = folder ? strtol(folder + strlen(earlier), NULL, 10) : LONG_MAX;
	return folder ? attempt->number > 0 : fg_equal(name, "test.xml");
}

bool fg_bazel_attempts_accept(const fg_bazel_attempts *attempts,
			      const struct fg_bazel_attempt *attempt)
{
	for (size_t i = 0; i < attempts->count; i++) {
		const struct fg_bazel_attempt *held = &attempts->items[i];

		if ((held->run == attempt->run && held->number == attempt->number) ||
		    !held->run != !attempt->run || held->target_length != attempt->target_length ||
		    strncmp(held->item.path, attempt->item.path, held->target_length) != 0)
			return false;
	}
	return attempts->count < BAZEL_ATTEMPT_LIMIT;
}

/* One failed run fails the target, so those go last, where no later try excuses them. */
static int by_number(const void *left, const void *right)
{
	const struct fg_bazel_attempt *a = left, *b = right;

	if (a->run_failed != b->run_failed)
		return FG_COMPARE(a->run_failed, b->run_failed);
	return a->run != b->run ? FG_COMPARE(a->run, b->run) : FG_COMPARE(a->number, b->number);
}

static void note_failed_runs(struct fg_bazel_attempt *attempts, size_t count)
{
	for (size_t last = 0; last < count; last++) {
		const struct fg_results *report = &attempts[last].item.report;
		bool failed = false;

		for (size_t i = 0; attempts[last].number == LONG_MAX && i < report->results.count;
		     i++)
			failed |= fg_result_failed(&report->results.items[i]);
		for (size_t i = 0; failed && i < count; i++)
			attempts[i].run_failed |= attempts[i].run == attempts[last].run;
	}
}

/* The folder of an attempt or of a repeated run would be taken for a cell or a run of its own. */
static void name_after_target(struct fg_bazel_attempt *joined)
{
	struct fg_job_report *item = &joined->item;
	size_t length = joined->target_length;

	if (!length || length < item->below || !fg_bazel_target_length(item->path))
		return;
	char *path = fg_format("%.*s/test.xml", (int)length - 1, item->path);

	free(item->path);
	item->path = path;
}

bool fg_bazel_attempts_merge(fg_bazel_attempts *attempts, struct fg_job_report *merged)
{
	struct fg_bazel_attempt *first = attempts->items;

	if (!attempts->count)
		return false;
	note_failed_runs(attempts->items, attempts->count);
	FG_SORT(*attempts, by_number);
	for (size_t i = 1; i < attempts->count; i++) {
		fg_retries_append(&first->item.report, &attempts->items[i].item.report);
		fg_job_report_release(&attempts->items[i].item);
	}
	attempts->count = 0;
	if (!first->item.report.problem)
		name_after_target(first);
	*merged = first->item;
	return true;
}
