#include "worktree/scripts.h"

#include "git/git.h"
#include "io/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_SCRIPT_SIZE = 1 << 20 };

struct finder {
	char *checkout;
	fg_strings *found;
	struct fg_buf *identity;
};

/* Only scripts are copied. A data file may be what is under test, and a binary suits one commit. */
static bool read_script(const char *path, struct fg_buf *text)
{
	if (!fg_is_file(path) || fg_file_size(path) > MAX_SCRIPT_SIZE || access(path, R_OK) != 0)
		return false;
	fg_read_file(path, text);
	return FG_ENDS_WITH_ANY(path, ".sh", ".bash", ".bats", ".py", ".js", ".mjs", ".cjs", ".ts",
				".rb", ".pl", ".php") ||
	       fg_starts_with(fg_buf_text(text), "#!");
}

/* What git ignores is a product of some build, which --setup or --link must supply. */
static bool is_ignored(const char *path)
{
	struct fg_git git = { .folder = "." };
	bool ignored = fg_git(&git, "check-ignore", "--quiet", "--", path, NULL);

	fg_git_release(&git);
	return ignored;
}

static void consider(struct finder *finder, const char *path)
{
	struct fg_buf text = { 0 };
	char *real = read_script(path, &text) ? realpath(path, NULL) : NULL;
	const char *inside = real ? fg_path_inside(real, finder->checkout) : NULL;

	if (real)
		fg_buf_add(finder->identity, fg_buf_text(&text), text.length);
	if (inside && !fg_strings_have(finder->found, inside) && !is_ignored(path))
		fg_strings_add(finder->found, inside);
	free(real);
	fg_buf_release(&text);
}

static void consider_shell_words(struct finder *finder, const char *command)
{
	char *copy = fg_strdup(command), *rest = copy;

	/* What stands between quotes may be one name with spaces. */
	for (char *piece; (piece = strsep(&rest, "'\""));) {
		if (strchr(piece, ' '))
			consider(finder, piece);
		for (const char *word; (word = strsep(&piece, " \t\n;&|()"));)
			consider(finder, word);
	}
	free(copy);
}

/* A script for git bisect is often kept beside the checkout, where a worktree has nothing. */
static void make_absolute_if_outside(char **word, const char *checkout, fg_strings *owned)
{
	char *real = fg_starts_with(*word, "../") ? realpath(*word, NULL) : NULL;

	if (real && !fg_is_folder(real) && !fg_path_is_below(real, checkout)) {
		char *here = fg_realpath(".");

		*word = fg_format("%s/%s", here, *word);
		FG_PUSH(*owned, *word);
		free(here);
	}
	free(real);
}

void fg_scripts_find(struct fg_worktree_settings *settings, char **command, struct fg_buf *identity,
		     fg_strings *owned)
{
	struct finder finder = { fg_git_rev_parse("--show-toplevel"), &settings->scripts,
				 identity };

	for (char **word = command; word && *word; word++) {
		make_absolute_if_outside(word, finder.checkout, owned);
		if (fg_exists(*word))
			consider(&finder, *word);
		else
			consider_shell_words(&finder, *word);
	}
	if (settings->setup)
		consider_shell_words(&finder, settings->setup);
	free(finder.checkout);
}
