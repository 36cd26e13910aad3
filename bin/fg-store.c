/* Keeps observations and manifests; see fg-store(1) and flakeguard-store(5). */
#include "base/number.h"
#include "base/options.h"
#include "base/tsv.h"
#include "store/batch.h"
#include "store/identify.h"
#include "store/prune.h"
#include "store/store.h"
#include "store/sweeps.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

static const char *store = FG_STORE_DEFAULT;
static long lock_wait = 600, keep_sweeps = 10;
static const char *window;
static fg_strings manifests;
static struct fg_pruning pruning = { .before = FG_NO_TIME };
static fg_time as_of = FG_NO_TIME;

static const struct fg_option options[] = {
	FG_SETTING(TEXT, "store", &store, "DIR", "where the history is kept"),
	FG_SETTING(COUNT, "lock-wait", &lock_wait, "SECONDS", "how long to wait for a busy store"),
	FG_SETTING(COUNT, "keep-sweeps", &keep_sweeps, "N", "how many saved sweeps to keep"),
	FG_SETTING(COUNT, "keep-days", &pruning.keep_days, "N",
		   "prune runs N days older than the newest; 0 is never"),
	FG_OPTION(TEXT, "window", &window, "DAYS",
		  "refuse a keep-days below this; 0 is all history"),
	FG_OPTION(TIME, "before", &pruning.before, "TIME", "prune the runs from before then"),
	FG_OPTION(FLAG, "dry-run", &pruning.dry_run, "", "only say what prune would remove"),
	FG_OPTION(TIME, "as-of", &as_of, "TIME", "tell upkeep the time of the newest result"),
	FG_OPTION(LIST, "manifest", &manifests, "FILE", "add this manifest too"),
	{ 0 }
};

static const struct fg_command command = {
	.name = "fg-store",
	.operands = "VERB [ARGUMENT...]",
	.summary = "Keep test results in a folder of compressed TSV, each of them once.\n\n"
		   "  add [FILE...]           keep the observations that are new\n"
		   "  files                   list the files of observations\n"
		   "  manifests               list the files of manifests\n"
		   "  lock -- COMMAND...      run a command while holding the store's lock\n"
		   "  tidy                    remove old sweeps and what a killed program left\n"
		   "  compact                 join the files into one, which takes less room\n"
		   "  prune                   remove old runs, and list them\n"
		   "  upkeep                  prune and compact where that pays, then tidy\n"
		   "  identify PATH...        say which are observations and which are reports",
	.example = "fg-store add history.tsv && fg-stats $(fg-store files)",
	.options = options,
	.runs_command = true,
};

static void leave_out_pruned(struct fg_batch *results, struct fg_batch *jobs)
{
	fg_time horizon = fg_store_horizon(store);
	struct fg_run_ages ages = { 0 };

	fg_store_check_horizon(store);
	fg_batch_note_ages(results, &ages);
	fg_batch_note_ages(jobs, &ages);
	fg_batch_prune(results, &ages, horizon);
	fg_batch_prune(jobs, &ages, horizon);
	if (results->pruned)
		fg_warn("left out %ld result%s from before %s, up to which the store was pruned",
			results->pruned, fg_plural(results->pruned), fg_time_text(horizon).text);
	fg_run_ages_release(&ages);
}

static void add(const struct fg_args *args)
{
	const char *const *paths = manifests.count ? args->operands : fg_input_paths(args);
	struct fg_batch results, jobs;

	fg_store_make(store);
	fg_store_lock(store, lock_wait);
	fg_batch_open(&results, store, &fg_stored_observations);
	fg_batch_open(&jobs, store, &fg_stored_manifests);
	for (; *paths; paths++)
		fg_batch_read(&results, *paths);
	for (size_t i = 0; i < manifests.count; i++)
		fg_batch_read(&jobs, manifests.items[i]);
	leave_out_pruned(&results, &jobs);
	/* Results first: a green job stored without its results would have its passes inferred. */
	fg_batch_commit(&results);
	fg_batch_commit(&jobs);
	printf("table\trows\tnew\nobservations\t%ld\t%ld\nmanifests\t%ld\t%ld\n", results.offered,
	       results.added, jobs.offered, jobs.added);
}

static void list(const struct fg_stored_table *table)
{
	struct fg_segments segments;

	fg_store_check(store);
	fg_segments_open(&segments, store, table);
	for (size_t i = 0; i < segments.live.count; i++)
		puts(segments.live.items[i].path);
	fg_segments_close(&segments);
}

static void list_observations(const struct fg_args *args)
{
	(void)args;
	list(&fg_stored_observations);
}

static void list_manifests(const struct fg_args *args)
{
	(void)args;
	list(&fg_stored_manifests);
}

static void lock(const struct fg_args *args)
{
	if (!args->command)
		fg_usage_error("lock needs a command after --");
	fg_store_make(store);
	fg_store_lock(store, lock_wait);
	execvp(args->command[0], args->command);
	fg_die_errno("cannot run %s", args->command[0]);
}

static void change_tables(void (*change)(struct fg_segments *))
{
	const struct fg_stored_table *tables[] = { &fg_stored_observations, &fg_stored_manifests };

	fg_store_check(store);
	fg_store_lock(store, lock_wait);
	for (size_t i = 0; i < FG_LENGTH(tables); i++) {
		struct fg_segments segments;

		fg_segments_open(&segments, store, tables[i]);
		change(&segments);
		fg_segments_close(&segments);
	}
}

static void tidy(const struct fg_args *args)
{
	(void)args;
	change_tables(fg_segments_tidy);
	fg_store_check_horizon(store);
	fg_store_trim_sweeps(store, keep_sweeps);
}

static void compact(const struct fg_args *args)
{
	(void)args;
	change_tables(fg_segments_compact);
	change_tables(fg_segments_tidy);
	fg_store_remove_joined(store);
}

static void prune(const struct fg_args *args)
{
	(void)args;
	if (pruning.before == FG_NO_TIME && !pruning.keep_days)
		fg_usage_error("prune needs --before TIME or --keep-days N");
	fg_store_check(store);
	fg_store_lock(store, lock_wait);
	pruning.list = true;
	fg_store_prune(store, &pruning);
}

static void upkeep(const struct fg_args *args)
{
	fg_store_check(store);
	fg_store_lock(store, lock_wait);
	if (fg_pruning_is_due(store, pruning.keep_days, as_of == FG_NO_TIME ? time(NULL) : as_of))
		fg_store_prune(store, &pruning);
	change_tables(fg_segments_compact_some);
	tidy(args);
}

static void print_paths(const char *kind, fg_strings *paths)
{
	struct fg_buf path = { 0 };

	for (size_t i = 0; i < paths->count; i++) {
		fg_buf_cut(&path, 0);
		fg_tsv_escape(&path, paths->items[i]);
		printf("%s\t%s\n", kind, fg_buf_text(&path));
	}
	fg_buf_release(&path);
	fg_strings_release(paths);
}

static void identify(const struct fg_args *args)
{
	fg_strings tables = { 0 }, reports = { 0 };

	for (size_t i = 0; i < args->count; i++)
		fg_identify(args->operands[i], &tables, &reports);
	puts("kind\tpath");
	print_paths("observations", &tables);
	print_paths("reports", &reports);
}

static const struct verb {
	const char *name;
	void (*run)(const struct fg_args *args);
	bool takes_paths;
} verbs[] = {
	{ "add", add, true },
	{ "files", list_observations, false },
	{ "manifests", list_manifests, false },
	{ "lock", lock, false },
	{ "tidy", tidy, false },
	{ "compact", compact, false },
	{ "prune", prune, false },
	{ "upkeep", upkeep, false },
	{ "identify", identify, true },
};

static const struct verb *find_verb(const char *name)
{
	if (!name)
		fg_usage_error("no verb: give one such as add or files");
	for (size_t i = 0; i < FG_LENGTH(verbs); i++)
		if (fg_equal(verbs[i].name, name))
			return &verbs[i];
	fg_usage_error("unknown verb '%s'", name);
}

/* Otherwise each sweep would delete results that it has just judged, and the next would differ. */
static void check_window(void)
{
	long days;

	if (!fg_parse_count(window, &days))
		fg_usage_error("bad value '%s' for --window: expected a number of days", window);
	if (pruning.keep_days && !days)
		fg_die("keep-days = %ld would delete history that is still judged, since days = 0 judges all of it; set days to %ld or less, or keep-days to 0",
		       pruning.keep_days, pruning.keep_days);
	if (pruning.keep_days && pruning.keep_days < days)
		fg_die("keep-days = %ld would delete history that is still judged, since days = %ld; raise keep-days, or lower days",
		       pruning.keep_days, days);
}

int main(int argc, char **argv)
{
	struct fg_args args = fg_parse_command(&command, argc, argv);
	const struct verb *verb = find_verb(args.operands[0]);

	args.operands++, args.count--;
	if (!*store)
		fg_usage_error("--store needs the name of a folder");
	if (args.count && !verb->takes_paths)
		fg_usage_error("%s does not take '%s'", verb->name, args.operands[0]);
	if (args.command && verb->run != lock)
		fg_usage_error("only lock takes words after --; write a file such as -x as ./-x");
	if (manifests.count && verb->run != add)
		fg_usage_error("only add takes --manifest");
	if ((pruning.before != FG_NO_TIME || pruning.dry_run) && verb->run != prune)
		fg_usage_error("only prune takes --before and --dry-run");
	if (as_of != FG_NO_TIME && verb->run != upkeep)
		fg_usage_error("only upkeep takes --as-of");
	if (window)
		check_window();
	verb->run(&args);
	fg_strings_release(&manifests);
	return fg_finish(FG_EXIT_OK);
}
