#include "reports/convert/convert.h"

#include "base/text.h"
#include "base/threads.h"
#include "io/files.h"
#include "reports/convert/allure_folder.h"
#include "reports/convert/bazel_attempts.h"
#include "reports/convert/delivery.h"
#include "reports/convert/known_files.h"
#include "reports/convert/layout.h"
#include "reports/convert/overlap.h"
#include "reports/convert/rows.h"
#include "reports/discover/read_queue.h"
#include "reports/discover/walk.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { UNREAD_NAMED = 20 };

struct converter {
	const struct fg_conversion *options;
	struct fg_read_queue *queue;
	fg_bazel_attempts attempts;
	struct fg_allure_folder allure;
	struct fg_overlap overlap;
	struct fg_delivery delivery;
	long unusable, wanted, unwanted, unread;
	long with_job,
		left_out; /* reports whose path fits the layout, and those left out for theirs */
	int status;
};

/* The context of a walk: of the operands, or of one row of the manifest. */
struct origin {
	struct converter *converter;
	bool listed;
	struct fg_job_values job;
};

static void unusable(struct converter *converter, const char *path, long line, const char *problem)
{
	const char *skipped = converter->options->skip_bad ? "warning: skipped " : "";

	fg_known_files_exclude(converter->options->known, path);
	if (line)
		fg_warn("%s%s:%ld: %s", skipped, path, line, problem);
	else
		fg_warn("%s%s: %s", skipped, path, problem);
	if (!converter->options->skip_bad) {
		converter->unusable++;
		converter->status = FG_EXIT_TROUBLE;
	}
}

static bool wants(void *context, int format)
{
	struct converter *converter = ((struct origin *)context)->converter;
	bool wanted = converter->options->formats & 1U << format;

	converter->wanted += wanted;
	converter->unwanted += !wanted;
	return wanted;
}

static void on_bad(void *context, const char *path, long line, const char *problem)
{
	/* Of an empty file only the name tells the format, and ".xml" could be any of several. */
	int format = fg_formats_by_extension(path, strlen(path));

	if (format > FG_JUNIT && !wants(context, format))
		return;
	unusable(((struct origin *)context)->converter, path, line, problem);
}

/* JUnit counted as it came, and other formats only once their repeats were left out. */
static void compare_formats(struct converter *converter, struct fg_job_report *item)
{
	if (item->report.format == FG_JUNIT)
		fg_delivery_note_former_run(&converter->delivery, item);
	fg_overlap_add(&converter->overlap, item);
}

static void deliver_attempts(struct converter *converter)
{
	struct fg_job_report item;

	if (!fg_bazel_attempts_merge(&converter->attempts, &item))
		return;
	if (item.report.problem) {
		unusable(converter, item.path, 0, item.report.problem);
		fg_job_report_release(&item);
	} else {
		compare_formats(converter, &item);
	}
}

/* Returns false if the layout leaves the report with no job. */
static bool assign_job(const struct origin *origin, struct fg_job_report *item, const char *below)
{
	struct converter *converter = origin->converter;
	const struct fg_conversion *options = converter->options;

	fg_job_set_defaults(&item->job, &options->flags);
	fg_job_set_defaults(&item->job, &origin->job);
	if (origin->listed || !options->layout || fg_equal(item->path, FG_STANDARD_INPUT))
		return true;
	char *problem = fg_layout_apply(options->layout, item->path, below, &item->job);
	bool usable = !problem || options->flags.values[FG_COL_RUN];

	if (item->report.format == FG_UNKNOWN_FORMAT) {
		free(problem);
		return usable;
	}
	if (!options->flags.values[FG_COL_RUN])
		item->id.origin = FG_RUN_FROM_LAYOUT;
	/* A layout made for JUnit files need not fit the other reports that lie among them. */
	bool left_out = !usable && below && item->report.format != FG_JUNIT && !options->strict;

	converter->with_job += usable;
	converter->left_out += left_out;
	if (left_out)
		fg_warn("warning: left out %s: %s", item->path, problem);
	else if (!usable)
		unusable(converter, item->path, 0, problem);
	else if (problem)
		fg_warn("warning: %s: %s", item->path, problem);
	free(problem);
	return usable;
}

static bool is_known(void *context, const char *path, size_t named_length,
		     const struct stat *status)
{
	const struct origin *origin = context;
	struct fg_known_files *known = origin->converter->options->known;

	if (!known || !fg_known_files_has(known, &origin->job, path, named_length, status))
		return false;
	origin->converter->wanted++;
	origin->converter->with_job++;
	return true;
}

/* Only a run that the path or the manifest names is sure to be the same next time. */
static void note_run(const struct fg_conversion *options, const struct fg_job_report *item)
{
	const char *named = item->job.values[FG_COL_RUN];
	const char *run = named ? named : options->environment.values[FG_COL_RUN];

	if (run)
		fg_known_files_note_run(options->known, item->path, run);
	if (!named || options->flags.values[FG_COL_RUN])
		fg_known_files_exclude(options->known, item->path);
}

static void pass_on_warning(struct converter *converter, const struct fg_results *report,
			    const char *path, bool named)
{
	bool strict = converter->options->strict, unread = report->format == FG_UNKNOWN_FORMAT;

	if (strict)
		converter->status = FG_EXIT_TROUBLE;
	if (unread && named && !strict)
		unusable(converter, path, 0, report->warning);
	else if (!unread || ++converter->unread <= UNREAD_NAMED)
		fg_warn("%s%s: %s", strict ? "" : "warning: ", path, report->warning);
}

static void on_found(void *context, struct fg_results *report, const char *path, const char *below)
{
	const struct origin *origin = context;
	struct converter *converter = origin->converter;
	struct fg_bazel_attempt attempt = { .item = { .report = *report,
						      .path = fg_strdup(path) } };
	struct fg_job_report *item = &attempt.item;

	item->below = below ? (size_t)(below - path) : 0;
	if (report->warning)
		pass_on_warning(converter, report, path, !below);
	if (report->incomplete && report->results.count)
		fg_results_mark_incomplete(&item->report, report->warning);
	if ((!report->results.count && !report->incomplete) ||
	    !assign_job(origin, item, below ? item->path + item->below : NULL)) {
		fg_job_report_release(item);
		return;
	}
	for (size_t i = 0; i < report->results.count; i++)
		if (report->results.items[i].source == FG_FROM_SUITE)
			report->results.items[i].source = converter->options->source;
	note_run(converter->options, item);
	bool bazel = report->results.count && fg_bazel_attempt_parse(&attempt);

	if (!bazel || !fg_bazel_attempts_accept(&converter->attempts, &attempt))
		deliver_attempts(converter);
	if (fg_allure_folder_add(&converter->allure, item, &converter->overlap))
		return;
	if (bazel)
		FG_PUSH(converter->attempts, attempt);
	else
		compare_formats(converter, item);
}

static void end_row(void *context)
{
	struct origin *origin = context;

	deliver_attempts(origin->converter);
	fg_allure_folder_end(&origin->converter->allure, &origin->converter->overlap);
	fg_job_values_release(&origin->job);
	free(origin);
}

static void convert_row(struct converter *converter, const struct fg_table *row, const char *path)
{
	struct origin *origin = fg_alloc(1, sizeof(*origin));
	const struct fg_walk walk = { on_found, on_bad, origin, is_known, wants };

	origin->converter = converter;
	origin->listed = true;
	for (enum fg_job_column i = FG_COL_REPO; i < FG_JOB_COLUMNS; i++) {
		const char *problem = fg_job_set_default(&origin->job, i, row->values[i].text);

		if (problem) {
			fg_read_queue_end(converter->queue);
			fg_overlap_finish(&converter->overlap);
			fg_table_reject(row, i, problem);
		}
	}
	fg_walk_queued(&walk, fg_equal(path, "-") ? "./-" : path, converter->queue);
	fg_read_queue_call(converter->queue, &walk, end_row);
}

static void convert_manifest(struct converter *converter)
{
	const char *manifest = converter->options->manifest;
	struct fg_table table;
	long rows = 0, listed = 0;

	fg_table_open(&table, manifest, fg_manifest_columns);
	for (; fg_table_next(&table); rows++) {
		const char *path = table.values[FG_COL_PATH].text;

		if (!*path)
			continue;
		char *full = fg_manifest_resolve(manifest, path);

		listed++;
		convert_row(converter, &table, full);
		free(full);
	}
	if (rows && !listed)
		fg_warn("warning: %s: no row has a path, so it gives no results", table.lines.name);
	fg_table_close(&table);
}

static void say_what_was_assumed(const struct converter *converter)
{
	const struct fg_run_guesser *runs = &converter->delivery.unnamed;
	uint32_t cells = fg_map_count(&converter->delivery.guessed_cells);

	if (cells)
		fg_warn("no run was given, so by their paths %ld reports counted as %ld run%s of %u "
			"cell%s, such as %s; --run or --layout says otherwise",
			runs->reports, runs->count, fg_plural(runs->count), cells, fg_plural(cells),
			fg_map_key(&converter->delivery.guessed_cells, 0));
	else if (runs->reports)
		fg_warn("no run was given, so %ld report%s counted as %ld run%s%s; --run or --layout "
			"says otherwise",
			runs->reports, fg_plural(runs->reports), runs->count,
			fg_plural(runs->count),
			runs->reports > 1 ? " (a new one starts where tests repeat)" : "");
	if (converter->unread > UNREAD_NAMED)
		fg_warn("warning: nor read %ld more that look like test reports",
			converter->unread - UNREAD_NAMED);
	if (converter->unwanted)
		fg_warn("left out %ld report%s in formats that --formats does not name",
			converter->unwanted, fg_plural(converter->unwanted));
	if (converter->delivery.duplicates.count)
		fg_warn("passed over %ld report%s that repeated another of the same job exactly",
			converter->delivery.duplicates.count,
			fg_plural(converter->delivery.duplicates.count));
	if (converter->delivery.this_job.count > 1)
		fg_warn("warning: the same tests recur in %ld sets of reports, all counted as this CI "
			"job; if they are other runs or cells, give --no-env or --layout",
			converter->delivery.this_job.count);
}

/* Each report needs the memory that the last one freed; giving it back cost a tenth of the time. */
static void keep_freed_memory(void)
{
#ifdef __GLIBC__
	mallopt(M_TRIM_THRESHOLD, 16 << 20);
	mallopt(M_MMAP_THRESHOLD, 4 << 20);
#endif
}

int fg_convert(const struct fg_conversion *conversion, const char *const *paths)
{
	struct converter converter = {
		.options = conversion,
		.delivery = { .options = conversion, .former.names_only = true },
		.overlap = { .pass_on = fg_deliver, .context = &converter.delivery }
	};
	struct origin operands = { .converter = &converter };
	const struct fg_walk walk = { on_found, on_bad, &operands, is_known, wants };

	keep_freed_memory();
	/* We need no local time, and libarchive would look up the zone for each member. */
	setenv("TZ", "UTC0", 1);
	fg_print_header(conversion->renamer->rules.count > 0);
	converter.queue = fg_read_queue_start(fg_thread_count(conversion->jobs));
	if (conversion->manifest)
		convert_manifest(&converter);
	for (; *paths; paths++)
		fg_walk_queued(&walk, *paths, converter.queue);
	fg_read_queue_end(converter.queue);
	deliver_attempts(&converter);
	free(converter.attempts.items);
	fg_allure_folder_end(&converter.allure, &converter.overlap);
	fg_overlap_finish(&converter.overlap);
	fg_delivery_finish(&converter.delivery);
	say_what_was_assumed(&converter);
	fg_replays_warn(&converter.delivery.replays);
	fg_replays_release(&converter.delivery.replays);
	fg_map_release(&converter.delivery.guessed_cells);
	if (converter.unusable && fg_map_count(&converter.delivery.duplicates.seen))
		fg_warn("%ld input%s could not be used; --skip-bad makes that a warning",
			converter.unusable, fg_plural(converter.unusable));
	if (!conversion->skip_bad && ((converter.unwanted && !converter.wanted) ||
				      (converter.left_out && !converter.with_job))) {
		fg_warn("every report was left out");
		converter.status = FG_EXIT_TROUBLE;
	}
	/* A pipe has no exit status. Readers pass over an empty line, but fg-screen heeds it. */
	if (converter.status != FG_EXIT_OK && fg_map_count(&converter.delivery.duplicates.seen))
		putchar('\n');
	fg_map_release(&converter.delivery.duplicates.seen);
	return converter.status;
}
