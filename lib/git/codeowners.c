#include "git/codeowners.h"

#include "base/map.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 64 };

static size_t split(char *path, char *parts[MAX_DEPTH])
{
	size_t count = 0;
	char *rest;

	for (char *part = strtok_r(path, "/", &rest); part && count < MAX_DEPTH;
	     part = strtok_r(NULL, "/", &rest))
		parts[count++] = part;
	return count;
}

/* As in .gitignore, except that a last part of "*" does not reach into subfolders. */
static bool matches(char *pattern, bool is_gitlab, char *const *names, size_t depth)
{
	const char *slash = strchr(pattern, '/');
	bool anchored = is_gitlab ? *pattern == '/' : slash && slash[1],
	     folder = fg_ends_with(pattern, "/");
	bool shallow = fg_ends_with(pattern, "/*");
	bool reached[MAX_DEPTH + 1]; /* reached[n]: the pattern so far matches the first n names */
	char *parts[MAX_DEPTH];
	size_t count = split(pattern, parts);

	for (size_t n = 0; n <= depth; n++)
		reached[n] = !n || !anchored;
	for (size_t i = 0; i < count; i++) {
		bool any = fg_equal(parts[i], "**");

		for (size_t n = 1; any && n <= depth; n++)
			reached[n] |= reached[n - 1];
		for (size_t n = depth; !any && n; n--)
			reached[n] = reached[n - 1] && !fnmatch(parts[i], names[n - 1], 0);
		reached[0] &= any;
	}
	for (size_t n = 0; !shallow && n < depth; n++)
		if (reached[n])
			return true;
	return reached[depth] && !folder;
}

/* Ends the word at *rest and moves past it. A backslash escapes a space. */
static char *cut_word(char **rest)
{
	char *word = *rest + strspn(*rest, " \t"), *end = word;

	while (*end && !isblank((unsigned char)*end))
		end += *end == '\\' && end[1] ? 2 : 1;
	*rest = end + (*end != '\0');
	*end = '\0';
	return word;
}

static bool is_handle(const char *word)
{
	size_t length = 1;

	if (*word != '@')
		return false;
	while (isalnum((unsigned char)word[length]) ||
	       (word[length] && strchr("-_./", word[length])))
		length++;
	return length > 1 && length < 200 && !word[length];
}

/* If the line is "[Name]", "^[Name]" or "[Name][2]", returns the name and moves past it all. */
static char *cut_heading(char **line)
{
	char *start = *line + strspn(*line, " \t");

	start += *start == '^';
	char *end = *start == '[' ? strchr(start, ']') : NULL;

	if (!end)
		return NULL;
	*end++ = '\0';
	*line = end + (*end == '[' ? strcspn(end, " \t") : 0);
	return fg_lowercase(start + 1);
}

static void add_owners(const char *rule, fg_strings *owners)
{
	char *copy = fg_strdup(rule), *rest = copy;

	for (char *word; *(word = cut_word(&rest)) && *word != '#';)
		if (is_handle(word) && !fg_strings_have(owners, word))
			fg_strings_add(owners, word);
	free(copy);
}

void fg_codeowners_find(const char *codeowners, enum fg_codeowners_dialect dialect,
			const char *path, fg_strings *owners)
{
	char *text = fg_strdup(codeowners), *file = fg_strdup(path), *names[MAX_DEPTH], *line;
	char *rest = text + (fg_starts_with(text, FG_BOM) ? strlen(FG_BOM) : 0);
	bool is_gitlab = dialect == FG_CODEOWNERS_GITLAB;
	size_t depth = split(file, names);
	struct section {
		const char *owners;
		bool excluded;
	};
	FG_ARRAY(struct section) sections = { 0 };
	struct fg_map headings = { 0 };
	uint32_t current = fg_map_adds(&headings, "");
	const char *default_owners = "";

	FG_PUSH(sections, (struct section){ "", false });
	while ((line = strsep(&rest, "\r\n"))) {
		const char *heading = is_gitlab ? cut_heading(&line) : NULL;

		if (heading) {
			default_owners = line;
			if ((current = fg_map_adds(&headings, heading)) == sections.count)
				FG_PUSH(sections, (struct section){ "", false });
			continue;
		}
		char *pattern = cut_word(&line);
		bool excludes = is_gitlab && *pattern == '!';

		if (!*pattern || *pattern == '#' ||
		    !matches(pattern + excludes, is_gitlab, names, depth))
			continue;
		sections.items[current].excluded |= excludes;
		sections.items[current].owners = strchr(line, '@') ? line : default_owners;
	}
	for (size_t i = 0; i < sections.count; i++)
		if (!sections.items[i].excluded)
			add_owners(sections.items[i].owners, owners);
	fg_map_release(&headings);
	free(sections.items);
	free(text);
	free(file);
}
