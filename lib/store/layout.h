/*
 * The layout of a store: the name of every file and folder in it, relative to its root. C code
 * spells these names nowhere else. The pipelines take the few that they need from
 * pipelines/lib/store.sh. flakeguard-store(5) describes each file for users.
 *
 * They are string literals, so that they can be part of a format:
 * fg_format("%s/" FG_STORE_RAW "/%s", store, run). For a whole name, use fg_store_path().
 */
#ifndef FG_STORE_LAYOUT_H
#define FG_STORE_LAYOUT_H

/* The root, unless the setting `store` names another. */
#define FG_STORE_DEFAULT ".flakeguard/store"
#define FG_STORE_DEFAULT_LEDGER FG_STORE_DEFAULT "/" FG_STORE_LEDGER

#define FG_STORE_FORMAT_FILE "FORMAT"
#define FG_STORE_GITIGNORE ".gitignore"
#define FG_STORE_LOCK "lock"

/* Folders of immutable files, each named by its SHA-256. Two stores' folders can be united. */
#define FG_STORE_OBSERVATIONS "observations"
#define FG_STORE_MANIFESTS FG_STORE_OBSERVATIONS "/manifests"
#define FG_STORE_CATALOGS "catalog"
#define FG_STORE_TOMBSTONES "forgotten"
#define FG_STORE_LEDGER_SNAPSHOTS "snapshots/ledger"
#define FG_STORE_SCREENED_SNAPSHOTS "snapshots/screened"
#define FG_STORE_LOGS_SNAPSHOTS "snapshots/logs"
#define FG_STORE_FINDINGS_SNAPSHOTS "snapshots/findings"

/*
 * Files of JSON lines that change; see store/jsonl. Each has an immutable copy among the snapshots
 * above.
 */
#define FG_STORE_LEDGER "ledger.jsonl"
#define FG_STORE_SCREENED_FOLDER "screened"
#define FG_STORE_SCREENED FG_STORE_SCREENED_FOLDER "/all.jsonl"
#define FG_STORE_LOGS "logs.jsonl"
#define FG_STORE_FINDINGS "findings.jsonl"

/* Other state, which has no snapshot. */
#define FG_STORE_CUTOFF "pruned"	 /* the time up to which the store was pruned */
#define FG_STORE_INCOMPLETE "incomplete" /* exists while the fetched history has gaps */
#define FG_STORE_NEW_SCREENED FG_STORE_SCREENED_FOLDER "/new" /* not yet read by a sweep */
#define FG_STORE_MODEL "model"
#define FG_STORE_HOLDS FG_STORE_MODEL "/holds-%s.jsonl" /* %s is a pipeline's name */
#define FG_STORE_MODEL_CACHE FG_STORE_MODEL "/cache"
#define FG_STORE_DAMAGED "damaged"
#define FG_STORE_SYNCED "synced" /* how much of a remote it has; see sync/baselines.h */

/* What fg-fetch has copied from a service. It can be fetched again. */
#define FG_STORE_TICKETS "tickets.jsonl"
#define FG_STORE_QUARANTINE "quarantine"
#define FG_STORE_RAW "raw"	  /* a folder for each run, with its artifacts and logs */
#define FG_STORE_FETCHED "github" /* all that is in it goes to a remote, except the cache */
#define FG_STORE_FETCH_STATE "github/state.json"
#define FG_STORE_LISTING "github/listing.zst"
#define FG_STORE_SOURCE_LISTINGS "github/listings" /* those that a CI source keeps for itself */
#define FG_STORE_REPOSITORY "github/repository"
#define FG_STORE_FETCHED_RUNS "github/runs"
#define FG_STORE_HTTP_CACHE "github/cache"

/* What a sweep leaves so that one more run can be judged without the history, and a file in it. */
#define FG_STORE_BASELINE "baseline"
#define FG_BASELINE_JUDGE "judge"

/* Indexes and caches, which are rebuilt if they are missing. */
#define FG_STORE_INDEX "index" /* a folder for each table, with its segments' job indexes */
#define FG_STORE_STATS_CACHE FG_STORE_INDEX "/stats"
#define FG_STORE_REMOTES FG_STORE_INDEX "/remotes"
#define FG_STORE_KNOWN_REPORTS FG_STORE_INDEX "/reports"
#define FG_STORE_CUTOFF_SEEN FG_STORE_INDEX "/pruned" /* the cutoff that those reports assume */
#define FG_STORE_PRUNING FG_STORE_INDEX "/pruning"    /* exists until a pruning has finished */

/* What is needed to judge one more run; see tables/baseline.h. Then the names of its files. */
#define FG_STORE_BASELINE "baseline"
#define FG_STORE_NEW_BASELINE ".baseline-new" /* while a sweep writes it */
#define FG_STORE_OLD_BASELINE ".baseline-old" /* while it is being removed */
#define FG_BASELINE_CONTENTS "contents"
#define FG_BASELINE_SCREEN "screen"
#define FG_BASELINE_JUDGE "judge"

/* What the pipelines leave: a folder for each run of fg-sweep, and one for the last fg-triage. */
#define FG_STORE_SWEEPS "sweeps"
#define FG_STORE_LATEST_SWEEP FG_STORE_SWEEPS "/latest"		 /* a symbolic link */
#define FG_STORE_UNFINISHED_SWEEP FG_STORE_SWEEPS "/.unfinished" /* the one that is running */
#define FG_STORE_REPLACED_SWEEP FG_STORE_SWEEPS "/.replaced"	 /* one that is being replaced */
#define FG_STORE_SUPERSEDED FG_STORE_SWEEPS "/.joined" /* old segments that replays still read */
#define FG_STORE_TRIAGE "triage"
#define FG_SWEEP_UNDATED "undated" /* the name of a saved sweep that has no time */

/* Within a saved sweep. Each stage's output is there too, as STAGE.jsonl or STAGE.jsonl.gz. */
#define FG_SWEEP_CONFIG "config"
#define FG_SWEEP_REPLAY "replay"
#define FG_SWEEP_LEDGER "ledger.jsonl"
#define FG_SWEEP_TICKETS "tickets.jsonl"
#define FG_SWEEP_QUARANTINE "quarantine"
#define FG_SWEEP_SCREENED "screened.jsonl"
#define FG_SWEEP_FINDINGS "findings.jsonl"
#define FG_SWEEP_STATS "stats.jsonl"
#define FG_SWEEP_SCRATCH "new"			       /* removed before the sweep is saved */
#define FG_SWEEP_COMMANDS FG_SWEEP_SCRATCH "/commands" /* the stages that have run */

#endif
