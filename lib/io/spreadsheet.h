/* What a spreadsheet does to one value when it saves a table, and how to undo it. */
#ifndef FG_IO_SPREADSHEET_H
#define FG_IO_SPREADSHEET_H

#include <stdbool.h>
#include <string.h>

/* Excel puts a value with a comma or a quote in quotes even between tabs. */
bool fg_spreadsheet_quoted(const char *text, size_t length);

/* Returns the value as it was typed, changing `text` in place. */
char *fg_spreadsheet_restore(char *text, bool may_be_quoted);

/* A spreadsheet shows a long id as 1.23457E+11 and saves it so, which would merge runs. */
static inline bool fg_spreadsheet_rounded(const char *text)
{
	if (text[0] < '1' || text[0] > '9')
		return false;
	bool point = text[1] == '.' || text[1] == ',';

	if (!point && (text[1] | 0x20) != 'e')
		return false;
	text += point ? 2 + strspn(text + 2, "0123456789") : 1;
	/* With neither a point nor a sign, 1e23456 is a short hash. */
	return (*text | 0x20) == 'e' && (point || text[1] == '+') && text[1] &&
	       !text[1 + strspn(text + 1, "+0123456789")];
}

#endif
