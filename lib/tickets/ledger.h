/*
 * The ledger: the append-only file in which fg-act records what it really did, one JSON object a
 * line; see flakeguard-ledger(5). fg-gate reads it so as not to repeat an action.
 */
#ifndef FG_TICKETS_LEDGER_H
#define FG_TICKETS_LEDGER_H

#include "quarantine/list.h"
#include "records/record.h"
#include "tickets/outcome.h"
#include "tickets/test_key.h"
#include "tickets/ticket.h"

/* One line. Text that it lacks is "". */
struct fg_ledger_entry {
	fg_time time;
	const char *test; /* with its secrets redacted; "" on a line about a whole ticket */
	const char *repo; /* the tracker of the ticket that the line is about */
	enum fg_action action;
	enum fg_outcome outcome;
	const char *outcome_name;      /* as written, which matters if it is unknown */
	struct fg_test_key former_key; /* of the id as written, if that held a secret */

	/*
	 * What the line says of its ticket. What fg-act --local does stands in for a ticket: a
	 * report for an issue, a screened flake for a tracking issue, and an edit of the quarantine
	 * list for a merged pull request.
	 */
	struct fg_ticket ticket;
};

/* Zero it to start. The text of the entries is in `arena`. */
struct fg_ledger {
	FG_ARRAY(struct fg_ledger_entry) entries;
	struct fg_arena arena;
};

/*
 * Adds the entries, oldest first. A missing file is empty, and a last line that a crash cut short
 * is skipped. Any other bad line, or one from a newer release, ends the program.
 */
void fg_ledger_read(struct fg_ledger *ledger, const char *path);
void fg_ledger_release(struct fg_ledger *ledger);

/* Adds the entry to `out` as a line. It ignores `outcome_name` and `former_key`. */
void fg_ledger_format(struct fg_buf *out, const struct fg_ledger_entry *entry);

/* Adds a line about a test's record alone. It is dated `now` if the record has no `as_of`. */
void fg_ledger_format_record(struct fg_buf *out, const struct fg_record *record, fg_time now,
			     enum fg_action action, enum fg_outcome outcome);

/* Repairs a torn last line, then appends whole lines and syncs them. `fd` holds the file's lock. */
void fg_ledger_append(int fd, const char *path, const struct fg_buf *lines);

/*
 * The quarantine list and the ledger cannot be changed atomically together, so fg-act --local uses
 * a write-ahead file beside the ledger:
 *
 * 1. For each edit, fg_ledger_add_pending() adds to `pending` the ledger's line to come, and the
 *    line that its test will then have on the list, or NULL for none.
 * 2. fg_ledger_set_pending() writes that file. The list is edited, and the ledger appended to.
 * 3. fg_ledger_set_pending() with an empty buffer removes the file.
 *
 * After a crash, fg_ledger_recover() adds to `ledger` each pending entry whose edit is on `list`
 * and that the ledger lacks. It adds their lines to `lines` too, unless that is NULL.
 */
void fg_ledger_add_pending(struct fg_buf *pending, const char *ledger_line,
			   const struct fg_quarantine_line *line);
void fg_ledger_set_pending(const char *path, const struct fg_buf *pending);
void fg_ledger_recover(struct fg_ledger *ledger, const char *path, const struct fg_quarantine *list,
		       struct fg_buf *lines);

#endif
