#include "reports/convert/held_reports.h"

#include "io/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MEMORY_LIMIT = 8 << 20 };

static void add_to_sketch(struct fg_held_report *report, uint64_t hash)
{
	size_t at = report->sketch_size;

	while (at && report->sketch[at - 1] > hash)
		at--;
	if (at == FG_SKETCH_SIZE || (at && report->sketch[at - 1] == hash))
		return;
	report->sketch_size += report->sketch_size < FG_SKETCH_SIZE;
	memmove(report->sketch + at + 1, report->sketch + at,
		(report->sketch_size - at - 1) * sizeof(hash));
	report->sketch[at] = hash;
}

/* It has no name once it is open, so unredacted messages do not outlive the program. */
static FILE *open_file(void)
{
	char *path = fg_temporary_file(&(struct fg_buf){ 0 });
	FILE *file = fopen(path, "w+");

	if (!file || unlink(path))
		fg_die_errno("cannot use %s", path);
	free(path);
	return file;
}

static void write_out(struct fg_held_reports *held, struct fg_held_report *report)
{
	struct fg_results *results = &report->item.report;

	if (!held->file)
		held->file = open_file();
	report->offset = ftello(held->file);
	if (fwrite(results->results.items, sizeof(*results->results.items), results->results.count,
		   held->file) < results->results.count ||
	    fwrite(results->text.data, 1, results->text.length, held->file) < results->text.length)
		fg_die_errno("cannot write a temporary file in %s", fg_temporary_folder());
	free(results->results.items);
	free(results->text.data);
	results->results.items = NULL;
	results->text.data = NULL;
}

void fg_held_reports_add(struct fg_held_reports *held, struct fg_job_report *item)
{
	struct fg_held_report report = { .item = *item, .offset = -1 };
	const struct fg_results *results = &item->report;

	for (size_t i = 0; i < results->results.count; i++) {
		const char *test = fg_results_text(results, results->results.items[i].test);

		add_to_sketch(&report, fg_stable_hash(0, test, strlen(test)));
	}
	held->bytes += results->text.room + results->results.room * sizeof(*results->results.items);
	if (held->bytes > MEMORY_LIMIT)
		write_out(held, &report);
	FG_PUSH(held->reports, report);
}

struct fg_job_report fg_held_reports_take(struct fg_held_reports *held, size_t number)
{
	struct fg_held_report *report = &held->reports.items[number];
	struct fg_results *results = &report->item.report;

	if (report->offset < 0)
		return report->item;
	results->results.room = results->results.count;
	results->results.items = fg_alloc(results->results.room, sizeof(*results->results.items));
	results->text.room = results->text.length + 1;
	results->text.data = fg_alloc(results->text.room, 1);
	if (fseeko(held->file, report->offset, SEEK_SET) ||
	    fread(results->results.items, sizeof(*results->results.items), results->results.count,
		  held->file) < results->results.count ||
	    fread(results->text.data, 1, results->text.length, held->file) < results->text.length)
		fg_die_errno("cannot read back a temporary file in %s", fg_temporary_folder());
	return report->item;
}

void fg_held_reports_release(struct fg_held_reports *held)
{
	if (held->file)
		fclose(held->file);
	free(held->reports.items);
	*held = (struct fg_held_reports){ 0 };
}
