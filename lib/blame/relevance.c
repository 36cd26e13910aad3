#include "blame/relevance.h"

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

static void note_paths(struct fg_relevance *clues, struct fg_map *seen, const char *text)
{
	for (char *word; (word = next_word(&text, "_-+@./\\")); free(word)) {
		char *path = to_slashes(word, "/\\");

		while (fg_ends_with(path, "."))
			path[strlen(path) - 1] = '\0';
		if (strchr(fg_path_name(path), '.') && clues->mentioned.count < MENTION_LIMIT &&
		    fg_map_adds(seen, path) == clues->mentioned.count)
			fg_strings_add(&clues->mentioned, path);
	}
}

static void note_words(struct fg_relevance *clues, const char *text)
{
	for (char *word; (word = next_word(&text, "_")); free(word)) {
		for (char *letter = word; *letter; letter++)
			*letter = (char)tolower((unsigned char)*letter);
		fg_map_adds(&clues->words, word);
	}
}

/* "tests.test_cart.TestTotal::test_sum" may live in tests/test_cart/TestTotal or tests/test_cart.
 */
static void note_modules(struct fg_relevance *clues, const char *id)
{
	const char *end = strstr(id, "::");
	char *name = fg_strndup(id, FG_MIN(end ? (size_t)(end - id) : strlen(id), NAME_LIMIT));

	name[strcspn(name, "$[(")] = '\0';
	if (!*clues->file && strchr(name, '/') && strchr(fg_path_name(name), '.')) {
		free(clues->file);
		clues->file = fg_strdup(name);
	}
	char *module = to_slashes(name, "./\\");

	for (char *slash = module + strlen(module); slash; slash = strrchr(module, '/')) {
		*slash = '\0';
		fg_map_adds(&clues->modules, module);
	}
	free(name);
}

void fg_relevance_init(struct fg_relevance *clues, const cJSON *test)
{
	fg_time onset = fg_json_time(test, "onset.time");
	struct fg_map seen = { 0 };
	const cJSON *signature;

	*clues = (struct fg_relevance){ .file = fg_strdup(fg_json_text(test, "file")) };
	note_modules(clues, fg_json_text(test, "test"));
	cJSON_ArrayForEach (signature, fg_json_get(test, "signatures")) {
		fg_time last = fg_json_time(signature, "last");

		/* How it used to flake says nothing of this break. */
		if (last != FG_NO_TIME && last < onset)
			continue;
		note_paths(clues, &seen, fg_json_text(signature, "message"));
		note_paths(clues, &seen, fg_json_text(signature, "detail"));
		note_words(clues, fg_json_text(signature, "message"));
	}
	fg_map_release(&seen);
}

/* 0 if the path is not the test's file, and more for a closer fit. */
static size_t fit(const struct fg_relevance *clues, const char *path)
{
	if (fg_equal(path, clues->file))
		return SIZE_MAX;
	if (fg_path_ends_with(path, clues->file) || fg_path_ends_with(clues->file, path))
		return NAME_LIMIT + FG_MIN(strlen(path), strlen(clues->file));
	char *module = fg_path_module(path);
	size_t best = 0;

	/* A package's __init__.py holds no test. */
	if (fg_starts_with(fg_path_name(path), fg_path_name(module)))
		for (uint32_t i = 0; i < fg_map_count(&clues->modules) && !best; i++)
			if (fg_path_ends_with(module, fg_map_key(&clues->modules, i)))
				best = strlen(fg_map_key(&clues->modules, i));
	free(module);
	return best;
}

const char *fg_relevance_find_test_file(const struct fg_relevance *clues, const fg_strings *paths)
{
	const char *found = NULL;
	size_t best = 0;

	for (size_t i = 0; i < paths->count; i++) {
		size_t closeness = fit(clues, paths->items[i]);

		if (closeness >= best)
			found = closeness > best ? paths->items[i] : NULL;
		best = FG_MAX(best, closeness);
	}
	return found;
}

static void note_import(struct fg_relevance *clues, const char *module)
{
	module += strspn(module, "/");
	fg_map_adds(&clues->imported, module);
	fg_map_adds(&clues->tails, fg_path_tail(module));
}

/* A quoted import is a path, with or without its extension. */
static void note_quoted_import(struct fg_relevance *clues, const char *text)
{
	char *word = next_word(&text, "_-./");

	if (!word)
		return;
	const char *path = to_slashes(word, "/");
	char *module = fg_path_module(path);

	note_import(clues, path);
	note_import(clues, module);
	free(module);
	free(word);
}

/* "from a.b import c, d" and "use a::b::{c, d}" may each load a/b, a/b/c and a/b/d. */
static void note_named_imports(struct fg_relevance *clues, const char *text)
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

			note_import(clues, inner);
			free(inner);
		} else {
			first = fg_strdup(name);
			note_import(clues, name);
		}
	}
	free(first);
}

static void note_line(struct fg_relevance *clues, const char *line)
{
	static const char *const leads[] = { "import ",	 "from ",   "use ",   "using ",
					     "#include", "require", "} from " };
	const char *call = strstr(line, "require(");

	for (size_t i = 0; i < FG_LENGTH(leads) && !call; i++)
		if (fg_starts_with(line, leads[i]))
			call = line + strlen(leads[i]);
	if (!call)
		return;
	const char *quote = strpbrk(call, "\"'<");

	if (quote)
		note_quoted_import(clues, quote);
	else
		note_named_imports(clues, call);
}

void fg_relevance_add_test_file(struct fg_relevance *clues, const char *path, const char *source)
{
	free(clues->found);
	clues->found = fg_strdup(path);
	while (*source) {
		size_t length = strcspn(source, "\n");
		char *line = fg_strndup(source, FG_MIN(length, NAME_LIMIT));

		note_line(clues, fg_trim(line));
		free(line);
		source += length + (source[length] == '\n');
	}
}

void fg_relevance_release(struct fg_relevance *clues)
{
	free(clues->file);
	free(clues->found);
	fg_strings_release(&clues->mentioned);
	fg_map_release(&clues->modules);
	fg_map_release(&clues->words);
	fg_map_release(&clues->imported);
	fg_map_release(&clues->tails);
}
