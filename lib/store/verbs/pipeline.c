/* The verbs of fg-store by which the pipelines keep their state. */
#include "store/verbs/verbs.h"

#include "store/jsonl/holds.h"
#include "store/jsonl/logs.h"
#include "store/jsonl/screened.h"
#include "store/store.h"
#include "store/sweeps/save.h"
#include "store/tables/known_reports.h"

#include <stdio.h>

int fg_verb_print_known(const struct fg_store_arguments *given)
{
	struct fg_update update;

	fg_verbs_lock(given);
	if (!fg_store_has(given->store, FG_STORE_KNOWN_REPORTS))
		return FG_EXIT_OK;
	/* Merging in a store that was copied over this one discards the list. */
	fg_verbs_begin_update(given, &update);
	fg_update_commit(&update);
	fg_known_reports_print(given->store);
	return FG_EXIT_OK;
}

int fg_verb_add_screened(const struct fg_store_arguments *given)
{
	fg_store_make(given->store);
	fg_verbs_lock(given);
	fg_screened_runs_add(given->store, given->args.operands);
	return FG_EXIT_OK;
}

int fg_verb_add_logs(const struct fg_store_arguments *given)
{
	fg_store_make(given->store);
	fg_verbs_lock(given);
	fg_log_records_add(given->store, fg_input_paths(&given->args));
	return FG_EXIT_OK;
}

int fg_verb_save_holds(const struct fg_store_arguments *given)
{
	fg_verbs_lock(given);
	fg_held_records_save(given->store, given->args.operands[0], given->args.operands + 1);
	return FG_EXIT_OK;
}

int fg_verb_mark(const struct fg_store_arguments *given)
{
	bool complete = fg_equal(given->args.operands[0], "complete");

	fg_verbs_lock(given);
	if (complete)
		fg_store_remove_in(given->store, FG_STORE_INCOMPLETE);
	else
		fg_store_write(given->store, FG_STORE_INCOMPLETE, "", 0);
	return FG_EXIT_OK;
}

int fg_verb_begin(const struct fg_store_arguments *given)
{
	bool sweep = fg_equal(given->args.operands[0], "sweep");

	fg_verbs_lock(given);
	(sweep ? fg_sweep_begin : fg_sweep_begin_triage)(given->store);
	return FG_EXIT_OK;
}

int fg_verb_copy_state(const struct fg_store_arguments *given)
{
	fg_verbs_lock(given);
	fg_sweep_copy_state(given->store, given->quarantine, given->tickets, given->as_of);
	return FG_EXIT_OK;
}

int fg_verb_save_sweep(const struct fg_store_arguments *given)
{
	fg_verbs_lock(given);
	fg_time time = fg_sweep_commit(given->store, given->args.operands);

	printf("%s\t%s\n", fg_sweep_name(time).text, fg_time_text(time).text);
	return FG_EXIT_OK;
}

int fg_verb_save_baseline(const struct fg_store_arguments *given)
{
	struct fg_inventory found;

	fg_verbs_lock(given);
	fg_inventory_read(&found, given->store);
	fg_baseline_commit(given->store, &found.catalog);
	fg_inventory_release(&found);
	return FG_EXIT_OK;
}
