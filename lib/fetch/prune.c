/* Removes the downloads and lists that have served their purpose. */
#include "fetch/fetcher.h"
#include "io/files.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Logs stay: unlike a report's, their contents are in no table. */
static void prune_reports(const struct fg_fetcher *fetcher, const struct fg_ci_run *run)
{
	char *folder = fg_format("%s/raw/%s", fetcher->store, run->id.text);

	for (size_t i = 0; i < run->artifacts.count; i++) {
		const struct fg_ci_artifact *artifact = &run->artifacts.items[i];
		char *path = fg_fetch_report_path(fetcher, run, artifact);

		if (artifact->job && fg_fetch_is_stored(fetcher, run, artifact->job, path) &&
		    fg_exists(path))
			fg_store_remove(path);
		free(path);
	}
	rmdir(folder); /* if that has emptied it */
	free(folder);
}

void fg_fetch_remove_old(const struct fg_fetcher *fetcher, const char *name, long days,
			 const struct fg_map *spared)
{
	char *folder = fg_format("%s/%s", fetcher->store, name);
	fg_strings names = { 0 };
	struct stat status;

	if (fg_is_folder(folder))
		fg_list_folder(folder, &names);
	for (size_t i = 0; i < names.count; i++) {
		char *path = fg_format("%s/%s", folder, names.items[i]);

		if (fg_map_find(spared, names.items[i], strcspn(names.items[i], ".")) == FG_NONE &&
		    !stat(path, &status) && (time(NULL) - status.st_mtime) / FG_DAY > days)
			fg_store_remove(path);
		free(path);
	}
	fg_strings_release(&names);
	fg_atomic_file_remove_stale(folder);
	free(folder);
}

void fg_fetch_prune(const struct fg_fetcher *fetcher)
{
	long days = fetcher->settings->days ? fetcher->settings->days : FG_LONGEST_RETENTION_DAYS;
	struct fg_map listed = { 0 };

	for (size_t i = 0; i < fetcher->runs.count; i++) {
		const struct fg_ci_run *run = &fetcher->runs.items[i];

		fg_map_adds(&listed, run->id.text);
		if (!fg_fetch_is_recent(fetcher, run))
			prune_reports(fetcher, run);
	}
	/* A filter also leaves runs unlisted, but a file older than the window is of one outside
	 * it. */
	days = FG_MAX(days, FG_RECENT_DAYS);
	fg_fetch_remove_old(fetcher, "raw", days, &listed);
	fg_fetch_remove_old(fetcher, "github/runs", days, &listed);
	fg_map_release(&listed);
}
