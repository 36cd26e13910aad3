/*
 * The linter's lexer. One lexer serves all languages, configured by their syntax flags. It never
 * fails: a string or comment that is left open ends with the text.
 */
#ifndef FG_LINT_PARSE_LEXER_H
#define FG_LINT_PARSE_LEXER_H

#include "lint/parse/language.h"

enum fg_token_kind { FG_TOKEN_END, FG_TOKEN_WORD, FG_TOKEN_STRING, FG_TOKEN_PUNCT };

struct fg_token {
	enum fg_token_kind kind;
	struct fg_span span; /* of a string, its contents without the quotes */
	char punct;	     /* the byte of an FG_TOKEN_PUNCT, else 0; "::" gives '.' */
	long line, end_line;
	size_t indent; /* of its line */
	bool starts_line, after_space;
	bool after_gap; /* follows several blank lines, as between the hunks of a diff */
};

struct fg_comment {
	struct fg_span span;
	long line, end_line;
};

typedef FG_ARRAY(struct fg_comment) fg_comments;

struct fg_lexer {
	const char *at, *end;
	unsigned syntax;
	fg_comments *comments;

	long line_ends; /* passed so far */
	size_t indent;
	struct fg_token last;
	struct fg_span heredocs[4]; /* terminators of those that start on the next line */
	size_t heredoc_count;
};

/* Tokens point into `text`. Comments yield no token; they are appended to `comments`. */
struct fg_lexer fg_lexer_start(struct fg_span text, unsigned syntax, fg_comments *comments);

/* After the last token, this gives FG_TOKEN_END every time. */
struct fg_token fg_lexer_next(struct fg_lexer *lexer);

/* Whether the token is one of the space-separated `words`. */
bool fg_token_is(const struct fg_token *token, const char *words);

/* Whether it is one of the punctuation `bytes`. */
bool fg_token_is_punct(const struct fg_token *token, const char *bytes);

#endif
