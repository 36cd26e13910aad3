/* Removes the files that fg-fetch no longer needs; see "What is removed" in fg-fetch(1). */
#include "fetch/steps/steps.h"

#include "fetch/context/run_files.h"
#include "io/files.h"
#include "store/store.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { CACHE_DAYS = 7 };

/* Logs stay: unlike a report's, their contents are in no table. */
static void prune_reports(const struct fg_fetch_session *session, const struct fg_ci_run *run)
{
	char *folder = fg_format("%s/" FG_STORE_RAW "/%s", session->store, run->id.text);

	for (size_t i = 0; i < run->artifacts.count; i++) {
		const struct fg_ci_artifact *artifact = &run->artifacts.items[i];
		char *path = fg_fetch_artifact_path(session->store, run, artifact);

		if (artifact->job && fg_fetch_is_stored(session, run, artifact->job, path) &&
		    fg_exists(path))
			fg_store_remove(path);
		free(path);
	}
	rmdir(folder); /* if that has emptied it */
	free(folder);
}

/* Removes what is over `days` old from a folder, unless its name is in `spared`. */
static void remove_old(const char *store, const char *name, long days, const struct fg_map *spared)
{
	char *folder = fg_store_path(store, name);
	fg_strings names = { 0 };
	struct stat status;

	fg_store_list(store, name, &names);
	for (size_t i = 0; i < names.count; i++) {
		char *path = fg_format("%s/%s", folder, names.items[i]);

		if (fg_map_finds(spared, names.items[i]) == FG_NONE && !stat(path, &status) &&
		    (time(NULL) - status.st_mtime) / FG_DAY > days)
			fg_store_remove(path);
		free(path);
	}
	fg_strings_release(&names);
	fg_atomic_file_remove_stale(folder);
	free(folder);
}

void fg_fetch_prune(const struct fg_fetch_session *session)
{
	long days = session->settings->days ? session->settings->days : FG_FETCH_ALL_DAYS;
	struct fg_map listed = { 0 };

	for (size_t i = 0; i < session->runs.count; i++) {
		const struct fg_ci_run *run = &session->runs.items[i];

		fg_map_adds(&listed, run->id.text);
		fg_map_addf(&listed, "%s.json", run->id.text);
		if (!fg_fetch_is_recent(session, run))
			prune_reports(session, run);
	}
	/* A run may be unlisted only because of a filter, so its files must also be old. */
	days = FG_MAX(days, FG_FETCH_RECENT_DAYS);
	remove_old(session->store, FG_STORE_RAW, days, &listed);
	remove_old(session->store, FG_STORE_FETCHED_RUNS, days, &listed);
	fg_map_release(&listed);
}

void fg_fetch_prune_cache(const char *store)
{
	remove_old(store, FG_STORE_HTTP_CACHE, CACHE_DAYS, &(struct fg_map){ 0 });
	remove_old(store, FG_STORE_SOURCE_LISTINGS, CACHE_DAYS, &(struct fg_map){ 0 });
}
