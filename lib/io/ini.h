/*
 * The one reader of INI files, over inih: for settings, the rules of causes and the linter's data.
 * Unlike inih alone it takes lines of any length, never joins an indented line to the one above,
 * and leaves a ";" in a value to the caller, since values hold tests' names and patterns.
 */
#ifndef FG_IO_INI_H
#define FG_IO_INI_H

#include "io/lines.h"

struct fg_ini_handler {
	/* Optional. Sees every line first, and returns the text to parse, which is then changed. */
	char *(*line)(void *context, struct fg_lines *lines);

	/* `value` is all that follows the first "=" or ":", trimmed. The callee may change it. */
	void (*key)(void *context, const char *section, const char *key, char *value);
};

/* Reads to the end. Returns 0, or the first line that is no key, [section] or comment. */
int fg_ini_read(struct fg_lines *lines, const struct fg_ini_handler *handler, void *context);

#endif
