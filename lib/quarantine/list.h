/*
 * The quarantine list: the tests whose known failures must not turn a run red. It is a file, or a
 * folder of files, in the user's repository, with one line for each test; see
 * flakeguard-quarantine(5). This module reads it, looks tests up and formats lines. match.h decides
 * what a line excuses, and edit.h changes the files.
 *
 * Secrets are redacted from every id as it is read, looked up or written, so callers may pass
 * either form.
 */
#ifndef FG_QUARANTINE_LIST_H
#define FG_QUARANTINE_LIST_H

#include "base/map.h"
#include "base/text.h"
#include "base/timestamp.h"

#define FG_QUARANTINE_PATH ".flakeguard/quarantine"

/* One line of the list. It owns its strings. */
struct fg_quarantine_line {
	char *test;
	char *written_as;      /* the id in the file if that holds a secret, else NULL */
	fg_strings cells;      /* globs; none means every cell */
	fg_strings signatures; /* none means every failure */
	fg_time since;	       /* FG_NO_TIME if not given */
	double rate;	       /* per execution; 0 if not given */
	char *issue, *comment; /* NULL if not given */

	char *path; /* the file that it was read from, and its line there */
	long number;
	uint32_t next; /* the same test's next line, or FG_NONE */
};

/* A test's lines, which are linked by `next`. */
struct fg_quarantine_chain {
	uint32_t first, last; /* indexes into `lines` */
};

/* Zero it to start. */
struct fg_quarantine {
	struct fg_map tests;			     /* the listed ids */
	FG_ARRAY(struct fg_quarantine_chain) chains; /* by the test's number in `tests` */
	FG_ARRAY(struct fg_quarantine_line) lines;
};

/* Adds a folder of files, or one file. A missing path is empty; a bad line ends the program. */
void fg_quarantine_read(struct fg_quarantine *list, const char *path);
void fg_quarantine_release(struct fg_quarantine *list);

/* Adds one file that is already in memory. */
void fg_quarantine_parse(struct fg_quarantine *list, const char *path, const char *text);

/* Whether a file or folder of this name, inside the list's folder, is no part of the list. */
bool fg_quarantine_ignores_file(const char *name);

/* Iterate over a test's lines; NULL follows the last. Only people write several for one test. */
const struct fg_quarantine_line *fg_quarantine_first(const struct fg_quarantine *list,
						     const char *test);
const struct fg_quarantine_line *fg_quarantine_next(const struct fg_quarantine *list,
						    const struct fg_quarantine_line *line);

/* Appends the line as it is stored, without a line end. */
void fg_quarantine_format(struct fg_buf *out, const struct fg_quarantine_line *line);
void fg_quarantine_line_release(struct fg_quarantine_line *line);

/*
 * The name of the test's own file in the list's folder, which the caller frees. It is the same in
 * every release, and safe on every file system.
 */
char *fg_quarantine_file_name(const char *id);

#endif
