/*
 * Undoes what a spreadsheet does to a value when it saves a table, for io/table.c; see "Tables as
 * people save them" in flakeguard-observations(5).
 */
#ifndef FG_IO_SPREADSHEET_H
#define FG_IO_SPREADSHEET_H

#include <stdbool.h>
#include <stddef.h>

/* Returns the value as it was typed, changing `text` in place. `in_tsv` drops Excel's quotes. */
char *fg_spreadsheet_restore(char *text, bool in_tsv);

/* Whether a value between tabs has the doubled quotes that only a CSV writer would give it. */
bool fg_spreadsheet_csv_quoted(const char *text, size_t length);

/* Whether a spreadsheet has rounded a long id to this, as to 1.23457E+11. That cannot be undone. */
bool fg_spreadsheet_rounded(const char *text);

#endif
