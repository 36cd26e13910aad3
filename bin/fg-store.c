/* The command line of the store, with a function for each verb; see fg-store(1). */
#include "base/number.h"
#include "config/options.h"
#include "ingest/identify.h"
#include "ingest/merge.h"
#include "io/tsv.h"
#include "store/jsonl/holds.h"
#include "store/jsonl/logs.h"
#include "store/jsonl/screened.h"
#include "store/jsonl/snapshots.h"
#include "store/maintenance/check.h"
#include "store/maintenance/compact.h"
#include "store/maintenance/prune.h"
#include "store/maintenance/tombstone.h"
#include "store/store.h"
#include "store/sweeps/save.h"
#include "store/sweeps/trim.h"
#include "store/tables/cutoff.h"
#include "store/tables/known_reports.h"
#include "store/tables/reader.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char *store = FG_STORE_DEFAULT, *run, *workflow;
static long lock_wait = 600, keep_sweeps = 10;
static const char *window, *known_reports, *former_runs, *quarantine, *tickets;
static fg_strings manifests;
static struct fg_prune_options prune_options = { .before = FG_NO_TIME };
static fg_time as_of = FG_NO_TIME;
static struct fg_args args; /* without the verb */

static const struct fg_option options[] = {
	FG_SETTING(TEXT, "store", &store, "DIR", "where the history is kept"),
	FG_SETTING(COUNT, "lock-wait", &lock_wait, "SECONDS", "how long to wait for a busy store"),
	FG_SETTING(COUNT, "keep-sweeps", &keep_sweeps, "N", "how many saved sweeps to keep"),
	FG_SETTING(COUNT, "keep-days", &prune_options.keep_days, "N",
		   "prune runs N days older than the newest; 0 is never"),
	FG_OPTION(TEXT, "window", &window, "DAYS",
		  "refuse a keep-days below this; 0 is all history"),
	FG_OPTION(TIME, "before", &prune_options.before, "TIME", "prune the runs from before then"),
	FG_OPTION(FLAG, "dry-run", &prune_options.dry_run, "", "only say what prune would remove"),
	FG_OPTION(TIME, "as-of", &as_of, "TIME", "the time of the newest result that counts"),
	FG_OPTION(LIST, "manifest", &manifests, "FILE", "add this manifest too"),
	FG_OPTION(TEXT, "known", &known_reports, "FILE", "after adding, keep this list of reports"),
	FG_OPTION(TEXT, "former-runs", &former_runs, "FILE", "what is added replaces these runs"),
	FG_OPTION(TEXT, "quarantine", &quarantine, "PATH", "the list that copy-state copies"),
	FG_OPTION(TEXT, "tickets", &tickets, "FILE", "the tickets that copy-state copies"),
	FG_OPTION(TEXT, "run", &run, "ID", "the run to forget"),
	FG_OPTION(TEXT, "workflow", &workflow, "NAME", "its workflow, if several have such a run"),
	{ 0 }
};

static void lock(void)
{
	fg_store_check(store);
	fg_store_lock(store, lock_wait);
}

static void begin_update(struct fg_update *update)
{
	lock();
	fg_merge_and_begin(update, store);
}

/* It compacts now and then, or each addition to a store that is never swept would take longer. */
static void commit_rows(struct fg_update *update, const struct fg_row_counts *counts)
{
	bool due = fg_compact_is_due(update);

	fg_update_commit(update);
	puts("table\trows\tnew");
	for (int table = 0; table < FG_TABLES; table++)
		printf("%s\t%ld\t%ld\n", fg_stored_tables[table]->name, counts->offered[table],
		       counts->added[table]);
	if (!due)
		return;
	fg_update_begin(update, store);
	fg_compact_small(update);
	fg_update_commit(update);
	fg_sweeps_trim(store, LONG_MAX);
}

static int add(void)
{
	const char *const *paths = manifests.count ? args.operands : fg_input_paths(&args);
	struct fg_row_counts counts = { 0 };
	struct fg_update update;
	struct fg_batch batch;

	fg_store_make(store);
	begin_update(&update);
	fg_cutoff_check_known_reports(store);
	fg_batch_open(&batch, &update, &counts);
	batch.cutoff = fg_cutoff_read(store);
	if (former_runs)
		fg_batch_read_former_runs(&batch, former_runs);
	for (; *paths; paths++)
		fg_batch_read(&batch, &fg_stored_observations, *paths);
	for (size_t i = 0; i < manifests.count; i++)
		fg_batch_read(&batch, &fg_stored_manifests, manifests.items[i]);
	fg_batch_finish(&batch);
	commit_rows(&update, &counts);
	if (known_reports)
		fg_known_reports_save(store, known_reports);
	return FG_EXIT_OK;
}

static int merge(void)
{
	struct fg_row_counts counts = { 0 };
	struct fg_update update;

	if (!args.count)
		fg_usage_error("merge needs the folder of another store");
	for (size_t i = 0; i < args.count; i++)
		if (!fg_store_exists(args.operands[i]))
			fg_die("%s is not a store; give tables to fg-store add, and reports to fg-sweep",
			       args.operands[i]);
	fg_store_make(store);
	begin_update(&update);
	for (size_t i = 0; i < args.count; i++)
		fg_merge_store(&update, args.operands[i], &counts);
	commit_rows(&update, &counts);
	return FG_EXIT_OK;
}

static int forget(void)
{
	long removed[FG_TABLES] = { 0 };
	struct fg_update update;

	if (!run)
		fg_usage_error("forget needs --run ID");
	begin_update(&update);
	fg_tombstone_write(&update, run, workflow);
	fg_tombstones_apply(&update, removed);
	fg_update_commit(&update);
	puts("table\tremoved");
	for (int table = 0; table < FG_TABLES; table++)
		printf("%s\t%ld\n", fg_stored_tables[table]->name, removed[table]);
	return FG_EXIT_OK;
}

static int check(void)
{
	if (fg_check_report(store))
		return FG_EXIT_NO;
	puts("The store is whole.");
	return FG_EXIT_OK;
}

static int repair(void)
{
	struct fg_update update;

	lock();
	fg_update_begin(&update, store);
	long repaired = fg_check_repair(&update);

	fg_merge_pending(&update);
	fg_update_commit(&update);
	puts(repaired ? "To get lost results back, sweep their reports again or fetch them."
		      : "The store is whole.");
	return FG_EXIT_OK;
}

static int list(const struct fg_stored_table *table, const char *prefix)
{
	struct fg_store_reader segments;

	fg_merge_if_unlocked(store);
	bool has_checksums = fg_store_check(store) > 1;

	fg_store_reader_open(&segments, store, table);
	for (size_t i = 0; i < segments.live.count; i++)
		fg_segment_verify(&segments.live.items[i], has_checksums);
	for (size_t i = 0; i < segments.live.count; i++)
		printf("%s%s\n", prefix, segments.live.items[i].path);
	fg_store_reader_close(&segments);
	return FG_EXIT_OK;
}

static int list_observations(void)
{
	return list(&fg_stored_observations, "");
}

static int list_manifests(void)
{
	return list(&fg_stored_manifests, "");
}

/* Manifests alone are no history, so a store without results lists nothing. */
static int list_inputs(void)
{
	struct fg_store_reader results;

	fg_merge_if_unlocked(store);
	fg_store_check(store);
	fg_store_reader_open(&results, store, &fg_stored_observations);
	if (results.live.count)
		list(&fg_stored_manifests, "--manifest=");
	fg_store_reader_close(&results);
	return list_observations();
}

static _Noreturn void run_command(void)
{
	execvp(args.command[0], args.command);
	fg_die_errno("cannot run %s", args.command[0]);
}

static int run_reader(void)
{
	fg_merge_if_unlocked(store);
	fg_store_start_reading(store);
	run_command();
}

static int run_writer(void)
{
	fg_store_make(store);
	fg_store_lock(store, lock_wait);
	fg_merge_if_unlocked(store);
	run_command();
}

static int tidy(void)
{
	struct fg_update update;

	begin_update(&update);
	fg_update_commit(&update);
	fg_snapshots_update(store, false);
	fg_cutoff_check_known_reports(store);
	fg_sweeps_trim(store, keep_sweeps);
	return FG_EXIT_OK;
}

static int compact(void)
{
	struct fg_update update;

	begin_update(&update);
	fg_compact_all(&update);
	fg_update_commit(&update);
	fg_store_remove_in(store, FG_STORE_SUPERSEDED);
	return FG_EXIT_OK;
}

static int prune(void)
{
	struct fg_update update;

	if (prune_options.before == FG_NO_TIME && !prune_options.keep_days)
		fg_usage_error("prune needs --before TIME or --keep-days N");
	begin_update(&update);
	prune_options.list = true;
	fg_prune(&update, &prune_options);
	return FG_EXIT_OK;
}

static int upkeep(void)
{
	struct fg_update update;

	begin_update(&update);
	if (fg_prune_is_due(store, prune_options.keep_days,
			    as_of == FG_NO_TIME ? fg_time_now() : as_of)) {
		fg_prune(&update, &prune_options);
		fg_update_begin(&update, store);
	}
	fg_compact_small(&update);
	fg_update_commit(&update);
	return tidy();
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

static int identify(void)
{
	fg_strings tables = { 0 }, reports = { 0 };

	for (size_t i = 0; i < args.count; i++)
		fg_identify(args.operands[i], &tables, &reports);
	puts("kind\tpath");
	print_paths("observations", &tables);
	print_paths("reports", &reports);
	return FG_EXIT_OK;
}

static int print_known(void)
{
	struct fg_update update;

	lock();
	if (!fg_store_has(store, FG_STORE_KNOWN_REPORTS))
		return FG_EXIT_OK;
	/* Merging in a store that was copied over this one discards the list. */
	begin_update(&update);
	fg_update_commit(&update);
	fg_known_reports_print(store);
	return FG_EXIT_OK;
}

static int add_screened(void)
{
	fg_store_make(store);
	lock();
	fg_screened_runs_add(store, args.operands);
	return FG_EXIT_OK;
}

static int add_logs(void)
{
	fg_store_make(store);
	lock();
	fg_log_records_add(store, fg_input_paths(&args));
	return FG_EXIT_OK;
}

static int save_holds(void)
{
	if (args.count != 2 || strchr(args.operands[0], '/'))
		fg_usage_error("save-holds needs a pipeline's name, and a file of records");
	lock();
	fg_held_records_save(store, args.operands[0], args.operands + 1);
	return FG_EXIT_OK;
}

/* Whether the one operand is `first`. It must be that or `second`. */
static bool operand_is(const char *first, const char *second)
{
	const char *word = args.count == 1 ? args.operands[0] : "";

	if (!fg_equal(word, first) && !fg_equal(word, second))
		fg_usage_error("expected '%s' or '%s' after the verb", first, second);
	return fg_equal(word, first);
}

static int mark(void)
{
	bool complete = operand_is("complete", "incomplete");

	lock();
	if (complete)
		fg_store_remove_in(store, FG_STORE_INCOMPLETE);
	else
		fg_store_write(store, FG_STORE_INCOMPLETE, "", 0);
	return FG_EXIT_OK;
}

static int begin(void)
{
	bool sweep = operand_is("sweep", "triage");

	lock();
	(sweep ? fg_sweep_begin : fg_sweep_begin_triage)(store);
	return FG_EXIT_OK;
}

static int copy_state(void)
{
	lock();
	fg_sweep_copy_state(store, quarantine, tickets, as_of);
	return FG_EXIT_OK;
}

static int save_sweep(void)
{
	lock();
	fg_time time = fg_sweep_commit(store, args.operands);

	printf("%s\t%s\n", fg_sweep_name(time).text, fg_time_text(time).text);
	return FG_EXIT_OK;
}

static int save_baseline(void)
{
	struct fg_inventory found;

	lock();
	fg_inventory_read(&found, store);
	fg_baseline_commit(store, &found.catalog);
	fg_inventory_release(&found);
	return FG_EXIT_OK;
}

#define COMMAND "-- COMMAND..."
#define HELP_WIDTH 23

static const struct verb {
	const char *name;
	int (*run)(void);
	const char *operands, *help;
} verbs[] = {
	{ "add", add, "[FILE...]", "keep the observations that are new" },
	{ "merge", merge, "DIR...", "take in other stores: results, jobs and ledger" },
	{ "forget", forget, "--run ID", "remove one run, for good" },
	{ "check", check, "", "say what is damaged or missing, and the remedy" },
	{ "repair", repair, "", "go on without what is damaged or missing" },
	{ "files", list_observations, "", "list the files of observations" },
	{ "manifests", list_manifests, "", "list the files of manifests" },
	{ "read", run_reader, COMMAND, "run a command while no writer removes a file" },
	{ "lock", run_writer, COMMAND, "run a command while holding the store's lock" },
	{ "tidy", tidy, "", "remove old sweeps and what a killed program left" },
	{ "compact", compact, "", "join the files into one, which takes less room" },
	{ "prune", prune, "", "remove old runs, and list them" },
	{ "upkeep", upkeep, "", "prune and compact where that pays, then tidy" },
	{ "identify", identify, "PATH...", "say which are observations and which are reports" },
	{ "inputs", list_inputs, "", "list both tables' files, as arguments of fg-stats" },
	{ "known", print_known, "", "print the list of the reports that are stored" },
	{ "add-screened", add_screened, "[FILE...]",
	  "keep the records of fg-screen that the gate needs" },
	{ "add-logs", add_logs, "[FILE...]", "keep the newest log records of fg-cause" },
	{ "save-holds", save_holds, "NAME FILE", "keep the records that a model is holding back" },
	{ "mark", mark, "STATE", "say that the history is complete, or incomplete" },
	{ "begin", begin, "NAME", "make the folder for a sweep, or a triage" },
	{ "copy-state", copy_state, "", "copy into the sweep what its stages will read" },
	{ "save-baseline", save_baseline, "", "put the baseline that fg-stats wrote in place" },
	{ "save-sweep", save_sweep, "[NAME...]",
	  "write its replay script, and make it the latest" },
};

static const char *describe_verbs(void)
{
	static struct fg_buf text;

	fg_buf_adds(&text, "Keep test results in a folder of compressed TSV, each of them once.\n");
	for (const struct verb *verb = verbs; verb < verbs + FG_LENGTH(verbs); verb++)
		fg_buf_addf(&text, "%s\n  %s %-*s%s",
			    verb->run == list_inputs ? "\n\nFor the pipelines:" : "", verb->name,
			    HELP_WIDTH - (int)strlen(verb->name), verb->operands, verb->help);
	return text.data;
}

static const struct verb *find_verb(const char *name)
{
	if (!name)
		fg_usage_error("no verb: give one such as add or files");
	for (size_t i = 0; i < FG_LENGTH(verbs); i++)
		if (fg_equal(verbs[i].name, name))
			return &verbs[i];
	fg_usage_error("unknown verb '%s'", name);
}

/* Refuses to prune within the window, which would delete results that sweeps still judge. */
static void check_window(void)
{
	long days;

	if (!fg_parse_count(window, &days))
		fg_usage_error("bad value '%s' for --window: expected a number of days", window);
	if (prune_options.keep_days && !days)
		fg_die("keep-days = %ld would delete history that is still judged, since days = 0 judges all of it; set days to %ld or less, or keep-days to 0",
		       prune_options.keep_days, prune_options.keep_days);
	if (prune_options.keep_days && prune_options.keep_days < days)
		fg_die("keep-days = %ld would delete history that is still judged, since days = %ld; raise keep-days, or lower days",
		       prune_options.keep_days, days);
}

static void check_usage(const struct verb *verb)
{
	bool takes_command = fg_equal(verb->operands, COMMAND);

	if (!*store)
		fg_usage_error("--store needs the name of a folder");
	if (args.count && (!*verb->operands || *verb->operands == '-'))
		fg_usage_error("%s does not take '%s'", verb->name, args.operands[0]);
	if (args.command && !takes_command)
		fg_usage_error(
			"only read and lock take words after --; write a file such as -x as ./-x");
	if (!args.command && takes_command)
		fg_usage_error("%s needs a command after --", verb->name);
	if ((run || workflow) && verb->run != forget)
		fg_usage_error("only forget takes --run and --workflow");
	if ((manifests.count || known_reports || former_runs) && verb->run != add)
		fg_usage_error("only add takes --manifest, --known and --former-runs");
	if ((quarantine || tickets) && verb->run != copy_state)
		fg_usage_error("only copy-state takes --quarantine and --tickets");
	if ((prune_options.before != FG_NO_TIME || prune_options.dry_run) && verb->run != prune)
		fg_usage_error("only prune takes --before and --dry-run");
	if (as_of != FG_NO_TIME && verb->run != upkeep && verb->run != copy_state)
		fg_usage_error("only upkeep and copy-state take --as-of");
	if (window)
		check_window();
}

int main(int argc, char **argv)
{
	const struct fg_command command = {
		.name = "fg-store",
		.operands = "VERB [ARGUMENT...]",
		.summary = describe_verbs(),
		.example = "fg-store add history.tsv && fg-stats $(fg-store files)",
		.options = options,
		.runs_command = true,
	};

	args = fg_parse_command(&command, argc, argv);
	const struct verb *verb = find_verb(args.operands[0]);

	args.operands++, args.count--;
	check_usage(verb);
	int status = verb->run();

	fg_strings_release(&manifests);
	return fg_finish(status);
}
