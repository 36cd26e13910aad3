#include "lint/parse/test_id.h"

#include "io/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { NESTING_LIMIT = 16, MANIFEST_LIMIT = 8192 };

static size_t stem_length(const char *path)
{
	const char *dot = strrchr(path, '.');

	return dot ? (size_t)(dot - path) : strlen(path);
}

static void add_replacing(struct fg_buf *out, const char *text, size_t length, char byte,
			  const char *replacement)
{
	for (size_t i = 0; i < length; i++)
		if (text[i] == byte)
			fg_buf_adds(out, replacement);
		else
			fg_buf_addc(out, text[i]);
}

static bool add_manifest_name(struct fg_buf *out, struct fg_language *language, const char *path)
{
	char text[MANIFEST_LIMIT];
	struct fg_language_match found;
	struct stat status;
	FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;

	if (!file)
		return false;
	struct fg_span start = { text, fread(text, 1, sizeof(text), file) };

	fclose(file);
	if (!fg_language_find(language, "manifest-name", start, 0, &found))
		return false;
	fg_buf_add(out, found.first.text, found.first.length);
	return true;
}

/* Adds the project's name from the nearest manifest. Returns `path` relative to that manifest. */
static const char *add_project(struct fg_buf *out, struct fg_language *language, const char *root,
			       const char *path)
{
	for (size_t length = strlen(path) + 1; length--;) {
		if (length && path[length - 1] != '/')
			continue;
		char *manifest = fg_format("%s/%.*s%s", *path == '/' ? "" : root, (int)length, path,
					   fg_language_value(language, "manifest"));
		bool found = add_manifest_name(out, language, manifest);

		free(manifest);
		if (found)
			return path + length;
	}
	return path;
}

static char *find_unit(struct fg_language *language, const char *root, const char *path)
{
	struct fg_buf unit = { 0 };
	struct fg_language_match found;
	const char *separator = fg_language_value(language, "unit-joint");
	const char *rest = add_project(&unit, language, root, path);

	if (fg_language_find(language, "unit-path", fg_span_of(rest), 0, &found) &&
	    found.first.length) {
		fg_buf_adds(&unit, unit.length ? separator : "");
		add_replacing(&unit, found.first.text, found.first.length, '/', separator);
	}
	return fg_buf_take(&unit);
}

void fg_test_id_builder_init(struct fg_test_id_builder *builder, const struct fg_outline *outline,
			     struct fg_language *language, const char *root, const char *path)
{
	const fg_strings *templates = fg_language_values(language, "id-with");

	while (fg_starts_with(path, "./"))
		path += 2;
	*builder = (struct fg_test_id_builder){ outline, path, fg_language_value(language, "id"),
						NULL };
	for (size_t i = 0; templates && i < templates->count; i++) {
		const char *id_template = templates->items[i];
		size_t length = strcspn(id_template, " ");

		if (fg_map_find(&outline->modules, id_template, length) != FG_NONE ||
		    (*id_template == '*' && strlen(path) >= length &&
		     !strncmp(path + strlen(path) - (length - 1), id_template + 1, length - 1)))
			builder->id_template = id_template + length + 1;
	}
	if (fg_language_values(language, "manifest"))
		builder->unit = find_unit(language, root, path);
}

void fg_test_id_builder_release(struct fg_test_id_builder *builder)
{
	free(builder->unit);
}

/* A test, then the tests and groups around it. */
struct nesting {
	const struct fg_block *blocks[NESTING_LIMIT];
	size_t count;
};

static void add_names(struct fg_buf *out, const struct nesting *nesting, bool groups, bool tests,
		      struct fg_span separator)
{
	size_t start = out->length;

	for (size_t i = nesting->count; i--;) {
		const struct fg_block *block = nesting->blocks[i];

		if (!(block->kind == FG_BLOCK_TEST ? tests : groups))
			continue;
		/* RSpec writes Cart#total and Cart.new without a space. */
		if (out->length > start &&
		    !(*separator.text == '#' && strchr("#.", *block->name))) {
			bool marked = *separator.text == '#';

			fg_buf_add(out, separator.text + marked, separator.length - marked);
		}
		add_replacing(out, block->name, strlen(block->name), ' ',
			      *separator.text == '/' ? "_" : " ");
	}
}

static void add_field(struct fg_buf *out, const struct fg_test_id_builder *builder,
		      const struct nesting *nesting, const char *field)
{
	struct fg_span name = { field, strcspn(field, "|}") };
	const char *after = field + name.length + (field[name.length] == '|');
	struct fg_span separator = { after, strcspn(after, "}") };
	const char *path = builder->path;

	if (fg_span_in_list(name, "file"))
		fg_buf_adds(out, path);
	else if (fg_span_in_list(name, "basename"))
		fg_buf_adds(out, fg_file_name(path));
	else if (fg_span_in_list(name, "dotted"))
		add_replacing(out, path, stem_length(path), '/', ".");
	else if (fg_span_in_list(name, "unit"))
		fg_buf_adds(out, builder->unit ? builder->unit : "");
	else if (fg_span_in_list(name, "package"))
		fg_buf_adds(out, builder->outline->package ? builder->outline->package : "");
	else
		add_names(out, nesting, !fg_span_in_list(name, "test"),
			  !fg_span_in_list(name, "groups"), separator);
}

/* An empty field is left out with the text before it, or the text after it if it comes first. */
static char *fill_template(const struct fg_test_id_builder *builder, const struct nesting *nesting)
{
	struct fg_buf id = { 0 }, valid = { 0 };

	for (const char *at = builder->id_template, *field; (field = strchr(at, '{'));
	     at = field + strcspn(field, "}") + 1) {
		size_t start = id.length;

		if (start || at == builder->id_template)
			fg_buf_add(&id, at, field - at);
		size_t before = id.length;

		add_field(&id, builder, nesting, field + 1);
		if (id.length == before)
			fg_buf_cut(&id, start);
	}
	fg_buf_add_utf8(&valid, fg_buf_text(&id), id.length);
	fg_buf_release(&id);
	return fg_buf_take(&valid);
}

char *fg_test_id_build(const struct fg_test_id_builder *builder, uint32_t test)
{
	const struct fg_block *blocks = builder->outline->blocks.items;
	struct nesting nesting = { 0 };
	size_t depth = 0;

	for (uint32_t at = test; at; at = blocks[at].scope) {
		if (++depth > NESTING_LIMIT)
			return fg_strdup("");
		if (blocks[at].name)
			nesting.blocks[nesting.count++] = &blocks[at];
		else
			nesting.count = 0; /* a subtest with a computed name goes by its parent's */
	}
	if (!nesting.count || nesting.blocks[0]->kind != FG_BLOCK_TEST)
		return fg_strdup("");
	return fill_template(builder, &nesting);
}
