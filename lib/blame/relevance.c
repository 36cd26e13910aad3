#include "blame/relevance.h"

#include "base/text.h"
#include "git/paths.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MENTION_LIMIT = 1000, NAME_LIMIT = 1024 };

/* The next run of letters, digits and `also`, as a new string; NULL at the end of the text. */
static char *next_word(const char **text, const char *also)
{
	const char *start = NULL;

	for (;; (*text)++) {
		unsigned char byte = (unsigned char)**text;
		bool inside = byte && (isalnum(byte) || byte >= 0x80 || strchr(also, byte));

		if (inside && !start)
			start = *text;
		if (!inside && start)
			return fg_strndup(start, FG_MIN((size_t)(*text - start), NAME_LIMIT));
		if (!byte)
			return NULL;
	}
}

/* In place: each run of `separators` becomes one slash, and leading "./" and "../" go. */
static char *to_slashes(char *word, const char *separators)
{
	char *to = word;

	for (const char *from = word; *from; from++) {
		if (!strchr(separators, *from))
			*to++ = *from;
		else if (to == word || to[-1] != '/')
			*to++ = '/';
	}
	*to = '\0';
	while (fg_starts_with(word, "./") || fg_starts_with(word, "../"))
		word = strchr(word, '/') + 1;
	return word;
}

static void note_paths(struct fg_relevance *relevance, const char *text)
{
	for (char *word; (word = next_word(&text, "_-+@./\\")); free(word)) {
		char *path = to_slashes(word, "/\\");

		while (fg_ends_with(path, "."))
			path[strlen(path) - 1] = '\0';
		if (strchr(fg_file_name(path), '.') && relevance->mentioned.count < MENTION_LIMIT &&
		    !fg_strings_have(&relevance->mentioned, path))
			fg_strings_add(&relevance->mentioned, path);
	}
}

static void note_words(struct fg_relevance *relevance, const char *text)
{
	for (char *word; (word = next_word(&text, "_")); free(word)) {
		fg_lowercase(word);
		fg_map_adds(&relevance->words, word);
	}
}

/* "tests.test_cart.Total::test_sum" may be in tests/test_cart/Total, tests/test_cart or tests. */
static void note_modules(struct fg_relevance *relevance, const char *id)
{
	const char *end = strstr(id, "::");
	char *name = fg_strndup(id, FG_MIN(end ? (size_t)(end - id) : strlen(id), NAME_LIMIT));

	name[strcspn(name, "$[(")] = '\0';
	if (!*relevance->file && strchr(name, '/') && strchr(fg_file_name(name), '.')) {
		free(relevance->file);
		relevance->file = fg_strdup(name);
	}
	char *module = to_slashes(name, "./\\");

	for (char *slash = module + strlen(module); slash; slash = strrchr(module, '/')) {
		*slash = '\0';
		fg_map_adds(&relevance->modules, module);
	}
	free(name);
}

void fg_relevance_init(struct fg_relevance *relevance, const char *test, const char *file)
{
	*relevance = (struct fg_relevance){ .file = fg_strdup(file) };
	note_modules(relevance, test);
}

void fg_relevance_add_failure(struct fg_relevance *relevance, const char *message,
			      const char *detail)
{
	note_paths(relevance, message);
	note_paths(relevance, detail);
	note_words(relevance, message);
}

/* 0 if the path is not the test's file, and more for a closer fit. */
static size_t fit(const struct fg_relevance *relevance, const char *path)
{
	if (fg_equal(path, relevance->file))
		return SIZE_MAX;
	if (fg_path_ends_with(path, relevance->file) || fg_path_ends_with(relevance->file, path))
		return NAME_LIMIT + FG_MIN(strlen(path), strlen(relevance->file));
	char *module = fg_path_module(path);
	size_t best = 0;

	/* A package's __init__.py holds no test. */
	if (fg_starts_with(fg_file_name(path), fg_file_name(module)))
		for (uint32_t i = 0; i < fg_map_count(&relevance->modules) && !best; i++)
			if (fg_path_ends_with(module, fg_map_key(&relevance->modules, i)))
				best = strlen(fg_map_key(&relevance->modules, i));
	free(module);
	return best;
}

const char *fg_relevance_find_test_file(const struct fg_relevance *relevance,
					const fg_strings *paths)
{
	const char *found = NULL;
	size_t best = 0;

	for (size_t i = 0; i < paths->count; i++) {
		size_t closeness = fit(relevance, paths->items[i]);

		if (closeness >= best)
			found = closeness > best ? paths->items[i] : NULL;
		best = FG_MAX(best, closeness);
	}
	return found;
}

static void note_import(struct fg_relevance *relevance, const char *module)
{
	module += strspn(module, "/");
	fg_map_adds(&relevance->imported, module);
	fg_map_adds(&relevance->tails, fg_path_tail(module));
}

/* A quoted import is a path, with or without its extension. */
static void note_quoted_import(struct fg_relevance *relevance, const char *text)
{
	char *word = next_word(&text, "_-./");

	if (!word)
		return;
	const char *path = to_slashes(word, "/");
	char *module = fg_path_module(path);

	note_import(relevance, path);
	note_import(relevance, module);
	free(module);
	free(word);
}

/* "from a.b import c, d" and "use a::b::{c, d}" may each load a/b, a/b/c and a/b/d. */
static void note_named_imports(struct fg_relevance *relevance, const char *text)
{
	char *first = NULL;

	for (char *word; (word = next_word(&text, "_.:\\")); free(word)) {
		char *name = to_slashes(word, ".:\\");

		if (fg_equal(name, "import") || fg_equal(name, "static"))
			continue;
		if (fg_ends_with(name, "/"))
			name[strlen(name) - 1] = '\0';
		if (first) {
			char *inner = fg_format("%s/%s", first, name);

			note_import(relevance, inner);
			free(inner);
		} else {
			first = fg_strdup(name);
			note_import(relevance, name);
		}
	}
	free(first);
}

static void note_line(struct fg_relevance *relevance, const char *line)
{
	static const char *const keywords[] = { "import ",  "from ",   "use ",	 "using ",
						"#include", "require", "} from " };
	const char *call = strstr(line, "require(");

	for (size_t i = 0; i < FG_LENGTH(keywords) && !call; i++)
		if (fg_starts_with(line, keywords[i]))
			call = line + strlen(keywords[i]);
	if (!call)
		return;
	const char *quote = strpbrk(call, "\"'<");

	if (quote)
		note_quoted_import(relevance, quote);
	else
		note_named_imports(relevance, call);
}

void fg_relevance_add_test_file(struct fg_relevance *relevance, const char *path,
				const char *source)
{
	free(relevance->found);
	relevance->found = fg_strdup(path);
	while (*source) {
		size_t length = strcspn(source, "\n");
		char *line = fg_strndup(source, FG_MIN(length, NAME_LIMIT));

		note_line(relevance, fg_trim(line));
		free(line);
		source += length + (source[length] == '\n');
	}
}

void fg_relevance_release(struct fg_relevance *relevance)
{
	free(relevance->file);
	free(relevance->found);
	fg_strings_release(&relevance->mentioned);
	fg_map_release(&relevance->modules);
	fg_map_release(&relevance->words);
	fg_map_release(&relevance->imported);
	fg_map_release(&relevance->tails);
}
