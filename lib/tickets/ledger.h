/* The append-only file of what fg-act really did; see flakeguard-ledger(5). */
#ifndef FG_TICKETS_LEDGER_H
#define FG_TICKETS_LEDGER_H

#include "io/files.h"
#include "quarantine/list.h"
#include "tickets/action.h"

#define FG_LEDGER_PATH ".flakeguard/store/ledger.jsonl"

/*
 * Adds the entries, oldest first. A missing file is empty, and a last line that a crash cut short
 * is passed over. Any other bad line, or one from a newer release, ends the program.
 */
void fg_ledger_read(const char *path, fg_record_list *entries);

/*
 * Clears the secrets in an old entry's `test`, as reading does. `former_key` then keeps the hash by
 * which a ticket of that time names the test.
 */
void fg_ledger_clear_entry(cJSON *entry);

/* Adds a line about `record` to `out`. */
void fg_ledger_format(struct fg_buf *out, const cJSON *record, fg_time time, enum fg_action action,
		      const char *outcome);

/* Mends a torn last line, then appends whole lines and syncs them. `fd` holds its lock. */
void fg_ledger_append(int fd, const char *path, const struct fg_buf *lines);

/*
 * The quarantine list and the ledger cannot change in one step. So before the list is edited, the
 * entries that will tell of it are put beside the ledger, each with the line that its test will
 * then have, or NULL for none. fg_ledger_expect() adds one to `pending`; its `entry` ends in \n.
 * Setting an empty `pending` removes the file.
 */
void fg_ledger_expect(struct fg_buf *pending, const char *entry,
		      const struct fg_quarantine_line *line);
void fg_ledger_set_pending(const char *path, const struct fg_buf *pending);

/* Adds each pending entry that `list` bears out and `entries` lacks. Returns how many. */
size_t fg_ledger_recover(const char *path, const struct fg_quarantine *list,
			 fg_record_list *entries);

#endif
