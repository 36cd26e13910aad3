/*
 * What each kind of transport provides to transport.c, and the help that it gets. Every
 * operation may be repeated. One that fails returns false, with the reason in `problem`.
 */
#ifndef FG_SYNC_TRANSPORT_KIND_H
#define FG_SYNC_TRANSPORT_KIND_H

#include "process/process.h"
#include "sync/transport/names.h"

struct fg_transport {
	char *shown; /* the address without its credentials, for messages */

	/* The rest is for the kinds of transport. */
	const struct fg_transport_kind *kind;
	const char *target; /* the address without "git:" or "rclone:" */
	char *scratch;	    /* a private folder, which holds the next two */
	char *in, *out;	    /* what has been fetched and what is to be put, by its path */
	long timeout;
	double deadline;	/* of the current operation, by fg_process_clock() */
	struct fg_buf problem;	/* why it failed */
	fg_strings secrets;	/* the parts of the address that are kept out of `problem` */
	fg_strings environment; /* for the commands that it runs */
	fg_strings staged;	/* the paths in `out` */
	bool ready;		/* the kind has made its preparations */
};

struct fg_transport_kind {
	const char *prefix; /* of its addresses */

	/* Adds an area's paths, or all for NULL. It may add others too, which are ignored. */
	bool (*list)(struct fg_transport *remote, const char *area, fg_strings *paths);

	/* Copies the files that exist into `in`: all of `area` or, if that is NULL, `paths`. */
	bool (*get)(struct fg_transport *remote, const char *area, const fg_strings *paths);

	/* Sends the files in `out`, which `staged` lists. */
	bool (*put)(struct fg_transport *remote);
	bool (*remove)(struct fg_transport *remote, const fg_strings *paths);
};

extern const struct fg_transport_kind fg_folder_transport, fg_git_transport, fg_rclone_transport;

/* A program that a transport runs. Zero it, and add its words. */
struct fg_transport_command {
	fg_strings words;
	const char *input, *output; /* files for its standard input and output, or NULL */
	struct fg_buf out;	    /* its output, if that went to no file */
	int status;		    /* its exit status, or -1 if it had none */
};

void fg_transport_command_add(struct fg_transport_command *command, const char *const *words);

/* Runs it until the deadline at most, in the transport's environment, and releases its words. */
bool fg_transport_run(struct fg_transport *remote, struct fg_transport_command *command);

/* Where a fetched file is, which the caller frees. */
char *fg_transport_local_path(const struct fg_transport *remote, const char *path);

/* Writes a file below a folder, in place and without waiting for the disk. */
void fg_transport_write(const char *folder, const char *name, const void *bytes, size_t length);

#endif
