/* fg-stats: reads test results, and prints the statistical evidence on each test. */
#include "base/threads.h"
#include "config/options.h"
#include "ingest/merge.h"
#include "judge/judge.h"
#include "stats/history/cache.h"
#include "stats/history/recent.h"
#include "stats/passes/passes.h"
#include "stats/settings.h"
#include "store/tables/reader.h"

#include <stdlib.h>

static void check_pass_options(long pass, bool join, const char *notes, const struct fg_args *args)
{
	if (pass >= FG_PASS_JOIN)
		fg_usage_error("--pass is 1, 2 or 3; after those comes --join");
	if (join && (pass || args->count))
		fg_usage_error(
			"--join reads only the notes; give it no --pass and no observations");
	if ((join || pass > FG_PASS_JOBS) && !notes)
		fg_usage_error("name the file that holds the earlier passes' output with --notes");
	if (notes && !join && !pass)
		fg_usage_error("--notes goes with --pass or --join");
}

/*
 * Opens the manifests first, so that a job which a writer adds meanwhile is never seen without its
 * results. It would look like a job that left no report.
 */
static void open_store(const char *store, struct fg_store_reader *tables, fg_strings *files,
		       fg_strings *manifests)
{
	fg_merge_if_unlocked(store);
	for (int table = FG_TABLES; table--;) {
		fg_store_reader_open(&tables[table], store, fg_stored_tables[table]);
		for (size_t i = 0; i < tables[table].live.count; i++)
			fg_strings_add(table == FG_MANIFESTS ? manifests : files,
				       tables[table].live.items[i].path);
	}
}

static void write_recent(const struct fg_history *history, const char *baseline)
{
	char *path = fg_format("%s/" FG_BASELINE_SCREEN, baseline);

	fg_recent_write(history, path);
	free(path);
}

int main(int argc, char **argv)
{
	struct fg_history history = FG_STATS_HISTORY_DEFAULTS;
	struct fg_quarantine quarantine = { 0 };
	struct fg_stats_settings settings = {
		.priors = fg_default_priors,
		.quarantined = &quarantine.tests,
	};
	const char *quarantine_path = NULL, *ledger = NULL, *notes = NULL, *cache = NULL;
	const char *store = NULL, *baseline = NULL;
	struct fg_store_reader tables[FG_TABLES];
	fg_strings files = { 0 };
	long jobs = 0, pass = 0;
	bool join = false;
	const struct fg_option options[] = {
		FG_OPTION(TIME, "as-of", &history.window.as_of, "TIME",
			  "hide whatever is later; by default, the newest observation's time"),
		FG_OPTION(FLAG, "all", &settings.all, NULL, "also print tests that never failed"),
		FG_OPTION(FLAG, "allow-empty", &settings.allow_empty, NULL,
			  "if no result is in the window, print nothing and succeed"),
		FG_OPTION(TEXT, "store", &store, "DIR", "read this store's results and jobs"),
		FG_OPTION(LIST, "manifest", &settings.manifests, "FILE",
			  "learn of jobs that left no report"),
		FG_OPTION(TEXT, "quarantine", &quarantine_path, "PATH",
			  "print these tests whatever they did, and infer no passes for them"),
		FG_OPTION(TEXT, "ledger", &ledger, "FILE",
			  "let no example stand for a test that is named here"),
		FG_OPTION(TEXT, "cache", &cache, "DIR",
			  "keep here what spares reading the older files again"),
		FG_OPTION(TEXT, "baseline", &baseline, "DIR",
			  "leave here what fg-judge needs to judge a later run"),
		FG_OPTION(COUNT, "jobs", &jobs, "N", "threads; 0 is one for each core, up to 8",
			  .letter = 'j'),
		FG_OPTION(COUNT, "pass", &pass, "N",
			  "print the notes of pass 1, 2 or 3 on some of the tests"),
		FG_OPTION(TEXT, "notes", &notes, "FILE",
			  "what the earlier passes printed, on all tests"),
		FG_OPTION(FLAG, "join", &join, NULL,
			  "print the records from the notes of all passes"),
		FG_STATS_SETTINGS(&history, &settings.priors),
		{ 0 },
	};
	const struct fg_command command = {
		.name = "fg-stats",
		.operands = "[FILE...]",
		.summary =
			"Pool observations over the matrix, and print the evidence on each test.",
		.example = "fg-stats --days 30 history.tsv | fg-classify | fg-gate | fg-report",
		.options = options,
	};
	struct fg_args args = fg_parse_command(&command, argc, argv);

	check_pass_options(pass, join, notes, &args);
	if (settings.allow_empty && (join || pass))
		fg_usage_error("--allow-empty does not go with --pass or --join");
	if (baseline && (join || pass))
		fg_usage_error("--baseline does not go with --pass or --join");
	if (cache && !*cache)
		fg_usage_error("--cache needs a folder");
	settings.threads = fg_thread_count(jobs);
	if (quarantine_path)
		fg_stats_read_quarantine(&settings, &quarantine, quarantine_path);
	if (ledger)
		fg_stats_read_ledger(&settings, ledger);
	if (store)
		open_store(store, tables, &files, &settings.manifests);
	for (const char *const *path = store ? args.operands : fg_input_paths(&args); *path; path++)
		fg_strings_add(&files, *path);
	FG_PUSH(files, NULL);
	if (cache && !join)
		fg_history_read_and_cache(&history, (const char *const *)files.items, cache);
	else if (!join)
		for (char *const *path = files.items; *path; path++)
			fg_history_read(&history, *path);
	if (baseline)
		write_recent(&history, baseline);
	if (join || pass)
		fg_pass_print(&history, &settings, join ? FG_PASS_JOIN : (enum fg_pass)pass, notes);
	else
		fg_stats_print(&history, &settings);
	if (baseline)
		fg_judge_write_baseline(&history, baseline);
	fg_history_release(&history);
	for (int table = 0; store && table < FG_TABLES; table++)
		fg_store_reader_close(&tables[table]);
	fg_strings_release(&files);
	fg_quarantine_release(&quarantine);
	fg_strings_release(&settings.manifests);
	free(settings.listed_since.items);
	fg_map_release(&settings.acted_on);
	return fg_finish(FG_EXIT_OK);
}
