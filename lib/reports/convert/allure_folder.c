#include "reports/convert/allure_folder.h"

#include "io/files.h"
#include "reports/retries.h"

#include <stdlib.h>
#include <string.h>

/* Allure never empties its folder. After so long a pause, a pass is another run and not a retry. */
enum { LONGEST_PAUSE = 60 * 60 };

static size_t folder_length(const char *path)
{
	return (size_t)(fg_file_name(path) - path);
}

static int by_time(const void *left, const void *right)
{
	const struct fg_job_report *a = left, *b = right;

	return a->report.time != b->report.time ? FG_COMPARE(a->report.time, b->report.time)
						: strcmp(a->path, b->path);
}

static fg_time end_of(const struct fg_results *report)
{
	return report->time + FG_MAX(report->results.items->microseconds, 0) / 1000000;
}

static void pass_on(struct fg_job_report *run, struct fg_overlap *next)
{
	char *path = fg_format("%.*sallure-result.json", (int)folder_length(run->path), run->path);

	if (fg_ends_with(run->path, ".json")) {
		free(run->path);
		run->path = path;
	} else {
		free(path);
	}
	fg_retries_by_start(&run->report);
	fg_overlap_add(next, run);
}

void fg_allure_folder_end(struct fg_allure_folder *folder, struct fg_overlap *next)
{
	FG_SORT(folder->files, by_time);
	struct fg_job_report *files = folder->files.items;

	for (size_t first = 0, i; first < folder->files.count; first = i) {
		struct fg_results *run = &files[first].report;
		fg_time end = end_of(run);

		for (i = first + 1;
		     i < folder->files.count &&
		     (run->time == FG_NO_TIME || files[i].report.time - end <= LONGEST_PAUSE);
		     i++) {
			end = FG_MAX(end, end_of(&files[i].report));
			fg_results_append(run, &files[i].report);
			fg_job_report_release(&files[i]);
		}
		pass_on(&files[first], next);
	}
	free(files);
	*folder = (struct fg_allure_folder){ 0 };
}

/* Another report inside the folder, such as JUnit XML, does not end it. */
static bool ends_folder(const struct fg_job_report *held, const struct fg_job_report *item)
{
	size_t length = folder_length(held->path);

	if (strncmp(held->path, item->path, length) != 0)
		return true;
	return item->report.starts.count && (folder_length(item->path) != length ||
					     fg_job_hash(&held->job) != fg_job_hash(&item->job));
}

bool fg_allure_folder_add(struct fg_allure_folder *folder, struct fg_job_report *item,
			  struct fg_overlap *next)
{
	if (folder->files.count && ends_folder(folder->files.items, item))
		fg_allure_folder_end(folder, next);
	if (!item->report.starts.count)
		return false;
	FG_PUSH(folder->files, *item);
	return true;
}
