/*
 * An open service, as the tables of functions that it fills in. Each folder of lib/services has one
 * function that opens it from these settings, and lib/services/choice picks which to call.
 */
#ifndef FG_REMOTE_SERVICE_H
#define FG_REMOTE_SERVICE_H

#include "remote/ci_source.h"
#include "remote/writers.h"

/* They must outlive the service. */
struct fg_service_settings {
	const char *api;		  /* NULL or "" for the service's usual address */
	const char *repo;		  /* as the user typed it */
	const char *api_flag, *repo_flag; /* for messages: "--api" or "--tracker-api", and so on */
	const char *code_repo; /* for a service that has only runs: --tracker-repo, or NULL */
	long max_wait;	       /* seconds to wait for a rate limit before stopping instead */
	long max_requests;     /* 0 for no budget */
	double reserve;	       /* the share of the hour's quota to leave for other work */
	const char *cache;     /* a folder for replies that may be needed again, or NULL */
	const char *listings;  /* one for lists of runs, which go to a remote; or NULL */

	fg_strings authors; /* further accounts whose tickets are ours */

	/* The settings job-cell and job-artifact. */
	fg_strings cell_rules, artifact_rules;
};

/* A table whose `self` is NULL is one that the service does not have. */
struct fg_service {
	const char *name; /* as --service spells it */
	void *self;
	void (*close)(void *self);
	const char *no_token; /* if there is no token, the variables that may hold one; else NULL */

	struct fg_ci_source source;
	struct fg_tracker tracker;
	struct fg_code_host host;
};

struct fg_service_writers {
	struct fg_ci_writer ci;
	struct fg_tracker_writer tracker;
	struct fg_code_host_writer host;
};

#endif
