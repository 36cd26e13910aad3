/*
 * Reads the quarantine list and says what it excuses; see flakeguard-quarantine(5). Every id is
 * cleared of secrets as it is read, looked up or written, so its raw and cleared forms match.
 */
#ifndef FG_QUARANTINE_LIST_H
#define FG_QUARANTINE_LIST_H

#include "base/map.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "signature/signature.h"

#define FG_QUARANTINE_PATH ".flakeguard/quarantine"

/* The reason of a decision that only makes the signatures of a line exact. */
#define FG_REASON_NARROW "exact-signatures"

struct fg_quarantine_line {
	char *test;
	char *written_as;      /* the id in the file if that holds a secret, else NULL */
	fg_strings cells;      /* globs; none means every cell */
	fg_strings signatures; /* none means every failure */
	fg_time since;	       /* FG_NO_TIME if not given */
	double rate;	       /* per execution; 0 if not given */
	char *issue, *comment; /* NULL if not given */

	char *path; /* where it was read */
	long number;
	uint32_t next; /* the same test's next line, or FG_NONE */
};

struct fg_quarantine_span {
	uint32_t first, last; /* among the lines */
};

/* Zero it to start. */
struct fg_quarantine {
	struct fg_map tests;			   /* the listed ids */
	FG_ARRAY(struct fg_quarantine_span) spans; /* by test number */
	FG_ARRAY(struct fg_quarantine_line) lines;
};

/* Adds a folder of files, or one file. A missing path is empty; a bad line ends the program. */
void fg_quarantine_read(struct fg_quarantine *list, const char *path);
void fg_quarantine_release(struct fg_quarantine *list);

/* Adds one file that is already in memory. */
void fg_quarantine_parse(struct fg_quarantine *list, const char *path, const char *text);

/* Whether a file or folder of this name, inside the list's folder, is no part of the list. */
bool fg_quarantine_ignores_file(const char *name);

/* A test's lines in turn, then NULL. Only people write more than one for a test. */
const struct fg_quarantine_line *fg_quarantine_first(const struct fg_quarantine *list,
						     const char *test);
const struct fg_quarantine_line *fg_quarantine_next(const struct fg_quarantine *list,
						    const struct fg_quarantine_line *line);

enum fg_quarantine_seen {
	FG_SEEN_NONE,	/* no failure that the line was meant for */
	FG_SEEN_OTHERS, /* some, but not this one */
	FG_SEEN_THIS,
};

/* One failure, and what the history knows of it. */
struct fg_quarantine_failure {
	const struct fg_reported_failure *signatures;

	/*
	 * Whether this is among the test's past failures that have the `listed` signature, of
	 * whatever kind, or among all of them if that is NULL. Leave it NULL without a history.
	 */
	enum fg_quarantine_seen (*seen)(const struct fg_quarantine_failure *failure,
					const char *test, const char *listed);
	const void *history;
};

/* A NULL `cell` or `failure` stands for any. */
bool fg_quarantine_covers(const struct fg_quarantine_line *line, const char *cell,
			  const struct fg_quarantine_failure *failure);

/* The first of the test's lines that covers the failure, or NULL. */
const struct fg_quarantine_line *fg_quarantine_match(const struct fg_quarantine *list,
						     const char *test, const char *cell,
						     const struct fg_quarantine_failure *failure);

/* Adds the line as it is stored, without its end. */
void fg_quarantine_format(struct fg_buf *out, const struct fg_quarantine_line *line);
void fg_quarantine_line_release(struct fg_quarantine_line *line);

/* The name of the test's own file, the same in every release and safe on every file system. */
char *fg_quarantine_file_name(const char *id);

#endif
