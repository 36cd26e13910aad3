/* What the parts of a fetch share. */
#ifndef FG_FETCH_FETCHER_H
#define FG_FETCH_FETCHER_H

#include "base/map.h"
#include "fetch/fetch.h"
#include "io/jsonl.h"
#include "remote/branch_list.h"
#include "services/github/ci.h"

enum { FG_RECENT_DAYS = 14, FG_LONGEST_RETENTION_DAYS = 400 };
enum { FG_OUTAGE = 3 }; /* failed downloads in a row */

/* What the runs so far say about where reports are: in a workflow, a cell or a kind of artifact. */
struct fg_lesson {
	bool has_reports;
	long misses, green_misses;
	fg_time missed; /* the newest run in which it had none */
};

enum fg_lesson_subject { FG_OF_WORKFLOW, FG_OF_CELL, FG_OF_FAMILY };

struct fg_fetcher {
	const struct fg_fetch_settings *settings;
	struct fg_github *github;
	struct fg_github_reply reply;
	char *store; /* absolute */
	char *default_branch, *web_url;
	struct fg_branch_list quarantine;

	FG_ARRAY(struct fg_ci_run) runs; /* newest first */
	struct fg_map stored;		 /* see fg_fetch_is_stored() */
	struct fg_map subjects;
	FG_ARRAY(struct fg_lesson) lessons;
	fg_strings forgiving; /* workflows in which a green job may hold a failure */
	struct fg_map said, put_off_files;
	struct fg_map skipped_files; /* optional ones that could not be had */
	bool optional;		     /* nothing that is now being asked for is needed */

	/* The repository's artifacts, as an array for each run. */
	fg_record_list shelf;
	struct fg_map shelf_runs;
	bool shelf_tried, shelf_whole;

	bool learnt;   /* something that changes what is needed from runs already passed */
	bool news;     /* runs have been read whose green reports are not yet chosen */
	char *trouble; /* why the fetch has stopped early, or NULL */
	long put_off, failures_in_a_row, reports, logs;
	bool terminal;
};

/* A function here that returns false could not finish: the fetch has stopped, or put it off. */

/* fetch.c */
void fg_fetch_save_state(struct fg_fetcher *fetcher);
void fg_fetch_progress(const struct fg_fetcher *fetcher, const char *doing);
/* Says it once a fetch for each `topic`, or always if that is NULL. */
void fg_fetch_say_once(struct fg_fetcher *fetcher, const char *topic, const char *format, ...)
	FG_PRINTF(3, 4);
/* After a failed request: stops the fetch if the failure may pass, else dies. Returns false. */
bool fg_fetch_failed(struct fg_fetcher *fetcher, const char *doing);

/* Whether a request may go on something optional. */
bool fg_fetch_can_spare(const struct fg_fetcher *fetcher);

/* fetch_runs.c */
bool fg_fetch_list_runs(struct fg_fetcher *fetcher);

/* fetch_lists.c */
void fg_fetch_load_run(struct fg_fetcher *fetcher, struct fg_ci_run *run);
void fg_fetch_save_run(const struct fg_fetcher *fetcher, const struct fg_ci_run *run);
bool fg_fetch_list_jobs(struct fg_fetcher *fetcher, struct fg_ci_run *run);
bool fg_fetch_list_artifacts(struct fg_fetcher *fetcher, struct fg_ci_run *run);

/* fetch_lessons.c. A lesson is valid until the next is asked for. */
struct fg_lesson *fg_fetch_lesson(struct fg_fetcher *fetcher, const struct fg_ci_run *run,
				  enum fg_lesson_subject subject, const char *name);
void fg_lesson_miss(struct fg_lesson *lesson, const struct fg_ci_run *run, bool green);
bool fg_lesson_is_worth_a_look(const struct fg_lesson *lesson, const struct fg_ci_run *run);
void fg_fetch_learn(struct fg_fetcher *fetcher, const struct fg_ci_run *run,
		    const struct fg_ci_artifact *artifact);
bool fg_fetch_wants_job(const struct fg_fetcher *fetcher, const struct fg_ci_job *job);
bool fg_fetch_is_cell(struct fg_fetcher *fetcher, const struct fg_ci_run *run,
		      const struct fg_ci_job *job);

/* fetch_files.c. Paths are the caller's to free. */
char *fg_fetch_report_path(const struct fg_fetcher *fetcher, const struct fg_ci_run *run,
			   const struct fg_ci_artifact *artifact);
char *fg_fetch_log_path(const struct fg_fetcher *fetcher, const struct fg_ci_run *run,
			const struct fg_ci_job *job);
bool fg_fetch_reports(struct fg_fetcher *fetcher, struct fg_ci_run *run,
		      const struct fg_ci_job *job);
bool fg_fetch_log(struct fg_fetcher *fetcher, struct fg_ci_run *run, struct fg_ci_job *job);
void fg_fetch_screen(struct fg_fetcher *fetcher, struct fg_ci_run *run,
		     struct fg_ci_artifact *artifact);

/* fetch_needs.c: what a fair history cannot do without. */
void fg_fetch_needs(struct fg_fetcher *fetcher);
bool fg_fetch_settle(struct fg_fetcher *fetcher, struct fg_ci_run *run);
bool fg_fetch_is_recent(const struct fg_fetcher *fetcher, const struct fg_ci_run *run);

/* fetch_greens.c: samples of each cell, and what the rest of the budget is best spent on. */
void fg_fetch_samples(struct fg_fetcher *fetcher);
void fg_fetch_extras(struct fg_fetcher *fetcher);
void fg_fetch_for_releases(struct fg_fetcher *fetcher);

/* fetch_screens.c */
void fg_fetch_screens(struct fg_fetcher *fetcher);

/* fetch_logs.c: with --logs, in the place of all of those and of the usual manifest. */
void fg_fetch_logs(struct fg_fetcher *fetcher);
void fg_fetch_print_logs(const struct fg_fetcher *fetcher);

/* fetch_prune.c */
void fg_fetch_prune(const struct fg_fetcher *fetcher);
/* Removes what is over `days` old from a folder of the store. `spared` has names, up to any dot. */
void fg_fetch_remove_old(const struct fg_fetcher *fetcher, const char *name, long days,
			 const struct fg_map *spared);

/* fetch_manifest.c */
void fg_fetch_read_stored(struct fg_fetcher *fetcher);
/* Whether the store's manifests have the job with the file at `path`, or with "" at all. */
bool fg_fetch_is_stored(const struct fg_fetcher *fetcher, const struct fg_ci_run *run,
			const struct fg_ci_job *job, const char *path);
void fg_fetch_print_header(void);
void fg_fetch_print_row(const struct fg_fetcher *fetcher, const struct fg_ci_run *run,
			const struct fg_ci_job *job, const char *path, const char *log);
void fg_fetch_print_manifest(struct fg_fetcher *fetcher);

#endif
