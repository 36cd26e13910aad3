#include "reports/convert/convert.h"

#include "base/text.h"
#include "base/threads.h"
#include "io/files.h"
#include "reports/convert/allure_folder.h"
#include "reports/convert/bazel_logs.h"
#include "reports/convert/cell_guesser.h"
#include "reports/convert/duplicates.h"
#include "reports/convert/former_runs.h"
#include "reports/convert/known_files.h"
#include "reports/convert/layout.h"
#include "reports/convert/overlap.h"
#include "reports/convert/package.h"
#include "reports/convert/replays.h"
#include "reports/convert/rows.h"
#include "reports/convert/run_guesser.h"
#include "reports/discover/read_queue.h"
#include "reports/discover/walk.h"
#include "reports/retries.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

enum { BAZEL_ATTEMPT_LIMIT = 100, UNREAD_NAMED = 20 };

/*
 * Bazel keeps a target's last attempt in test.xml, and others in test_attempts/attempt_N.xml. With
 * --runs_per_test they are in a folder for each run, such as run_2_of_5.
 */
struct bazel_attempt {
	struct fg_job_report item;
	size_t target_length; /* of the path up to the target's folder */
	long run, number;
	bool run_failed;
};

struct converter {
	const struct fg_conversion *options;
	struct fg_read_queue *queue;
	FG_ARRAY(struct bazel_attempt) attempts;
	struct fg_allure_folder allure;
	struct fg_overlap overlap;
	struct fg_held_reports held;
	struct fg_map guessed_cells;
	struct fg_run_guesser unnamed, this_job, former;
	struct fg_duplicate_reports duplicates;
	struct fg_replays replays;
	long unusable, wanted, unwanted, unread;
	bool warned_of_time;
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

static enum fg_run_origin run_origin(const struct fg_conversion *options,
				     const struct fg_job_report *item)
{
	if (!item->job.values[FG_COL_RUN])
		return options->environment.values[FG_COL_RUN] ? FG_RUN_FROM_CI : FG_RUN_GUESSED;
	return item->id.origin == FG_RUN_FROM_LAYOUT ? FG_RUN_FROM_LAYOUT : FG_RUN_GIVEN;
}

static void warn_of_doubtful_time(struct converter *converter, const struct fg_job_report *item)
{
	const char *text = item->report.doubtful_time;
	fg_time time;

	if (!*text || item->job.values[FG_COL_TIME] || converter->warned_of_time)
		return;
	bool has_zone = fg_parse_time(text, &time) == fg_unknown_zone;

	/* Another of its times was read, or this is the year 1 of a runner with no clock to hand.
	 */
	if (!has_zone && (item->report.time != FG_NO_TIME || fg_starts_with(text, "0001-")))
		return;
	converter->warned_of_time = true;
	fg_warn("warning: %s: %s the time '%s' and any like it, whose %s; --time or a manifest says "
		"when it ran",
		item->path, has_zone ? "took for UTC" : "ignored", text,
		has_zone ? "zone is unknown or ambiguous" : "form is unknown");
}

static void note_former_run(struct converter *converter, const struct fg_job_report *item)
{
	if (converter->options->former_runs && !converter->options->environment.values[FG_COL_RUN])
		fg_former_runs_add(&converter->former, item);
}

/* JUnit counted as it came, and other formats only once their repeats were left out. */
static void compare_formats(struct converter *converter, struct fg_job_report *item)
{
	if (item->report.format == FG_JUNIT)
		note_former_run(converter, item);
	fg_overlap_add(&converter->overlap, item);
}

static void deliver(void *context, struct fg_job_report *item)
{
	struct converter *converter = context;
	const struct fg_conversion *options = converter->options;
	const char *run = item->job.values[FG_COL_RUN];
	const char *now = options->environment.values[FG_COL_RUN];

	if (item->report.format != FG_JUNIT)
		note_former_run(converter, item);
	item->id = fg_report_id_of(&item->report, item->path, run_origin(options, item),
				   options->rules_hash);
	fg_rename(options->renamer, &item->report);
	/* Only this run takes the environment: its commit on older runs would fake a flake. */
	if (!run || options->flags.values[FG_COL_RUN] || (now && fg_equal(run, now)))
		fg_job_set_defaults(&item->job, &options->environment);
	warn_of_doubtful_time(converter, item);
	if (!run && !now) {
		/* Undated copies are known by their paths. Dated ones need their cells. */
		if (!item->id.dated && fg_duplicate_reports_check(&converter->duplicates, item))
			fg_job_report_release(item);
		else
			fg_held_reports_add(&converter->held, item);
		return;
	}
	fg_report_find_package(item);
	if (fg_duplicate_reports_check(&converter->duplicates, item)) {
		fg_job_report_release(item);
	} else if (run) {
		fg_replays_mark(&converter->replays, item);
		fg_print_rows(&item->job, &item->report, fg_report_id_text(&item->id).text);
		fg_job_report_release(item);
	} else {
		fg_run_guesser_add(&converter->this_job, item);
	}
}

static void deliver_held(struct converter *converter)
{
	struct fg_guessed_place *places =
		fg_guess_cells(&converter->held, &converter->guessed_cells);

	for (size_t i = 0; i < converter->held.reports.count; i++) {
		struct fg_job_report item =
			fg_held_reports_take(&converter->held, places[i].report);

		if (places[i].starts_run)
			fg_run_guesser_end_run(&converter->unnamed);
		fg_report_find_package(&item);
		if (item.id.dated && fg_duplicate_reports_check(&converter->duplicates, &item))
			fg_job_report_release(&item);
		else
			fg_run_guesser_add(&converter->unnamed, &item);
	}
	free(places);
	fg_held_reports_release(&converter->held);
}

/* One failed run fails the target, so those go last, where no later try excuses them. */
static int by_number(const void *left, const void *right)
{
	const struct bazel_attempt *a = left, *b = right;

	if (a->run_failed != b->run_failed)
		return FG_COMPARE(a->run_failed, b->run_failed);
	return a->run != b->run ? FG_COMPARE(a->run, b->run) : FG_COMPARE(a->number, b->number);
}

static void note_failed_runs(struct bazel_attempt *attempts, size_t count)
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
static void name_after_target(struct bazel_attempt *joined)
{
	struct fg_job_report *item = &joined->item;
	size_t length = joined->target_length;

	if (!length || length < item->below || !fg_bazel_target_length(item->path))
		return;
	char *path = fg_format("%.*s/test.xml", (int)length - 1, item->path);

	free(item->path);
	item->path = path;
}

static void deliver_attempts(struct converter *converter)
{
	struct bazel_attempt *attempts = converter->attempts.items;

	if (!converter->attempts.count)
		return;
	note_failed_runs(attempts, converter->attempts.count);
	FG_SORT(converter->attempts, by_number);
	for (size_t i = 1; i < converter->attempts.count; i++) {
		fg_retries_append(&attempts->item.report, &attempts[i].item.report);
		fg_job_report_release(&attempts[i].item);
	}
	converter->attempts.count = 0;
	if (attempts->item.report.problem) {
		unusable(converter, attempts->item.path, 0, attempts->item.report.problem);
		fg_job_report_release(&attempts->item);
	} else {
		name_after_target(attempts);
		compare_formats(converter, &attempts->item);
	}
}

static bool is_bazel_attempt(struct bazel_attempt *attempt)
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

static bool joins_attempts(const struct converter *converter, const struct bazel_attempt *attempt)
{
	for (size_t i = 0; i < converter->attempts.count; i++) {
		const struct bazel_attempt *held = &converter->attempts.items[i];

		if ((held->run == attempt->run && held->number == attempt->number) ||
		    !held->run != !attempt->run || held->target_length != attempt->target_length ||
		    strncmp(held->item.path, attempt->item.path, held->target_length) != 0)
			return false;
	}
	return converter->attempts.count < BAZEL_ATTEMPT_LIMIT;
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
	struct bazel_attempt attempt = { .item = { .report = *report, .path = fg_strdup(path) } };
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
	bool bazel = report->results.count && is_bazel_attempt(&attempt);

	if (!bazel || !joins_attempts(converter, &attempt))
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
	const struct fg_run_guesser *runs = &converter->unnamed;
	uint32_t cells = fg_map_count(&converter->guessed_cells);

	if (cells)
		fg_warn("no run was given, so by their paths %ld reports counted as %ld run%s of %u "
			"cell%s, such as %s; --run or --layout says otherwise",
			runs->reports, runs->count, fg_plural(runs->count), cells, fg_plural(cells),
			fg_map_key(&converter->guessed_cells, 0));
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
	if (converter->duplicates.count)
		fg_warn("passed over %ld report%s that repeated another of the same job exactly",
			converter->duplicates.count, fg_plural(converter->duplicates.count));
	if (converter->this_job.count > 1)
		fg_warn("warning: the same tests recur in %ld sets of reports, all counted as this CI "
			"job; if they are other runs or cells, give --no-env or --layout",
			converter->this_job.count);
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
	struct converter converter = { .options = conversion,
				       .former.names_only = true,
				       .overlap = { .pass_on = deliver, .context = &converter } };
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
	deliver_held(&converter);
	if (conversion->former_runs)
		fg_former_runs_write(&converter.former, &converter.unnamed,
				     conversion->former_runs);
	fg_run_guesser_finish(&converter.former);
	fg_run_guesser_finish(&converter.unnamed);
	fg_run_guesser_finish(&converter.this_job);
	say_what_was_assumed(&converter);
	fg_replays_warn(&converter.replays);
	fg_replays_release(&converter.replays);
	fg_map_release(&converter.guessed_cells);
	if (converter.unusable && fg_map_count(&converter.duplicates.seen))
		fg_warn("%ld input%s could not be used; --skip-bad makes that a warning",
			converter.unusable, fg_plural(converter.unusable));
	if (!conversion->skip_bad && ((converter.unwanted && !converter.wanted) ||
				      (converter.left_out && !converter.with_job))) {
		fg_warn("every report was left out");
		converter.status = FG_EXIT_TROUBLE;
	}
	/* A pipe has no exit status. Readers pass over an empty line, but fg-screen heeds it. */
	if (converter.status != FG_EXIT_OK && fg_map_count(&converter.duplicates.seen))
		putchar('\n');
	fg_map_release(&converter.duplicates.seen);
	return converter.status;
}
