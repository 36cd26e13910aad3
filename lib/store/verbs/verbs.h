/*
 * The verbs of fg-store(1), each a function that returns the exit status. bin/fg-store.c reads the
 * command line, and has checked it before it calls one. Errors end the program.
 */
#ifndef FG_STORE_VERBS_VERBS_H
#define FG_STORE_VERBS_VERBS_H

#include "config/options.h"
#include "store/maintenance/prune.h"

/* Each is named after its flag. Text that was not given is NULL. */
struct fg_store_arguments {
	const char *store, *remote, *run, *workflow;
	const char *known_reports, *former_runs, *quarantine, *tickets;
	long lock_wait, keep_sweeps, remote_timeout, lease_time;
	bool only_baseline;
	fg_strings manifests;
	struct fg_prune_options prune_options;
	fg_time as_of;
	struct fg_args args; /* without the verb */
};

typedef int fg_store_verb(const struct fg_store_arguments *given);

/* In change.c, read.c, pipeline.c and remote.c. */
fg_store_verb fg_verb_add, fg_verb_merge, fg_verb_forget, fg_verb_check, fg_verb_repair,
	fg_verb_tidy, fg_verb_compact, fg_verb_prune, fg_verb_upkeep;
fg_store_verb fg_verb_list_observations, fg_verb_list_manifests, fg_verb_list_inputs,
	fg_verb_run_reader, fg_verb_run_writer, fg_verb_identify;
fg_store_verb fg_verb_print_known, fg_verb_add_screened, fg_verb_add_logs, fg_verb_save_holds,
	fg_verb_mark, fg_verb_begin, fg_verb_copy_state, fg_verb_save_sweep, fg_verb_save_baseline;
fg_store_verb fg_verb_push, fg_verb_pull, fg_verb_lease;

/* For the verbs: both take the writers' lock, and the second then begins an update. */
void fg_verbs_lock(const struct fg_store_arguments *given);
void fg_verbs_begin_update(const struct fg_store_arguments *given, struct fg_update *update);

#endif
