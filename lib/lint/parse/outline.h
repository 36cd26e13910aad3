/*
 * The outline of a source file, which the linter uses in place of a syntax tree: a list of
 * statements, each in a block such as a test, a loop or a class.
 *
 * Statements are normalized so that simple regular expressions can match them. Each is on one line
 * without comments, with a space only between a word and a following word or string. "::" becomes
 * ".", every string has double quotes, imported names are written in full, and a nested block
 * becomes "{}" unless it is a callback of one short statement. Long statements are truncated, which
 * bounds the time that a pattern can take.
 */
#ifndef FG_LINT_PARSE_OUTLINE_H
#define FG_LINT_PARSE_OUTLINE_H

#include "lint/parse/lexer.h"

enum fg_block_kind {
	FG_BLOCK_PLAIN, /* runs at most once, where it stands: if, try, with */
	FG_BLOCK_LOOP,
	FG_BLOCK_FUNCTION, /* a helper, a callback, or anything unknown */
	FG_BLOCK_GROUP,	   /* of tests: a class, a module or a describe block */
	FG_BLOCK_TEST,
};

/*
 * Blocks and statements refer to each other by index. Block 0 is the file, and also stands for the
 * unknown test of a fragment that starts inside one.
 */
struct fg_block {
	enum fg_block_kind kind;
	uint32_t header;      /* the statement that opens it */
	uint32_t scope;	      /* the nearest group or test around it, or 0 */
	uint32_t test;	      /* the test that it is or lies in, or FG_NONE */
	uint32_t first, last; /* of a test, its first and last statement */
	bool direct;	      /* the test runs it directly: no function lies between them */
	bool in_loop;	      /* it is a loop of the test, or lies in one */
	char *name;	      /* of a group or test; NULL if it is computed at run time */
	long first_line, last_line;
};

struct fg_statement {
	struct fg_span code; /* normalized, with "~" for each byte inside a string */
	const char *text;    /* the same, with the strings' real contents */
	long line, end_line; /* up to its first block */
	uint32_t block, test;
	uint32_t next;	      /* statement of the same test, or FG_NONE */
	bool direct, in_loop; /* as for its block */
	bool opens_block, truncated;
};

struct fg_outline {
	FG_ARRAY(struct fg_block) blocks;
	FG_ARRAY(struct fg_statement) statements; /* in the order in which they start */
	fg_comments comments;
	char *package;	       /* that the file declares, or NULL */
	struct fg_map modules; /* that it imports */
	struct fg_map aliases; /* the short names that its imports define */
	fg_strings full_names; /* what each alias stands for, by its number */
	long lines;
};

void fg_outline_release(struct fg_outline *outline);

/* Given a part of the statement's `code`, returns the same part of its `text`. */
struct fg_span fg_statement_text(const struct fg_statement *statement, struct fg_span part);

/* For the parser: records the package or the imports that a finished statement declares. */
void fg_outline_add_declarations(struct fg_outline *outline, struct fg_language *language,
				 const struct fg_statement *statement);

/* For the parser: adds the block that `header` opens, and returns its index. */
uint32_t fg_outline_add_block(struct fg_outline *outline, struct fg_language *language,
			      const struct fg_statement *header, bool in_brackets);

#endif
