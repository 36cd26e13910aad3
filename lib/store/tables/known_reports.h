/*
 * The list of test reports whose rows are in the store, which spares a sweep converting them again.
 * fg-junit2tsv --known owns its format; the store only keeps it, and discards it whenever it may
 * have become untrue. The caller holds the store's lock. Errors end the program.
 */
#ifndef FG_STORE_TABLES_KNOWN_REPORTS_H
#define FG_STORE_TABLES_KNOWN_REPORTS_H

/* Prints the list, or nothing if there is none. */
void fg_known_reports_print(const char *store);

/* Keeps a copy of the file as the list. Call it only once the reports' rows are committed. */
void fg_known_reports_save(const char *store, const char *path);

/* Call it before rows are lost, so that their reports are read again even after a kill. */
void fg_known_reports_discard(const char *store);

#endif
