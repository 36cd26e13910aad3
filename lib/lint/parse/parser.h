/*
 * The linter's parser, which turns source text into an outline. It has no grammar: it finds where
 * statements and blocks start and end from brackets, indentation and a few keywords. So it accepts
 * any text, including a fragment of a file.
 */
#ifndef FG_LINT_PARSE_PARSER_H
#define FG_LINT_PARSE_PARSER_H

#include "lint/parse/outline.h"

/* Fills in `outline`, which the caller releases. Its comments point into `text`. */
void fg_parse_outline(struct fg_outline *outline, struct fg_language *language,
		      struct fg_span text);

#endif
