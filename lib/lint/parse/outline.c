#include "lint/parse/outline.h"

#include <stdlib.h>
#include <string.h>

struct fg_span fg_statement_text(const struct fg_statement *statement, struct fg_span part)
{
	if (part.text)
		part.text = statement->text + (part.text - statement->code.text);
	return part;
}

/*
 * Only names that a rule looks for are expanded, so that `expect` stays `expect` whichever library
 * it is imported from.
 */
static void add_alias(struct fg_outline *outline, struct fg_language *language,
		      struct fg_span module, struct fg_span name, struct fg_span alias)
{
	struct fg_buf full = { 0 };
	struct fg_language_match known;

	if (module.length)
		fg_buf_addf(&full, "%.*s.", (int)module.length, module.text);
	fg_buf_add(&full, name.text, name.length);
	for (char *slash = full.data; (slash = strchr(slash, '/'));)
		*slash = '.';
	if (!alias.length)
		for (alias.text = name.text + name.length;
		     alias.text > name.text && fg_span_is_name_byte(alias.text[-1]); alias.text--)
			alias.length++;
	if (fg_language_find(language, "known-name", fg_span_of_buf(&full), 0, &known) &&
	    fg_map_add(&outline->aliases, alias.text, alias.length) == outline->full_names.count)
		FG_PUSH(outline->full_names, fg_strndup(known.all.text, known.all.length));
	fg_buf_release(&full);
}

void fg_outline_add_declarations(struct fg_outline *outline, struct fg_language *language,
				 const struct fg_statement *statement)
{
	struct fg_span text = fg_statement_text(statement, statement->code);
	struct fg_language_match found, item;

	if (!statement->block && !outline->package &&
	    fg_language_find(language, "package", text, 0, &found))
		outline->package = fg_strndup(found.first.text, found.first.length);
	if (!fg_language_find(language, "import", text, 0, &found))
		return;
	struct fg_span module = found.first, names = found.second;

	if (module.length)
		fg_map_add(&outline->modules, module.text, module.length);
	for (size_t at = 0; fg_language_find(language, "import-item", names, at, &item);
	     at = fg_span_end(names, item.all))
		add_alias(outline, language, module, item.first, item.second);
}

static enum fg_block_kind classify(struct fg_language *language, struct fg_span header,
				   bool in_test, bool in_brackets, struct fg_language_match *found)
{
	if (fg_language_find(language, in_test ? "subtest" : "test", header, 0, found))
		return FG_BLOCK_TEST;
	if (!in_test && fg_language_find(language, "group", header, 0, found))
		return FG_BLOCK_GROUP;
	if (!in_brackets && fg_language_has(language, "loop", header))
		return FG_BLOCK_LOOP;
	if ((!in_brackets && fg_language_has(language, "plain", header)) ||
	    fg_language_has(language, "wrapper", header))
		return FG_BLOCK_PLAIN;
	return FG_BLOCK_FUNCTION;
}

static char *read_name(struct fg_language *language, const struct fg_statement *header,
		       struct fg_span part)
{
	struct fg_span name = fg_statement_text(header, part);
	struct fg_buf plain = { 0 };

	if (!name.length || fg_language_has(language, "computed-name", name))
		return NULL;
	for (size_t i = 0; i < name.length; i++) {
		i += name.text[i] == '\\' && i + 1 < name.length;
		if (name.text[i] == '.' && part.text[i] == '.' &&
		    language->syntax & FG_SYNTAX_END_BLOCKS)
			fg_buf_adds(&plain, "::");
		else
			fg_buf_addc(&plain, name.text[i]);
	}
	return fg_buf_take(&plain);
}

uint32_t fg_outline_add_block(struct fg_outline *outline, struct fg_language *language,
			      const struct fg_statement *header, bool in_brackets)
{
	const struct fg_block *parent = &outline->blocks.items[header->block];
	uint32_t number = (uint32_t)outline->blocks.count;
	struct fg_language_match found = { 0 };
	struct fg_block block = {
		.kind = classify(language, header->code, header->test && header->test != FG_NONE,
				 in_brackets, &found),
		.scope = parent->kind >= FG_BLOCK_GROUP ? header->block : parent->scope,
		.test = header->test,
		.first = FG_NONE,
		.first_line = header->line,
	};

	block.direct =
		block.kind == FG_BLOCK_TEST || (header->direct && block.kind <= FG_BLOCK_LOOP);
	block.in_loop =
		block.kind == FG_BLOCK_LOOP || (header->in_loop && block.kind < FG_BLOCK_GROUP);
	if (block.kind >= FG_BLOCK_GROUP) {
		block.name = read_name(language, header, found.first);
		block.test = block.kind == FG_BLOCK_TEST ? number : FG_NONE;
	} else if (block.kind == FG_BLOCK_FUNCTION && !block.test) {
		block.test = FG_NONE;
	}
	FG_PUSH(outline->blocks, block);
	return number;
}

void fg_outline_release(struct fg_outline *outline)
{
	for (size_t i = 0; i < outline->blocks.count; i++)
		free(outline->blocks.items[i].name);
	for (size_t i = 0; i < outline->statements.count; i++)
		free((char *)outline->statements.items[i].code.text);
	free(outline->blocks.items);
	free(outline->statements.items);
	free(outline->comments.items);
	free(outline->package);
	fg_map_release(&outline->modules);
	fg_map_release(&outline->aliases);
	fg_strings_release(&outline->full_names);
}
