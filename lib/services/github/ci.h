/* A workflow run as fg-fetch knows it: its jobs, its artifacts, and what has been copied. */
#ifndef FG_SERVICES_GITHUB_CI_H
#define FG_SERVICES_GITHUB_CI_H

#include "services/github/cells.h"
#include "services/github/client.h"

enum fg_copy {
	FG_COPY_UNTRIED,
	FG_COPY_TAKEN,
	FG_COPY_NO_REPORT, /* an artifact that holds something else */
	FG_COPY_GONE,	   /* expired, deleted, too large or never served */
	FG_COPY_SPOILT,	   /* damaged, or a report of no tests */
};

struct fg_download {
	enum fg_copy state;
	long failures; /* fetches in which it could not be had */
};

/* One execution: the copies that a partial re-run lists are not jobs. */
struct fg_ci_job {
	struct fg_github_id id;
	char *title, *conclusion, *url;
	long attempt;
	long twin; /* how many earlier jobs of its attempt have the same title */
	fg_time started, completed;
	struct fg_download log;

	struct fg_job_name name;
	bool green, red;
};

enum fg_pairing { FG_PAIRED_SURELY, FG_PAIRED_BY_NAME, FG_PAIRED_BY_TIME };

struct fg_ci_artifact {
	struct fg_github_id id;
	char *name, *digest;
	long size;
	fg_time created;
	struct fg_download copy;
	fg_strings failed; /* some of the tests that fail in it */

	const struct fg_ci_job *job; /* NULL if that cannot be told */
	enum fg_pairing pairing;
	char *family;
};

struct fg_ci_run {
	struct fg_github_id id;
	char *workflow, *event, *branch, *commit;
	long attempt; /* 1 at first, and higher after each re-run */
	fg_time created;
	bool green, untrusted, mainline;
	bool newest;  /* of its workflow on the mainline */
	bool fresh;   /* its artifacts were listed in this fetch */
	bool settled; /* nothing that a fair history needs from it is missing */

	long jobs_attempt, artifacts_attempt; /* the attempt at which each list was read, or 0 */
	FG_ARRAY(struct fg_ci_job) jobs;
	FG_ARRAY(struct fg_ci_artifact) artifacts;
};

/* Both take GitHub's list, and keep what is known of the items that were there before. */
void fg_ci_take_jobs(struct fg_ci_run *run, cJSON *jobs);
void fg_ci_take_artifacts(struct fg_ci_run *run, const cJSON *artifacts);

/* The lists and the state of each download. A missing or damaged file loads as nothing. */
void fg_ci_load(struct fg_ci_run *run, const char *path);
void fg_ci_save(const struct fg_ci_run *run, const char *path);
void fg_ci_release(struct fg_ci_run *run);

/* Names the cells and finds each artifact's job. Call it after any of the above. */
void fg_ci_pair(struct fg_ci_run *run, const fg_strings *cell_rules,
		const fg_strings *artifact_rules);

/* Whether one of the job's artifacts is in that state. */
bool fg_ci_job_has(const struct fg_ci_run *run, const struct fg_ci_job *job, enum fg_copy state);

#endif
