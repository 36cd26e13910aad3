/* The verbs of fg-store that reach a remote. */
#include "store/verbs/verbs.h"

#include "sync/baselines.h"
#include "sync/lease.h"

int fg_verb_push(const struct fg_store_arguments *given)
{
	struct fg_transport remote;

	fg_transport_open(&remote, given->remote, given->remote_timeout);
	fg_verbs_lock(given);
	fg_sync_push(&remote, given->store);
	fg_transport_close(&remote);
	return FG_EXIT_OK;
}

int fg_verb_pull(const struct fg_store_arguments *given)
{
	struct fg_transport remote;

	fg_transport_open(&remote, given->remote, given->remote_timeout);
	enum fg_sync_result result =
		given->only_baseline ? fg_sync_pull_baseline(&remote, given->store)
				     : fg_sync_pull(&remote, given->store, given->lock_wait);

	fg_transport_close(&remote);
	return result == FG_SYNC_PARTLY ? FG_EXIT_NO : FG_EXIT_OK;
}

int fg_verb_lease(const struct fg_store_arguments *given)
{
	const struct fg_lease_options options = { .address = given->remote,
						  .timeout = given->remote_timeout,
						  .time = given->lease_time,
						  .wait = given->lock_wait };

	return fg_lease_run(&options, given->args.command);
}
