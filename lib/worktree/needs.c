#include "worktree/needs.h"

#include "git/git.h"
#include "io/files.h"
#include "worktree/withheld.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { MAX_SCRIPT_SIZE = 1 << 20 };

/* Prose and CI pipelines name secrets that no test reads. */
#define ONLY_CODE                                                                                  \
	":/", ":(top,exclude)*.md", ":(top,exclude)*.rst", ":(top,exclude).github",                \
		":(top,exclude).circleci", ":(top,exclude).buildkite",                             \
		":(top,exclude).gitlab-ci.yml", ":(top,exclude)Jenkinsfile",                       \
		":(top,exclude).flakeguard"

static const char *const credential_errors[] = {
	"access denied",	   "authentication failed",
	"authentication required", "could not load credentials",
	"invalid credentials",	   "locate credentials",
	"missing credentials",	   "no credentials",
	"no password supplied",	   "(publickey",
	"401 unauthorized",	   "error: unauthorized",
};

static bool is_word_byte(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_';
}

/* In any letter case, since libraries fill a field such as database_url from DATABASE_URL. */
static bool has_phrase(const char *text, const char *phrase)
{
	size_t length = strlen(phrase);

	for (const char *at = text; *at; at++)
		if ((at == text || !is_word_byte(at[-1])) && !strncasecmp(at, phrase, length) &&
		    !is_word_byte(at[length]))
			return true;
	return false;
}

static void add(struct fg_needs *needs, const char *name)
{
	if (!fg_strings_have(&needs->found, name))
		fg_strings_add(&needs->found, name);
}

void fg_needs_search_text(struct fg_needs *needs, const char *text)
{
	for (size_t i = 0; i < needs->withheld->count; i++)
		if (has_phrase(text, needs->withheld->items[i]))
			add(needs, needs->withheld->items[i]);
}

void fg_needs_search_file(struct fg_needs *needs, const char *path)
{
	struct fg_buf text = { 0 };

	if (!fg_is_file(path) || fg_file_size(path) > MAX_SCRIPT_SIZE || access(path, R_OK) != 0)
		return;
	fg_read_file(path, &text);
	fg_needs_search_text(needs, fg_buf_text(&text));
	fg_buf_release(&text);
}

void fg_needs_search_command(struct fg_needs *needs, const char *command)
{
	if (!command)
		return;
	char *copy = fg_strdup(command), *rest = copy;

	fg_needs_search_text(needs, command);
	fg_needs_search_file(needs, command);
	for (const char *word; (word = strsep(&rest, " \t\n;&|()'\""));)
		fg_needs_search_file(needs, word);
	free(copy);
}

void fg_needs_search_words(struct fg_needs *needs, char *const *words)
{
	for (; words && *words; words++)
		fg_needs_search_command(needs, *words);
}

void fg_needs_search_code(struct fg_needs *needs, const char *commit)
{
	struct fg_git git = { .folder = ".", .as_in_hook = true };

	for (size_t i = 0; i < needs->withheld->count; i++)
		if (fg_git(&git, "grep", "-qIiwF", "-e", needs->withheld->items[i],
			   commit ? commit : "--cached", "--", ONLY_CODE, NULL))
			add(needs, needs->withheld->items[i]);
	fg_git_release(&git);
}

void fg_needs_search_change(struct fg_needs *needs, const char *commit)
{
	struct fg_git git = { .folder = "." };
	char *parent = fg_format("%s^", commit);

	if (needs->withheld->count &&
	    fg_git(&git, "diff-tree", "-r", "-M", "-U0", parent, commit, "--", ONLY_CODE, NULL))
		fg_needs_search_text(needs, fg_buf_text(&git.out));
	free(parent);
	fg_git_release(&git);
}

void fg_needs_search_output(struct fg_needs *needs, const char *output)
{
	bool complains = false;

	fg_needs_search_text(needs, output);
	for (size_t i = 0; i < FG_LENGTH(credential_errors) && !needs->found.count; i++)
		complains |= has_phrase(output, credential_errors[i]);
	for (size_t i = 0; complains && i < needs->withheld->count; i++)
		add(needs, needs->withheld->items[i]);
}

void fg_needs_explain(struct fg_buf *out, const struct fg_needs *needs)
{
	fg_buf_adds(out, "It may only need what was withheld as secret: ");
	fg_withheld_add_names(out, &needs->found);
	fg_buf_adds(out, ". To decide, give --pass-env NAME, or unset the variable.");
}

void fg_needs_describe(cJSON *record, const struct fg_needs *needs)
{
	fg_json_set_strings(record, "withheld", needs->withheld);
	if (needs->found.count)
		fg_json_set_strings(record, "needs", &needs->found);
}

void fg_needs_release(struct fg_needs *needs)
{
	fg_strings_release(&needs->found);
}
