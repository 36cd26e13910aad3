#include "verify/protected.h"

#include "base/glob.h"
#include "base/text.h"
#include "git/git.h"
#include "io/files.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define SPACES " \t\r\n"
#define OPERATORS ";&|()`\n"

#include "verify/protected.txt.inc"

/* The word after one of these is a script; "" stands for the start of a command. */
static const char *const script_leaders[] = { "",    ".",	"source", "exec", "sh",	  "bash",
					      "zsh", "python*", "node",	  "ruby", "perl", "-f" };

void fg_protected_add_pattern(struct fg_protected *protection, const char *pattern)
{
	char *plain = fg_lowercase(fg_strdup(pattern));

	fg_test_paths_add(&protection->patterns, plain);
	free(plain);
}

void fg_protected_add_defaults(struct fg_protected *protection)
{
	char *text = fg_strdup(protected_txt), *lines = NULL, *words = NULL;

	for (char *line = strtok_r(text, "\n", &lines); line; line = strtok_r(NULL, "\n", &lines))
		for (char *word = strtok_r(line, " ", &words); word && *word != '#';
		     word = strtok_r(NULL, " ", &words))
			fg_protected_add_pattern(protection, word);
	free(text);
}

/* A command may change folder first, so only the end of a path counts. */
static void name_path(struct fg_protected *protection, const char *word)
{
	const char *variable = strrchr(word, '$');

	if (variable && strchr(variable, '/'))
		word = strchr(variable, '/');
	for (const char *dots; (dots = strstr(word, "./")) != NULL;)
		word = dots + 2;
	for (const char *slashes; (slashes = strstr(word, "//")) != NULL;)
		word = slashes + 2;
	if (!word[strspn(word, "*?./")])
		return;
	/* Any part of an absolute path may be the root. */
	for (const char *end = word; *word == '/' && end; end = strchr(end + 1, '/'))
		FG_PUSH(protection->named, fg_lowercase(fg_strdup(end)));
	FG_PUSH(protection->named, fg_lowercase(fg_format("*/%s", word + (*word == '/'))));
}

/* Protects the files that "python -m a.b" may run. */
static void name_module(struct fg_protected *protection, const char *word)
{
	char *path = fg_lowercase(fg_strdup(word));

	for (char *dot = path; (dot = strchr(dot, '.')) != NULL;)
		*dot = '/';
	FG_PUSH(protection->named, fg_format("*/%s.py", path));
	FG_PUSH(protection->named, fg_format("*/%s/__main__.py", path));
	free(path);
}

/* A word may be a command of its own, --flag=FILE or FILE::test. */
static void name_parts(struct fg_protected *protection, const char *word)
{
	static const char separators[] = SPACES OPERATORS "<>=:,'\"[]";
	char *copy = fg_strdup(word), *rest = NULL;
	const char *previous = "";

	name_path(protection, word);
	for (char *part = strtok_r(copy, separators, &rest); part;
	     previous = part, part = strtok_r(NULL, separators, &rest))
		(fg_equal(previous, "-m") ? name_module : name_path)(protection, part);
	free(copy);
}

/* Takes the shell's next word, without its quotes; an operator gives "". Returns what is left. */
static const char *take_word(struct fg_buf *word, const char *at)
{
	char quote = '\0';

	fg_buf_cut(word, 0);
	if (strchr(OPERATORS, *at))
		return at + 1;
	for (; *at && (quote || !strchr(SPACES OPERATORS, *at)); at++) {
		if (*at == '\\' && at[1] && quote != '\'')
			fg_buf_addc(word, *++at);
		else if (*at == quote)
			quote = '\0';
		else if (!quote && strchr("'\"", *at))
			quote = *at;
		else
			fg_buf_addc(word, *at);
	}
	return at;
}

static bool is_script(const char *previous, const char *word)
{
	for (size_t i = 0; i < FG_LENGTH(script_leaders); i++)
		if (fg_glob_match(script_leaders[i], fg_file_name(previous)))
			return true;
	return fg_ends_with(word, ".sh") || strchr(previous, '=');
}

static void name_words(struct fg_protected *protection, const char *command, bool only_scripts)
{
	struct fg_buf word = { 0 }, previous = { 0 };

	for (const char *at = command; at && *(at += strspn(at, " \t\r"));) {
		at = take_word(&word, at);
		if (fg_equal(fg_buf_text(&previous), "-m"))
			name_module(protection, fg_buf_text(&word));
		if (!only_scripts || is_script(fg_buf_text(&previous), fg_buf_text(&word)))
			name_parts(protection, fg_buf_text(&word));
		fg_buf_set(&previous, fg_buf_text(&word));
	}
	fg_buf_release(&word);
	fg_buf_release(&previous);
}

void fg_protected_add_command(struct fg_protected *protection, const char *command)
{
	name_words(protection, command, false);
}

void fg_protected_add_scripts(struct fg_protected *protection, const char *command)
{
	name_words(protection, command, true);
}

void fg_protected_add_test(struct fg_protected *protection, const char *test)
{
	if (!test)
		return;
	char *place = fg_strndup(test, strcspn(test, ":"));

	name_path(protection, place);
	for (char *end = place + strlen(place); end; end = strrchr(place, '.')) {
		*end = '\0';
		name_module(protection, place);
	}
	free(place);
}

static bool matches(const fg_strings *globs, const char *path)
{
	char *rooted = fg_lowercase(fg_format("/%s", path));
	bool found = fg_glob_find(globs, rooted) != NULL;

	free(rooted);
	return found;
}

bool fg_protected_is_named(const struct fg_protected *protection, const char *path)
{
	return matches(&protection->named, path);
}

/* The original case is tried too, because only that tells CartTest.java from latest.java. */
bool fg_protected_has_test_name(const char *path)
{
	char *rooted = fg_format("/%s", path);
	bool found = fg_test_paths_is_usual(rooted) || fg_test_paths_is_usual(fg_lowercase(rooted));

	free(rooted);
	return found;
}

const char *const fg_protection_names[] = {
	[FG_PROTECTED_OWN] = "FlakeGuard's own",
	[FG_PROTECTED_NAMED] = "used by a check",
	[FG_PROTECTED_TEST] = "a test file",
	[FG_PROTECTED_CONFIGURATION] = "test or build configuration",
	[FG_PROTECTED_LINK] = "a link, which may lead anywhere",
	[FG_PROTECTED_INLINE_TESTS] = "the tests in it",
};

static enum fg_protection protected_by_name(const struct fg_protected *protection, const char *path)
{
	char *parts = fg_lowercase(fg_format("/%s/", path));
	bool ours = strstr(parts, "/.flakeguard/") != NULL;

	free(parts);
	if (ours)
		return FG_PROTECTED_OWN;
	if (matches(&protection->patterns.exclude, path))
		return FG_PROTECTED_EXEMPT;
	if (fg_protected_has_test_name(path))
		return FG_PROTECTED_TEST;
	if (fg_protected_is_named(protection, path))
		return FG_PROTECTED_NAMED;
	return matches(&protection->patterns.include, path) ? FG_PROTECTED_CONFIGURATION
							    : FG_PROTECTED_NOT;
}

static void protect_link_target(struct fg_protected *protection, const struct fg_worktree *tree,
				const char *link)
{
	char *whole = fg_format("%s/%s", tree->top, link), *real = realpath(whole, NULL);
	char *as_folder = fg_format("%s/", link);

	if (real && fg_path_is_below(real, tree->top) &&
	    (protected_by_name(protection, link) > FG_PROTECTED_EXEMPT ||
	     protected_by_name(protection, as_folder) > FG_PROTECTED_EXEMPT)) {
		struct fg_buf glob = { 0 };

		fg_glob_escape(&glob, fg_lowercase(real + strlen(tree->top)));
		FG_PUSH(protection->named, fg_format("%s/*", glob.data));
		FG_PUSH(protection->named, fg_buf_take(&glob));
	}
	free(as_folder);
	free(real);
	free(whole);
}

void fg_protected_add_link_targets(struct fg_protected *protection, const struct fg_worktree *tree)
{
	struct fg_git git = { .folder = tree->top };

	if (!fg_git(&git, "ls-files", "--stage", "-z", NULL))
		fg_die("cannot list the worktree's files: %s", fg_buf_text(&git.problem));
	for (const char *at = fg_buf_text(&git.out); *at; at += strlen(at) + 1)
		if (fg_starts_with(at, "120000"))
			protect_link_target(protection, tree, strchr(at, '\t') + 1);
	fg_git_release(&git);
}

/* Rust's tests end the file that they test. With "" for a revision, git reads the index. */
static char *rust_tests(const struct fg_worktree *tree, const char *revision, const char *path)
{
	struct fg_git git = { .folder = tree->top };
	char *object = fg_format("%s:./%s", revision, path);

	fg_git(&git, "cat-file", "blob", object, NULL);
	const char *text = fg_buf_text(&git.out), *start = strstr(text, "#[cfg(test)]");
	const char *test = strstr(text, "#[test]");

	if (!start || (test && test < start))
		start = test;
	/* An attribute such as #[ignore] may stand above, so back up to the last item's end. */
	while (start && start > text && start[-1] != '}' && start[-1] != ';')
		start--;
	char *tests = fg_strdup(start ? start : "");

	fg_git_release(&git);
	free(object);
	return tests;
}

static bool changes_rust_tests(const struct fg_worktree *tree, const char *path)
{
	char *before = rust_tests(tree, tree->commit, path), *after = rust_tests(tree, "", path);
	bool changed = !fg_equal(before, after);

	free(before);
	free(after);
	return changed;
}

enum fg_protection fg_protected_reason(const struct fg_protected *protection,
				       const struct fg_patch_change *change,
				       const struct fg_worktree *tree)
{
	enum fg_protection reason = protected_by_name(protection, change->path);

	if (reason)
		return reason;
	if (change->link)
		return FG_PROTECTED_LINK;
	if (fg_ends_with(change->path, ".rs") && changes_rust_tests(tree, change->path))
		return FG_PROTECTED_INLINE_TESTS;
	return FG_PROTECTED_NOT;
}

bool fg_protected_is_linked(const struct fg_worktree *tree, const char *path)
{
	for (size_t i = 0; i < tree->links.count; i++) {
		size_t length = strlen(tree->links.items[i]);

		if (!strncasecmp(path, tree->links.items[i], length) &&
		    (!path[length] || path[length] == '/'))
			return true;
	}
	return false;
}

void fg_protected_release(struct fg_protected *protection)
{
	fg_test_paths_release(&protection->patterns);
	fg_strings_release(&protection->named);
}
