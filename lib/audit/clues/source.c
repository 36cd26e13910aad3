#include "audit/clues/source.h"

#include "git/git.h"
#include "io/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LINES = 120, MAX_FILE = 4 << 20 };

/* The last part of the id, without parameters. A Go subtest stands inside its parent. */
static char *name_of(const char *test)
{
	char *name = fg_strdup(test), *start = name;

	name[strcspn(name, "[")] = '\0';
	for (char *at = name; *at; at++)
		if (fg_starts_with(at, "::") || fg_starts_with(at, " > "))
			start = at + 2;
	if (fg_starts_with(start, "Test"))
		start[strcspn(start, "/")] = '\0';
	char *own = fg_strdup(fg_trim(start));

	free(name);
	return own;
}

/* Of the files that hold the name, the one that the id names, or else the only one. May be NULL. */
static char *find_file(const char *test, const char *name)
{
	struct fg_git git = { .folder = "." };
	const char *chosen = NULL;
	long count = 0;

	fg_git(&git, "grep", "-zlIwF", "-e", name, NULL);
	for (const char *path = NULL; (path = fg_git_field(&git.out, path));) {
		char *stem = fg_strndup(fg_file_name(path), strcspn(fg_file_name(path), "."));
		bool named = *stem && strstr(test, stem);

		free(stem);
		chosen = named || !count++ ? path : NULL;
		if (named)
			break;
	}
	char *file = chosen ? fg_strdup(chosen) : NULL;

	fg_git_release(&git);
	return file;
}

static bool has_word(const char *line, const char *name)
{
	const char *at = strstr(line, name), *end = at ? at + strlen(name) : NULL;

	return at && !isalnum((unsigned char)*end) && *end != '_' &&
	       !strchr("#/*", line[strspn(line, " \t")]);
}

static void add_block(struct fg_buf *out, char *text, const char *name)
{
	size_t depth = 0, lines = 0;

	for (char *line; lines < MAX_LINES && (line = strsep(&text, "\n"));) {
		size_t indent = strspn(line, " \t\r");

		if (!line[indent] || (!lines && !has_word(line, name)))
			continue;
		if (lines && indent <= depth && line[indent] != ')')
			return;
		if (!lines++)
			depth = indent;
		else
			fg_buf_addf(out, "%s\n", line + indent);
	}
}

char *fg_test_source(const char *test, const char *file)
{
	char *name = name_of(test);
	char *path = !*name ? NULL : fg_is_file(file) ? fg_strdup(file) : find_file(test, name);
	struct fg_buf text = { 0 }, block = { 0 };

	if (path && fg_is_file(path) && fg_file_size(path) <= MAX_FILE) {
		fg_read_file(path, &text);
		add_block(&block, text.data, name);
	}
	fg_buf_release(&text);
	free(path);
	free(name);
	return fg_buf_take(&block);
}
