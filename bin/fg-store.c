/* The command line of the store, whose verbs are in store/verbs; see fg-store(1). */
#include "base/number.h"
#include "store/verbs/verbs.h"

#include <string.h>

static struct fg_store_arguments given = {
	.store = FG_STORE_DEFAULT,
	.lock_wait = 600,
	.keep_sweeps = 10,
	.remote_timeout = 600,
	.lease_time = 300,
	.prune_options.before = FG_NO_TIME,
	.as_of = FG_NO_TIME,
};
static const char *window;

static const struct fg_option options[] = {
	FG_SETTING(TEXT, "store", &given.store, "DIR", "where the history is kept"),
	FG_SETTING(COUNT, "lock-wait", &given.lock_wait, "SECONDS",
		   "how long to wait for a busy store"),
	FG_SETTING(COUNT, "keep-sweeps", &given.keep_sweeps, "N", "how many saved sweeps to keep"),
	FG_SETTING(COUNT, "keep-days", &given.prune_options.keep_days, "N",
		   "prune runs N days older than the newest; 0 is never"),
	FG_SETTING(TEXT, "remote", &given.remote, "REMOTE", "a folder, git:URL or rclone:TARGET"),
	FG_SETTING(COUNT, "remote-timeout", &given.remote_timeout, "SECONDS",
		   "how long one transfer may take"),
	FG_SETTING(COUNT, "lease-time", &given.lease_time, "SECONDS",
		   "how soon a killed sweep's lease lapses"),
	FG_OPTION(FLAG, "baseline", &given.only_baseline, "", "pull only the baseline"),
	FG_OPTION(TEXT, "window", &window, "DAYS",
		  "refuse a keep-days below this; 0 is all history"),
	FG_OPTION(TIME, "before", &given.prune_options.before, "TIME",
		  "prune the runs from before then"),
	FG_OPTION(FLAG, "dry-run", &given.prune_options.dry_run, "",
		  "only say what prune would remove"),
	FG_OPTION(TIME, "as-of", &given.as_of, "TIME", "the time of the newest result that counts"),
	FG_OPTION(LIST, "manifest", &given.manifests, "FILE", "add this manifest too"),
	FG_OPTION(TEXT, "known", &given.known_reports, "FILE",
		  "after adding, keep this list of reports"),
	FG_OPTION(TEXT, "former-runs", &given.former_runs, "FILE",
		  "what is added replaces these runs"),
	FG_OPTION(TEXT, "quarantine", &given.quarantine, "PATH", "the list that copy-state copies"),
	FG_OPTION(TEXT, "tickets", &given.tickets, "FILE", "the tickets that copy-state copies"),
	FG_OPTION(TEXT, "run", &given.run, "ID", "the run to forget"),
	FG_OPTION(TEXT, "workflow", &given.workflow, "NAME",
		  "its workflow, if several have such a run"),
	{ 0 }
};

#define COMMAND "-- COMMAND..."
#define HELP_WIDTH 23

static const struct verb {
	const char *name;
	fg_store_verb *run;
	const char *operands, *help;
} verbs[] = {
	{ "add", fg_verb_add, "[FILE...]", "keep the observations that are new" },
	{ "merge", fg_verb_merge, "DIR...", "take in other stores: results, jobs and ledger" },
	{ "push", fg_verb_push, "[REMOTE]", "send what a remote lacks" },
	{ "pull", fg_verb_pull, "[REMOTE]", "take in what a remote has" },
	{ "forget", fg_verb_forget, "--run ID", "remove one run, for good" },
	{ "check", fg_verb_check, "", "say what is damaged or missing, and the remedy" },
	{ "repair", fg_verb_repair, "", "go on without what is damaged or missing" },
	{ "files", fg_verb_list_observations, "", "list the files of observations" },
	{ "manifests", fg_verb_list_manifests, "", "list the files of manifests" },
	{ "read", fg_verb_run_reader, COMMAND, "run a command while no writer removes a file" },
	{ "lock", fg_verb_run_writer, COMMAND, "run a command while holding the store's lock" },
	{ "tidy", fg_verb_tidy, "", "remove old sweeps and what a killed program left" },
	{ "compact", fg_verb_compact, "", "join the files into one, which takes less room" },
	{ "prune", fg_verb_prune, "", "remove old runs, and list them" },
	{ "upkeep", fg_verb_upkeep, "", "prune and compact where that pays, then tidy" },
	{ "identify", fg_verb_identify, "PATH...",
	  "say which are observations and which are reports" },
	{ "inputs", fg_verb_list_inputs, "", "list both tables' files, as arguments of fg-stats" },
	{ "lease", fg_verb_lease, COMMAND, "run a command while holding the remote's lease" },
	{ "known", fg_verb_print_known, "", "print the list of the reports that are stored" },
	{ "add-screened", fg_verb_add_screened, "[FILE...]",
	  "keep the records of fg-screen that the gate needs" },
	{ "add-logs", fg_verb_add_logs, "[FILE...]", "keep the newest log records of fg-cause" },
	{ "save-holds", fg_verb_save_holds, "NAME FILE",
	  "keep the records that a model is holding back" },
	{ "mark", fg_verb_mark, "STATE", "say that the history is complete, or incomplete" },
	{ "begin", fg_verb_begin, "NAME", "make the folder for a sweep, or a triage" },
	{ "copy-state", fg_verb_copy_state, "", "copy into the sweep what its stages will read" },
	{ "save-baseline", fg_verb_save_baseline, "",
	  "put the baseline that fg-stats wrote in place" },
	{ "save-sweep", fg_verb_save_sweep, "[NAME...]",
	  "write its replay script, and make it the latest" },
};

static const char *describe_verbs(void)
{
	static struct fg_buf text;

	fg_buf_adds(&text, "Keep test results in a folder of compressed TSV, each of them once.\n");
	for (const struct verb *verb = verbs; verb < verbs + FG_LENGTH(verbs); verb++)
		fg_buf_addf(&text, "%s\n  %s %-*s%s",
			    verb->run == fg_verb_list_inputs ? "\n\nFor the pipelines:" : "",
			    verb->name, HELP_WIDTH - (int)strlen(verb->name), verb->operands,
			    verb->help);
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
	if (given.prune_options.keep_days && !days)
		fg_die("keep-days = %ld would delete history that is still judged, since days = 0 judges all of it; set days to %ld or less, or keep-days to 0",
		       given.prune_options.keep_days, given.prune_options.keep_days);
	if (given.prune_options.keep_days && given.prune_options.keep_days < days)
		fg_die("keep-days = %ld would delete history that is still judged, since days = %ld; raise keep-days, or lower days",
		       given.prune_options.keep_days, days);
}

/* The one operand must be one of these two words. */
static void check_word(const char *first, const char *second)
{
	if (given.args.count != 1 || !FG_EQUALS_ANY(given.args.operands[0], first, second))
		fg_usage_error("expected '%s' or '%s' after the verb", first, second);
}

static void check_remote(const struct verb *verb)
{
	if (given.args.count > 1)
		fg_usage_error("%s takes one remote", verb->name);
	if (given.args.count)
		given.remote = given.args.operands[0];
	if (!given.remote)
		fg_usage_error("%s needs a remote: a folder, git:URL or rclone:TARGET", verb->name);
	if (!given.remote_timeout || !given.lease_time)
		fg_usage_error("--remote-timeout and --lease-time must be 1 or more");
}

static void check_operands(const struct verb *verb)
{
	const struct fg_args *args = &given.args;

	if (verb->run == fg_verb_merge && !args->count)
		fg_usage_error("merge needs the folder of another store");
	if (verb->run == fg_verb_forget && !given.run)
		fg_usage_error("forget needs --run ID");
	if (verb->run == fg_verb_prune && given.prune_options.before == FG_NO_TIME &&
	    !given.prune_options.keep_days)
		fg_usage_error("prune needs --before TIME or --keep-days N");
	if (verb->run == fg_verb_save_holds && (args->count != 2 || strchr(args->operands[0], '/')))
		fg_usage_error("save-holds needs a pipeline's name, and a file of records");
	if (verb->run == fg_verb_mark)
		check_word("complete", "incomplete");
	if (verb->run == fg_verb_begin)
		check_word("sweep", "triage");
	if (verb->run == fg_verb_push || verb->run == fg_verb_pull || verb->run == fg_verb_lease)
		check_remote(verb);
}

static void check_usage(const struct verb *verb)
{
	bool takes_command = fg_equal(verb->operands, COMMAND);

	if (!*given.store)
		fg_usage_error("--store needs the name of a folder");
	if (given.args.count && (!*verb->operands || *verb->operands == '-'))
		fg_usage_error("%s does not take '%s'", verb->name, given.args.operands[0]);
	if (given.args.command && !takes_command)
		fg_usage_error(
			"only read, lock and lease take words after --; write a file such as -x as ./-x");
	if (!given.args.command && takes_command)
		fg_usage_error("%s needs a command after --", verb->name);
	if ((given.run || given.workflow) && verb->run != fg_verb_forget)
		fg_usage_error("only forget takes --run and --workflow");
	if ((given.manifests.count || given.known_reports || given.former_runs) &&
	    verb->run != fg_verb_add)
		fg_usage_error("only add takes --manifest, --known and --former-runs");
	if ((given.quarantine || given.tickets) && verb->run != fg_verb_copy_state)
		fg_usage_error("only copy-state takes --quarantine and --tickets");
	if ((given.prune_options.before != FG_NO_TIME || given.prune_options.dry_run) &&
	    verb->run != fg_verb_prune)
		fg_usage_error("only prune takes --before and --dry-run");
	if (given.as_of != FG_NO_TIME && verb->run != fg_verb_upkeep &&
	    verb->run != fg_verb_copy_state)
		fg_usage_error("only upkeep and copy-state take --as-of");
	if (given.only_baseline && verb->run != fg_verb_pull)
		fg_usage_error("only pull takes --baseline");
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

	given.args = fg_parse_command(&command, argc, argv);
	const struct verb *verb = find_verb(given.args.operands[0]);

	given.args.operands++, given.args.count--;
	check_usage(verb);
	check_operands(verb);
	int status = verb->run(&given);

	fg_strings_release(&given.manifests);
	return fg_finish(status);
}
