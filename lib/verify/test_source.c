#include "verify/test_source.h"

#include "lint/parse/parser.h"

#include <stdlib.h>
#include <string.h>

/* Assertions of kinds that the linter has no use for. */
static struct fg_regex other_assertion = {
	.source = "\\b(?:raises|warns|assertRaises\\w*|assert_(?:called|not|any|has)\\w*)\\(|"
		  "^(?:assert|require)\\.\\w+\\(|^raise AssertionError|^(?:pytest|self)\\.fail\\(|"
		  "^[tb]\\.(?:Fatal|Error|Fail)|[>{)]\\s?(?:expect|assert(?:\\.\\w+)?)\\("
};
static struct fg_regex branch = {
	.source = "^(?:if|elif|else|unless|switch|case|match|except|catch)\\b"
};
static struct fg_regex try_block = { .source = "^(?:try|begin)\\b|\\bsuppress\\(" };
static struct fg_regex iterates = { .source = "\\.(?:forEach|times|each\\w*|upto)\\b" };
static struct fg_regex long_string = { .source = "~{40}" };

/* What the statements of one block have in common. */
typedef FG_ARRAY(struct fg_test_statement) block_contexts;

static char *copy_span(struct fg_arena *arena, const char *text, size_t length)
{
	return fg_arena_format(arena, "%.*s", (int)length, text);
}

static const char *skip_lines(const char *at, long count)
{
	for (; count > 0 && *at; count--)
		at += strcspn(at, "\n"), at += *at == '\n';
	return at;
}

static void describe_blocks(block_contexts *contexts, const struct fg_outline *outline,
			    struct fg_arena *arena)
{
	FG_PUSH(*contexts, (struct fg_test_statement){ .test = "" });
	for (uint32_t i = 1; i < outline->blocks.count; i++) {
		const struct fg_block *block = &outline->blocks.items[i];
		const struct fg_statement *header = &outline->statements.items[block->header];
		struct fg_test_statement context = contexts->items[header->block];
		const char *code = copy_span(arena, header->code.text, header->code.length);

		context.opens_test = block->kind == FG_BLOCK_TEST && !*context.test;
		if (context.opens_test)
			context.test = fg_arena_strdup(arena, block->name ? block->name : code);
		if (block->kind >= FG_BLOCK_FUNCTION && !fg_starts_with(code, "with ")) {
			context.function = i;
			context.direct = context.opens_test;
		}
		context.is_loop =
			block->kind == FG_BLOCK_LOOP ||
			(block->kind == FG_BLOCK_FUNCTION && fg_regex_matches(&iterates, code));
		context.branches += context.is_loop || fg_regex_matches(&branch, code);
		context.tries += fg_regex_matches(&try_block, code);
		FG_PUSH(*contexts, context);
	}
}

/* In Go an assertion is a branch that starts by failing the test. */
static bool is_assertion(struct fg_language *language, const struct fg_outline *outline, size_t at,
			 const char *code)
{
	const struct fg_statement *statement = &outline->statements.items[at];

	return fg_language_has(language, "assertion", statement->code) ||
	       fg_regex_matches(&other_assertion, code) ||
	       (statement->opens_block && at + 1 < outline->statements.count &&
		fg_language_has(language, "branch", statement->code) &&
		fg_language_has(language, "failure", statement[1].code));
}

static void read_outline(struct fg_test_source *source, struct fg_language *language,
			 struct fg_arena *arena)
{
	struct fg_outline outline;
	block_contexts contexts = { 0 };
	const char *start = source->text;
	long line = 1;

	fg_parse_outline(&outline, language, fg_span_of(source->text));
	describe_blocks(&contexts, &outline, arena);
	for (size_t i = 0; i < outline.statements.count; i++) {
		const struct fg_statement *parsed = &outline.statements.items[i];
		struct fg_test_statement statement = contexts.items[parsed->block];

		start = skip_lines(start, parsed->line - line);
		line = statement.line = parsed->line;
		statement.opens_test = statement.is_loop = false;
		statement.code = copy_span(arena, parsed->code.text, parsed->code.length);
		statement.text = copy_span(arena, parsed->text, parsed->code.length);
		if (parsed->truncated || fg_regex_matches(&long_string, statement.code))
			statement.text = copy_span(
				arena, start,
				(size_t)(skip_lines(start, parsed->end_line - line + 1) - start));
		statement.is_assertion = is_assertion(language, &outline, i, statement.code);
		FG_LIST_ADD(arena, source->statements, statement);
	}
	for (size_t i = 1; i < outline.blocks.count; i++) {
		struct fg_test_statement *header =
			&source->statements.items[outline.blocks.items[i].header];

		header->is_loop |= contexts.items[i].is_loop;
		header->opens_test |= contexts.items[i].opens_test;
		if (contexts.items[i].opens_test)
			header->test = contexts.items[i].test;
	}
	free(contexts.items);
	fg_outline_release(&outline);
}

static void read_lines(struct fg_test_source *source, struct fg_arena *arena)
{
	long number = 1;

	for (const char *at = source->text; *at; at = skip_lines(at, 1), number++) {
		const char *text = fg_trim(copy_span(arena, at, strcspn(at, "\n")));

		if (*text && !FG_STARTS_WITH_ANY(text, "# ", "//"))
			FG_LIST_ADD(
				arena, source->statements,
				(struct fg_test_statement){
					.text = text, .code = text, .test = "", .line = number });
	}
}

/* Pairs statements that have the same text and, if `by_test`, lie in the same test. */
static void pair_up(struct fg_test_file *file, bool by_test)
{
	struct fg_test_statement *old = file->before.statements.items;
	size_t count = file->before.statements.count;
	struct fg_map keys = { 0 };
	/* For each key a list of its statements, in order. An index is stored plus one. */
	size_t *first = fg_alloc(count + 1, sizeof(size_t)),
	       *next = fg_alloc(count + 1, sizeof(size_t));

	for (size_t i = count; i--;) {
		if (old[i].twin)
			continue;
		uint32_t key =
			fg_map_addf(&keys, "%s\n%s", by_test ? old[i].test : "", old[i].text);

		next[i] = first[key];
		first[key] = i + 1;
	}
	for (size_t i = 0; i < file->after.statements.count; i++) {
		struct fg_test_statement *new = &file->after.statements.items[i];
		uint32_t key = fg_map_findf(&keys, "%s\n%s", by_test ? new->test : "", new->text);

		if (new->twin || key == FG_NONE || !first[key])
			continue;
		new->twin = &old[first[key] - 1];
		old[first[key] - 1].twin = new;
		first[key] = next[first[key] - 1];
	}
	free(first);
	free(next);
	fg_map_release(&keys);
}

void fg_test_file_read(struct fg_test_file *file, const char *path, const char *before,
		       const char *after, struct fg_arena *arena)
{
	struct fg_language language;

	*file = (struct fg_test_file){ .path = fg_arena_strdup(arena, path),
				       .language = fg_language_of_path(path),
				       .before.text = fg_arena_strdup(arena, before),
				       .after.text = fg_arena_strdup(arena, after) };
	if (file->language) {
		fg_language_load(&language, file->language);
		read_outline(&file->before, &language, arena);
		read_outline(&file->after, &language, arena);
		fg_language_release(&language);
	} else {
		read_lines(&file->before, arena);
		read_lines(&file->after, arena);
	}
	pair_up(file, true);
	pair_up(file, false);
}

static bool shows_output(const char *line)
{
	line += strspn(line, " \t\r");
	return !strchr("\n", *line) && !FG_STARTS_WITH_ANY(line, ">>>", "\"\"\"", "'''");
}

char *fg_doctests_as_test(const char *source)
{
	struct fg_buf out = { 0 };
	bool in_example = false;

	fg_buf_adds(&out, "def test_examples():");
	for (const char *at = skip_lines(source, 1); *at; at = skip_lines(at, 1)) {
		const char *line = at + strspn(at, " \t");
		bool starts = fg_starts_with(line, ">>> ");

		in_example = starts || (in_example && shows_output(line));
		fg_buf_adds(&out, "\n");
		if (!in_example)
			continue;
		line += starts ? strlen(">>> ") : 0;
		fg_buf_adds(&out, !starts || shows_output(skip_lines(at, 1)) ? " assert " : " ");
		/* A directive such as +SKIP stands in a comment. */
		for (; !strchr("\r\n", *line); line++)
			fg_buf_add(&out, *line == '#' ? " " : line, 1);
	}
	return fg_buf_take(&out);
}

bool fg_test_name_fits(const char *name, const char *id)
{
	for (const char *at = id; at && *name && (at = strstr(at, name)); at++)
		if ((at == id || strchr(": .#", at[-1])) && strchr("[/(", at[strlen(name)]))
			return true;
	return false;
}
