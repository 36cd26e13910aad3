/*
 * The list of test reports whose rows are in the store, which spares fg-sweep converting them
 * again. fg-junit2tsv --known owns its format; the store only keeps it, and discards it whenever it
 * may have become untrue. The caller holds the store's lock. Errors end the program.
 */
#ifndef FG_STORE_TABLES_KNOWN_REPORTS_H
#define FG_STORE_TABLES_KNOWN_REPORTS_H

/* Prints the list, or nothing if there is none. */
void fg_known_reports_print(const char *store);

/*
 * Keeps a copy of the file at `path` as the list. Call it only once the reports' rows are
 * committed. It does nothing if the store has no index folder, which after a commit means that it
 * has no rows.
 */
void fg_known_reports_save(const char *store, const char *path);

/*
 * Deletes the list, so that every report is converted again. Call it before a change that may lose
 * rows, not after: a program killed in between would leave a list that names reports whose rows are
 * gone.
 */
void fg_known_reports_discard(const char *store);

#endif
