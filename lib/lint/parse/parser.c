#include "lint/parse/parser.h"

#include <stdlib.h>
#include <string.h>

/* Limits on a normalized statement and its parts, in bytes. */
enum { STRING_LIMIT = 300, BRACKETS_LIMIT = 500, STATEMENT_LIMIT = 1500, CALLBACK_LIMIT = 160 };

/* An open block, and the statement that is being read in it. */
struct frame {
	uint32_t block, statement;
	size_t indent; /* of the block's header */
	bool braced;

	struct fg_buf code, text;
	struct fg_token first_token; /* the statement's first token, decorators aside */
	size_t depth, braces;	     /* open brackets, and the braces of literals among them */
	size_t brackets_start;	     /* where the outermost opened */
	size_t groups;		     /* outermost brackets closed so far */
	bool needs_end;		     /* the statement heads a block that `end` will close */
};

struct parser {
	struct fg_outline *outline;
	struct fg_language *language;
	unsigned syntax;
	struct fg_lexer lexer;
	struct fg_token last, token, next;
	FG_ARRAY(struct frame) frames;
};

static struct frame *top(const struct parser *parser)
{
	return &parser->frames.items[parser->frames.count - 1];
}

static struct fg_statement *current(const struct parser *parser)
{
	return &parser->outline->statements.items[top(parser)->statement];
}

static void step(struct parser *parser)
{
	parser->last = parser->token;
	parser->token = parser->next;
	parser->next = fg_lexer_next(&parser->lexer);
}

static void start_statement(struct parser *parser)
{
	struct fg_outline *outline = parser->outline;
	struct frame *frame = top(parser);
	const struct fg_block *block = &outline->blocks.items[frame->block];
	bool outside = !frame->block && !parser->token.indent;
	struct fg_statement statement = {
		.line = parser->token.line,
		.end_line = parser->token.line,
		.block = frame->block,
		.test = outside ? FG_NONE : block->test,
		.next = FG_NONE,
		.direct = block->direct && !outside,
		.in_loop = block->in_loop,
	};

	frame->statement = (uint32_t)outline->statements.count;
	frame->first_token = parser->token;
	FG_PUSH(outline->statements, statement);
	if (statement.test == FG_NONE)
		return;
	struct fg_block *test = &outline->blocks.items[statement.test];

	if (test->first == FG_NONE)
		test->first = frame->statement;
	else
		outline->statements.items[test->last].next = frame->statement;
	test->last = frame->statement;
}

static void append(struct frame *frame, const char *bytes, size_t length)
{
	fg_buf_add(&frame->code, bytes, length);
	fg_buf_add(&frame->text, bytes, length);
}

static void append_string(struct frame *frame, struct fg_span contents)
{
	size_t length = fg_utf8_clip(contents.text, contents.length, STRING_LIMIT);

	append(frame, "\"", 1);
	append(frame, contents.text, length);
	memset(frame->code.data + frame->code.length - length, '~', length);
	append(frame, "\"", 1);
}

static bool has_room(const struct parser *parser)
{
	const struct frame *frame = top(parser);
	bool room = frame->code.length < STATEMENT_LIMIT &&
		    (!frame->depth || frame->code.length - frame->brackets_start < BRACKETS_LIMIT);

	current(parser)->truncated |= !room;
	return room;
}

static void append_token(struct parser *parser)
{
	const struct fg_token *token = &parser->token;
	struct frame *frame = top(parser);
	struct fg_span word = token->span;

	if (token->kind == FG_TOKEN_PUNCT) {
		append(frame, &token->punct, token->punct != '\\');
		return;
	}
	if (frame->code.length && fg_span_is_name_byte(frame->code.data[frame->code.length - 1]))
		append(frame, " ", 1);
	if (token->kind == FG_TOKEN_STRING) {
		append_string(frame, token->span);
		return;
	}
	uint32_t alias = fg_map_find(&parser->outline->aliases, word.text, word.length);

	if (alias != FG_NONE && parser->last.punct != '.' &&
	    !fg_token_is(&frame->first_token, "import from use using"))
		word = fg_span_of(parser->outline->full_names.items[alias]);
	append(frame, word.text, FG_MIN(word.length, STRING_LIMIT));
}

static void add_token(struct parser *parser)
{
	const struct fg_token *token = &parser->token;
	struct frame *frame = top(parser);

	if (frame->statement == FG_NONE)
		start_statement(parser);
	if (frame->depth && fg_token_is_punct(token, ")]}")) {
		frame->braces -= frame->braces && token->punct == '}';
		frame->groups += !--frame->depth;
	}
	if (has_room(parser))
		append_token(parser);
	if (fg_token_is_punct(token, "([{")) {
		frame->braces += token->punct == '{';
		if (!frame->depth++)
			frame->brackets_start = frame->code.length;
	}
	if (!current(parser)->opens_block)
		current(parser)->end_line = token->end_line;
}

static void open_block(struct parser *parser, bool braced)
{
	if (top(parser)->statement == FG_NONE)
		start_statement(parser);
	struct frame *frame = top(parser);
	struct fg_statement header = *current(parser);

	header.code = fg_span_of_buf(&frame->code);
	header.text = fg_buf_text(&frame->text);
	/* A full header has stopped growing, and has been read before. */
	if (header.code.length >= STATEMENT_LIMIT && header.opens_block)
		header.code = fg_span_of(header.text = "?");
	struct frame inner = {
		.block = fg_outline_add_block(parser->outline, parser->language, &header,
					      frame->depth),
		.statement = FG_NONE,
		.indent = frame->first_token.indent,
		.braced = braced,
	};

	parser->outline->blocks.items[inner.block].header = frame->statement;
	current(parser)->opens_block = true;
	frame->needs_end = false;
	FG_PUSH(parser->frames, inner);
}

static void end_statement(struct parser *parser)
{
	struct frame *frame = top(parser);
	size_t length = frame->code.length;

	if (frame->statement == FG_NONE)
		return;
	char *both = fg_alloc(2, length + 1);

	memcpy(both, fg_buf_text(&frame->code), length);
	memcpy(both + length + 1, fg_buf_text(&frame->text), length);
	current(parser)->code = (struct fg_span){ both, length };
	current(parser)->text = both + length + 1;
	fg_outline_add_declarations(parser->outline, parser->language, current(parser));
	fg_buf_cut(&frame->code, 0);
	fg_buf_cut(&frame->text, 0);
	frame->statement = FG_NONE;
	frame->depth = frame->braces = frame->groups = 0;
	frame->needs_end = false;
}

static void end_or_open(struct parser *parser)
{
	if (top(parser)->needs_end)
		open_block(parser, false);
	else
		end_statement(parser);
}

static void drop_frame(struct parser *parser)
{
	end_statement(parser);
	fg_buf_release(&top(parser)->code);
	fg_buf_release(&top(parser)->text);
	parser->frames.count--;
}

/* Returns whether the block was a function. The statement that opened it stays open. */
static bool close_block(struct parser *parser, long last_line)
{
	struct fg_outline *outline = parser->outline;
	struct fg_block *block = &outline->blocks.items[top(parser)->block];
	uint32_t number = top(parser)->block;
	bool braced = top(parser)->braced, function = block->kind == FG_BLOCK_FUNCTION;

	block->last_line = last_line;
	drop_frame(parser);
	const struct fg_statement *only = &outline->statements.items[outline->statements.count - 1];
	struct frame *frame = top(parser);

	if (!has_room(parser))
		return function;
	append(frame, "{", 1);
	if (function && braced && only->block == number && only[-1].block != number &&
	    only->code.length <= CALLBACK_LIMIT) {
		fg_buf_add(&frame->code, only->code.text, only->code.length);
		fg_buf_add(&frame->text, only->text, only->code.length);
	}
	append(frame, "}", 1);
	return function;
}

static void close_at_token(struct parser *parser)
{
	const struct fg_token *next = &parser->next;
	bool function = close_block(parser, parser->token.line);
	bool infix = function && !next->starts_line && !(parser->syntax & FG_SYNTAX_SEMICOLONS);

	if (!top(parser)->depth && !infix && !fg_token_is_punct(next, ".?"))
		end_statement(parser);
}

/* Closes the blocks that the token's line stands outside of. */
static void close_outdented(struct parser *parser)
{
	end_statement(parser);
	while (parser->frames.count > 1 && parser->token.indent <= top(parser)->indent) {
		if (parser->token.indent == top(parser)->indent &&
		    (parser->token.punct == '}' || fg_token_is(&parser->token, "end")))
			break;
		close_block(parser, parser->last.end_line);
		end_statement(parser);
	}
}

/* Whether the statement goes on in the line that the token starts. */
static bool continues(struct parser *parser)
{
	const struct fg_token *last = &parser->last, *token = &parser->token;
	struct frame *frame = top(parser);

	if (frame->statement == FG_NONE)
		return false;
	if (frame->depth || last->punct == '\\' || parser->syntax & FG_SYNTAX_SEMICOLONS)
		return true;
	if (frame->first_token.punct == '@' && !(parser->syntax & FG_SYNTAX_END_BLOCKS)) {
		frame->first_token = *token;
		return token->punct == '@' ||
		       fg_token_is(token, "def async class fun suspend internal public");
	}
	if (parser->syntax & FG_SYNTAX_INDENTED_BLOCKS)
		return false;
	if (fg_token_is_punct(last, ",.=&|") || fg_token_is_punct(token, ".?&|") ||
	    (last->punct == '+' && !fg_ends_with(fg_buf_text(&frame->code), "++")) ||
	    (last->punct == '>' && fg_ends_with(fg_buf_text(&frame->code), "=>")))
		return true;
	if (parser->syntax & (FG_SYNTAX_END_BLOCKS | FG_SYNTAX_TIGHT_LITERALS))
		return false;
	/* The body of a loop or branch that has no braces. */
	return token->punct == '{' || fg_token_is(last, "else") ||
	       (last->punct == ')' && frame->groups == 1 &&
		fg_token_is(&frame->first_token, "if for while"));
}

static void start_line(struct parser *parser)
{
	if (parser->token.after_gap)
		close_outdented(parser);
	if (continues(parser))
		return;
	if (parser->syntax & FG_SYNTAX_INDENTED_BLOCKS)
		close_outdented(parser);
	else
		end_or_open(parser);
}

/* Whether the brace starts a block, not a literal. */
static bool brace_opens_block(const struct parser *parser)
{
	const struct fg_token *last = &parser->last;
	const struct frame *frame = top(parser);

	if (parser->syntax & FG_SYNTAX_INDENTED_BLOCKS)
		return false;
	if (frame->statement == FG_NONE)
		return !(parser->syntax & FG_SYNTAX_END_BLOCKS);
	if (parser->syntax & FG_SYNTAX_TIGHT_LITERALS)
		return last->punct == ')' ||
		       (parser->token.after_space && !fg_token_is_punct(last, ",:{"));
	if (last->kind == FG_TOKEN_WORD)
		return !fg_token_is(last, "return const let var import export type in of new");
	if (last->punct == '>' && parser->syntax & FG_SYNTAX_END_BLOCKS)
		return fg_ends_with(fg_buf_text(&frame->code), "->");
	if (fg_token_is_punct(last, "=(,") && parser->syntax & FG_SYNTAX_QUOTED_NAMES)
		return true; /* Kotlin has lambdas, and no literals in braces */
	return last->kind == FG_TOKEN_STRING || fg_token_is_punct(last, ")>") ||
	       (last->punct == '|' && parser->syntax & FG_SYNTAX_LIFETIMES);
}

static void skip_block_parameters(struct parser *parser)
{
	if (!(parser->syntax & FG_SYNTAX_END_BLOCKS) || parser->next.punct != '|')
		return;
	step(parser);
	do
		step(parser);
	while (parser->token.punct != '|' && parser->next.kind && !parser->next.starts_line);
	parser->token.punct = ';'; /* or the closing '|' would continue the line */
}

/* Handles the keywords that open and close Ruby's blocks. Returns whether it consumed the token. */
static bool read_keyword(struct parser *parser)
{
	const struct fg_token *token = &parser->token, *last = &parser->last;
	struct frame *frame = top(parser);

	if (token->punct == '=' && !frame->depth && fg_token_is(&frame->first_token, "def") &&
	    token->after_space && parser->next.after_space)
		frame->needs_end = false; /* def name = value */
	if (token->kind != FG_TOKEN_WORD ||
	    (fg_token_is_punct(last, ".:@") && !token->after_space) ||
	    (parser->next.punct == ':' && !parser->next.after_space))
		return false;
	if (fg_token_is(token, "do")) {
		open_block(parser, false);
		skip_block_parameters(parser);
	} else if (fg_token_is(token, "then")) {
		end_or_open(parser);
	} else if (fg_token_is(token, "end")) {
		end_or_open(parser);
		if (parser->frames.count > 1)
			close_at_token(parser);
	} else {
		frame->needs_end |=
			fg_token_is(token, "def class module begin case") ||
			((frame->statement == FG_NONE || fg_token_is_punct(last, "=(")) &&
			 fg_token_is(token, "if unless while until for"));
		return false;
	}
	return true;
}

static void read_token(struct parser *parser)
{
	const struct fg_token *token = &parser->token;
	const struct frame *frame = top(parser);
	bool bare = frame->statement != FG_NONE && !frame->depth;

	if (parser->syntax & FG_SYNTAX_END_BLOCKS && read_keyword(parser))
		return;
	if (token->punct == '{' && brace_opens_block(parser)) {
		open_block(parser, true);
		skip_block_parameters(parser);
	} else if (token->punct == '}' && !frame->braces) {
		if (frame->braced)
			close_at_token(parser);
		else
			end_statement(parser);
	} else if (token->punct == ':' && bare && parser->syntax & FG_SYNTAX_INDENTED_BLOCKS &&
		   (parser->next.starts_line ||
		    fg_token_is(
			    &frame->first_token,
			    "def async class if elif else for while with try except finally"))) {
		open_block(parser, false);
	} else if (token->punct == ';' && !frame->depth &&
		   !(bare && parser->syntax & FG_SYNTAX_TIGHT_LITERALS &&
		     fg_token_is(&frame->first_token, "if else for switch"))) {
		end_or_open(parser);
	} else {
		add_token(parser);
	}
}

void fg_parse_outline(struct fg_outline *outline, struct fg_language *language, struct fg_span text)
{
	struct parser parser = {
		.outline = outline,
		.language = language,
		.syntax = language->syntax,
		.lexer = fg_lexer_start(text, language->syntax, &outline->comments),
	};

	*outline = (struct fg_outline){ 0 };
	FG_PUSH(outline->blocks,
		(struct fg_block){ .header = FG_NONE, .first = FG_NONE, .direct = true });
	FG_PUSH(parser.frames, (struct frame){ .statement = FG_NONE });
	step(&parser);
	for (step(&parser); parser.token.kind != FG_TOKEN_END; step(&parser)) {
		if (parser.token.starts_line)
			start_line(&parser);
		read_token(&parser);
	}
	while (parser.frames.count > 1)
		close_block(&parser, parser.last.end_line);
	drop_frame(&parser);
	free(parser.frames.items);
	outline->lines = parser.token.line;
}
