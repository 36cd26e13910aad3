#include "lint/parse/lexer.h"

#include <ctype.h>
#include <string.h>

enum { GAP_LINE_ENDS = 4, INTERPOLATION_DEPTH = 16 };

/* The rules of one string or regular-expression literal, as its opening shows them. */
struct quoting {
	char open, close;      /* `open` is set only if pairs nest, as in Ruby's %w[] */
	size_t quotes, hashes; /* it ends with so many of `close`, then of '#' as in r#""# */
	char interpolator;     /* the byte before the brace of embedded code */
	bool raw;	       /* a backslash escapes nothing */
	bool doubled;	       /* "" stands for a quote */
	bool one_line;	       /* a line feed ends it */
	bool classes;	       /* it cannot end inside [...] */
};

bool fg_token_is(const struct fg_token *token, const char *words)
{
	return token->kind == FG_TOKEN_WORD && fg_span_in_list(token->span, words);
}

static bool is_one_of(char c, const char *bytes)
{
	return c && strchr(bytes, c);
}

bool fg_token_is_punct(const struct fg_token *token, const char *bytes)
{
	return is_one_of(token->punct, bytes);
}

static char peek(const struct fg_lexer *lexer, size_t ahead)
{
	return ahead < (size_t)(lexer->end - lexer->at) ? lexer->at[ahead] : '\0';
}

static bool looking_at(const struct fg_lexer *lexer, const char *text)
{
	if (peek(lexer, 0) == *text) {
		size_t length = strlen(text);

		return length <= (size_t)(lexer->end - lexer->at) &&
		       !memcmp(lexer->at, text, length);
	}
	return false;
}

static void advance(struct fg_lexer *lexer, size_t count)
{
	for (; count && lexer->at < lexer->end; count--)
		lexer->line_ends += *lexer->at++ == '\n';
}

/* How many times `byte` stands in a row from `ahead` on, up to `most`. */
static size_t count_repeats(const struct fg_lexer *lexer, size_t ahead, char byte, size_t most)
{
	size_t count = 0;

	while (count < most && peek(lexer, ahead + count) == byte)
		count++;
	return count;
}

static void skip_line(struct fg_lexer *lexer)
{
	const char *end = memchr(lexer->at, '\n', lexer->end - lexer->at);

	lexer->at = end ? end : lexer->end;
}

static void skip_block_comment(struct fg_lexer *lexer)
{
	size_t depth = 0;

	do {
		if (looking_at(lexer, "/*") &&
		    (!depth || lexer->syntax & FG_SYNTAX_NESTED_COMMENTS)) {
			depth++;
			advance(lexer, 2);
		} else if (looking_at(lexer, "*/")) {
			depth--;
			advance(lexer, 2);
		} else {
			advance(lexer, 1);
		}
	} while (depth && lexer->at < lexer->end);
}

/* Stops at the end of the first line that starts with `word`, blanks aside. */
static void skip_lines_through(struct fg_lexer *lexer, struct fg_span word)
{
	for (bool found = false; !found && lexer->at < lexer->end; skip_line(lexer)) {
		advance(lexer, 1);
		while (is_one_of(peek(lexer, 0), " \t"))
			lexer->at++;
		size_t same = 0;

		while (same < word.length && peek(lexer, same) == word.text[same])
			same++;
		found = same == word.length && (unsigned char)peek(lexer, same) <= ' ';
	}
}

static bool skip_comment(struct fg_lexer *lexer, bool starts_line)
{
	struct fg_comment comment = { .span.text = lexer->at, .line = lexer->line_ends + 1 };
	bool hashes = lexer->syntax & FG_SYNTAX_HASH_COMMENTS;

	if (looking_at(lexer, hashes ? "#" : "//") ||
	    (starts_line && lexer->syntax & FG_SYNTAX_DIRECTIVES && looking_at(lexer, "#")))
		skip_line(lexer);
	else if (!hashes && looking_at(lexer, "/*"))
		skip_block_comment(lexer);
	else if (starts_line && lexer->syntax & FG_SYNTAX_HEREDOCS && looking_at(lexer, "=begin"))
		skip_lines_through(lexer, fg_span_of("=end"));
	else
		return false;
	comment.span.length = lexer->at - comment.span.text;
	comment.end_line = lexer->line_ends + 1;
	FG_PUSH(*lexer->comments, comment);
	return true;
}

static void skip_space(struct fg_lexer *lexer, struct fg_token *token)
{
	const char *start = lexer->at, *line_start = start;
	size_t blank = 0;

	token->starts_line = !lexer->last.line;
	while (lexer->at < lexer->end) {
		if (*lexer->at == '\n') {
			for (size_t i = 0; i < lexer->heredoc_count; i++)
				skip_lines_through(lexer, lexer->heredocs[i]);
			lexer->heredoc_count = 0;
			advance(lexer, 1);
			line_start = lexer->at;
			token->starts_line = true;
			token->after_gap |= ++blank >= GAP_LINE_ENDS;
		} else if ((unsigned char)*lexer->at <= ' ') {
			lexer->at++;
		} else if (is_one_of(*lexer->at, "#/=") &&
			   skip_comment(lexer, token->starts_line)) {
			blank = 0;
		} else {
			break;
		}
	}
	if (token->starts_line)
		lexer->indent = lexer->at - line_start;
	token->after_space = lexer->at > start;
}

static struct fg_span read_string(struct fg_lexer *lexer, struct quoting how, int depth);

static void skip_embedded_code(struct fg_lexer *lexer, struct quoting outer, int depth)
{
	size_t braces = 1;

	advance(lexer, 2);
	while (braces && lexer->at < lexer->end && !(outer.one_line && *lexer->at == '\n')) {
		char c = *lexer->at;

		advance(lexer, 1);
		braces += (c == '{') - (c == '}');
		if (is_one_of(c, "\"'`") && depth < INTERPOLATION_DEPTH) {
			struct quoting inner = { .close = c, .quotes = 1, .one_line = c != '`' };

			inner.interpolator = c == outer.close ? outer.interpolator : '\0';
			read_string(lexer, inner, depth + 1);
		}
	}
}

/* From just after the opening quote to just after the closing one. */
static struct fg_span read_string(struct fg_lexer *lexer, struct quoting how, int depth)
{
	const char *start = lexer->at;
	size_t nested = 0;
	bool in_class = false;

	while (lexer->at < lexer->end && !(how.one_line && *lexer->at == '\n')) {
		char c = *lexer->at;

		if (c == '\\' && !how.raw) {
			advance(lexer, peek(lexer, 1) == '\r' ? 3 : 2);
		} else if (c == how.close && how.doubled && peek(lexer, 1) == c) {
			advance(lexer, 2);
		} else if (c && c == how.interpolator && peek(lexer, 1) == '{') {
			skip_embedded_code(lexer, how, depth);
		} else if (c == how.close && !nested && !in_class &&
			   count_repeats(lexer, 0, c, how.quotes) == how.quotes &&
			   count_repeats(lexer, 1, '#', how.hashes) == how.hashes) {
			struct fg_span contents = { start, lexer->at - start };

			advance(lexer, how.quotes + how.hashes);
			return contents;
		} else {
			if (c && how.open)
				nested += (c == how.open) - (c == how.close);
			in_class = how.classes && (in_class ? c != ']' : c == '[');
			advance(lexer, 1);
		}
	}
	return (struct fg_span){ start, lexer->at - start };
}

/* Each opens_ function returns the length of the opening that it sees, or 0. */
static size_t opens_quote(const struct fg_lexer *lexer, size_t at, struct quoting *how)
{
	unsigned syntax = lexer->syntax;
	char quote = peek(lexer, at);

	*how = (struct quoting){ .close = quote, .quotes = 1 };
	if (quote == '`') {
		how->raw = syntax & FG_SYNTAX_RAW_BACKTICKS;
		how->interpolator = syntax & FG_SYNTAX_TEMPLATES ? '$' : '\0';
		how->one_line = syntax & FG_SYNTAX_QUOTED_NAMES;
		return at + 1;
	}
	if (quote != '"' && quote != '\'')
		return 0;
	if (quote == '\'' && syntax & FG_SYNTAX_LIFETIMES && peek(lexer, at + 1) != '\\' &&
	    !(peek(lexer, at + 1) & 0x80) && peek(lexer, at + 2) != '\'')
		return 0;
	if (quote == '"' && syntax & FG_SYNTAX_INTERPOLATION)
		how->interpolator = syntax & FG_SYNTAX_HASH_COMMENTS ? '#' : '$';
	if (syntax & (FG_SYNTAX_TRIPLE_QUOTES | FG_SYNTAX_RAW_TRIPLE_QUOTES) &&
	    count_repeats(lexer, at, quote, 3) == 3) {
		how->quotes = syntax & FG_SYNTAX_VERBATIM_STRINGS
				      ? count_repeats(lexer, at, quote, 16)
				      : 3;
		how->raw = syntax & FG_SYNTAX_RAW_TRIPLE_QUOTES;
		return at + how->quotes;
	}
	how->one_line = !(syntax & FG_SYNTAX_LONG_STRINGS);
	return at + 1;
}

static size_t opens_prefixed(const struct fg_lexer *lexer, struct quoting *how)
{
	const char *letters = lexer->syntax & FG_SYNTAX_VERBATIM_STRINGS  ? "@$"
			      : lexer->syntax & FG_SYNTAX_STRING_PREFIXES ? "rRbBfFuUc"
									  : "";
	size_t at = 0;

	while (at < 3 && is_one_of(peek(lexer, at), letters))
		at++;
	if (at && memchr(lexer->at, '@', at) && peek(lexer, at) == '"') {
		*how = (struct quoting){ .close = '"', .quotes = 1, .raw = true, .doubled = true };
		return at + 1;
	}
	if (at && lexer->syntax & FG_SYNTAX_FENCED_STRINGS && peek(lexer, at - 1) == 'r') {
		size_t hashes = count_repeats(lexer, at, '#', 16);

		*how = (struct quoting){ .close = '"', .quotes = 1, .raw = true, .hashes = hashes };
		return peek(lexer, at + hashes) == '"' ? at + hashes + 1 : 0;
	}
	return opens_quote(lexer, at, how);
}

/* Whether a value may start here, so that a slash or a per cent sign is no operator. */
static bool expects_value(const struct fg_lexer *lexer, const struct fg_token *token)
{
	const struct fg_token *last = &lexer->last;

	if (token->starts_line || fg_token_is_punct(last, "(,=:[!&|?{;~>"))
		return true;
	if (lexer->syntax & FG_SYNTAX_END_BLOCKS) /* an argument without brackets: match /x/ */
		return last->kind == FG_TOKEN_WORD && token->after_space &&
		       !fg_token_is(last, "def") && !is_one_of(peek(lexer, 1), " =");
	return fg_token_is(last, "return case typeof await yield");
}

static size_t opens_literal(const struct fg_lexer *lexer, const struct fg_token *token,
			    struct quoting *how)
{
	static const char opening[] = "([{<", closing[] = ")]}>";
	char c = *lexer->at;

	if (c == '/' && lexer->syntax & FG_SYNTAX_REGEX_LITERALS && peek(lexer, 1) != '>' &&
	    expects_value(lexer, token)) {
		*how = (struct quoting){
			.close = c, .quotes = 1, .one_line = true, .classes = true
		};
		return 1;
	}
	if (c != '%' || !(lexer->syntax & FG_SYNTAX_HEREDOCS) || !expects_value(lexer, token))
		return 0;
	size_t at = 1 + is_one_of(peek(lexer, 1), "qQwWiIrsx");

	*how = (struct quoting){ .close = peek(lexer, at), .quotes = 1 };
	if (is_one_of(how->close, opening)) {
		how->open = how->close;
		how->close = closing[strchr(opening, how->open) - opening];
	}
	return how->open || is_one_of(how->close, "|!/\"'") ? at + 1 : 0;
}

/* Reads the opening of a heredoc. skip_space() skips its body when the current line ends. */
static bool read_heredoc(struct fg_lexer *lexer)
{
	if (!(lexer->syntax & FG_SYNTAX_HEREDOCS) || !looking_at(lexer, "<<") ||
	    lexer->heredoc_count == FG_LENGTH(lexer->heredocs))
		return false;
	bool indented = is_one_of(peek(lexer, 2), "~-"),
	     quoted = is_one_of(peek(lexer, 2 + indented), "\"'");
	size_t start = 2 + indented + quoted, end = start;
	unsigned char first = peek(lexer, start);

	if (!(indented || quoted ? isalpha(first) || first == '_' : isupper(first)))
		return false;
	while (fg_span_is_name_byte(peek(lexer, end)))
		end++;
	if (quoted && peek(lexer, end) != peek(lexer, start - 1))
		return false;
	lexer->heredocs[lexer->heredoc_count++] =
		(struct fg_span){ lexer->at + start, end - start };
	advance(lexer, end + quoted);
	return true;
}

static void read_word(struct fg_lexer *lexer)
{
	while (fg_span_is_name_byte(peek(lexer, 0)))
		lexer->at++;
	if (!(lexer->syntax & FG_SYNTAX_END_BLOCKS))
		return;
	/* Ruby: empty?, save!, and the variables $' and $" */
	if (is_one_of(peek(lexer, 0), lexer->at[-1] == '$' ? "'\"`" : "?!") &&
	    peek(lexer, 1) != '=')
		lexer->at++;
}

static void read_token(struct fg_lexer *lexer, struct fg_token *token)
{
	struct quoting how;
	size_t opening = opens_prefixed(lexer, &how);

	/* The apostrophe in JSX such as <p>don't</p> */
	if (lexer->syntax & FG_SYNTAX_TEMPLATES && *lexer->at == '\'' && !token->after_space &&
	    lexer->last.kind == FG_TOKEN_WORD)
		opening = 0;
	if (opening || (opening = opens_literal(lexer, token, &how))) {
		advance(lexer, opening);
		token->kind = FG_TOKEN_STRING;
		token->span = read_string(lexer, how, 0);
	} else if (read_heredoc(lexer)) {
		token->kind = FG_TOKEN_STRING;
	} else if (fg_span_is_name_byte(*lexer->at)) {
		read_word(lexer);
		token->kind = FG_TOKEN_WORD;
		token->span.length = lexer->at - token->span.text;
	} else {
		token->kind = FG_TOKEN_PUNCT;
		token->span.length = 1;
		token->punct = *lexer->at;
		if (looking_at(lexer, "::")) {
			token->punct = '.';
			lexer->at++;
		}
		lexer->at++;
	}
}

struct fg_lexer fg_lexer_start(struct fg_span text, unsigned syntax, fg_comments *comments)
{
	return (struct fg_lexer){ .at = text.text,
				  .end = text.text + text.length,
				  .syntax = syntax,
				  .comments = comments };
}

struct fg_token fg_lexer_next(struct fg_lexer *lexer)
{
	struct fg_token token = { 0 };

	if (!lexer->last.line && looking_at(lexer, FG_BOM))
		lexer->at += strlen(FG_BOM);
	skip_space(lexer, &token);
	token.span.text = lexer->at;
	token.line = lexer->line_ends + 1;
	token.indent = lexer->indent;
	if (lexer->at < lexer->end)
		read_token(lexer, &token);
	token.end_line = lexer->line_ends + 1;
	lexer->last = token;
	return token;
}
