#include "llm/tasks/patch_sources.h"

#include "io/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_POLLUTERS = 3, MOST_GUESSES = 2, SHORTEST_STEM = 3 };

static bool in_word(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_';
}

/* "cart" for src/cart.test.js, and for cart/__init__.py or cart/index.js. The caller frees it. */
static char *stem_of(const char *path)
{
	const char *name = fg_file_name(path);

	if (name > path && FG_STARTS_WITH_ANY(name, "__init__.", "index.", "mod."))
		for (name--; name > path && name[-1] != '/';)
			name--;
	return fg_strndup(name, strcspn(name, "./"));
}

static bool has_word(const char *text, const char *word)
{
	for (const char *at = text; *word && (at = strstr(at, word)); at++)
		if ((at == text || !in_word(at[-1])) && !in_word(at[strlen(word)]))
			return true;
	return false;
}

/* "test_big" for test_io.TestRead::test_big[1]. The caller frees it. */
static char *function_of(const char *id)
{
	size_t length = strcspn(id, "[\n");

	for (const char *gap; (gap = strstr(id, "::")) && (size_t)(gap - id) < length; id = gap + 2)
		length -= (size_t)(gap - id) + 2;
	return fg_strndup(id, FG_MIN(length, strcspn(id, "/(")));
}

/* Of the files that have the test's name in them, those that its id names too are surely right. */
static void find_test(fg_llm_patch_sources *found, struct fg_git *git, const char *revision,
		      const char *id, struct fg_arena *arena)
{
	char *name = function_of(id);
	fg_llm_patch_sources named = { 0 }, others = { 0 };

	if (*name && fg_git(git, "grep", "-I", "-F", "-w", "-n", "-z", "--no-column", "--no-color",
			    "-e", name, revision, NULL)) {
		/* Each line is REVISION:PATH, a NUL, its number, a NUL and its text. */
		const char *end = git->out.data + git->out.length, *last = "";

		for (const char *at = git->out.data; at && at + strlen(at) < end;) {
			const char *path = at + strlen(revision) + 1, *number = at + strlen(at) + 1;
			char *stem = stem_of(path);
			fg_llm_patch_sources *list = has_word(id, stem) ? &named : &others;

			if (!fg_equal(path, last))
				FG_LIST_ADD(
					arena, *list,
					(struct fg_llm_patch_source){ fg_arena_strdup(arena, path),
								      strtol(number, NULL, 10) });
			free(stem);
			last = path;
			at = memchr(number, '\n', (size_t)(end - number));
			at += at != NULL;
		}
	}
	if (!named.count)
		named = others;
	for (size_t i = 0; i < FG_MIN(named.count, MOST_GUESSES); i++)
		FG_LIST_ADD(arena, *found, named.items[i]);
	free(name);
}

fg_llm_patch_sources fg_llm_patch_find_tests(struct fg_git *git, const char *revision,
					     const struct fg_finding *finding,
					     struct fg_arena *arena)
{
	fg_llm_patch_sources found = { 0 };

	find_test(&found, git, revision, finding->test, arena);
	for (size_t i = 0; i < FG_MIN(finding->polluters.count, MOST_POLLUTERS); i++)
		find_test(&found, git, revision, finding->polluters.items[i], arena);
	return found;
}

static bool imports(const char *text, const char *stem)
{
	char *copy = fg_strdup(text), *rest = copy;
	bool found = false;

	for (char *line; !found && (line = strsep(&rest, "\n"));) {
		line = fg_trim(line);
		found = has_word(line, stem) &&
			(FG_STARTS_WITH_ANY(line, "import ", "from ", "} from ", "use ",
					    "#include") ||
			 strstr(line, "require"));
	}
	free(copy);
	return found;
}

/* As test_cart.py, cart_test.go and CartTest.java are. */
static bool is_named_after(const char *test_path, const char *stem)
{
	const char *name = fg_file_name(test_path), *at = strstr(name, stem);

	return at && (at == name || !isalnum((unsigned char)at[-1])) &&
	       !islower((unsigned char)at[strlen(stem)]);
}

bool fg_llm_patch_test_uses(const char *test_path, const char *text, const char *path)
{
	const char *extension = strrchr(fg_file_name(test_path), '.');

	if (!extension || !fg_ends_with(path, extension))
		return false;
	char *stem = stem_of(path);
	bool uses = strlen(stem) >= SHORTEST_STEM && (is_named_after(test_path, stem) ||
						      (strstr(text, stem) && imports(text, stem)));

	free(stem);
	return uses;
}
