#include "llm/tasks/patch_files.h"

#include "git/git.h"
#include "llm/tasks/patch_sources.h"
#include "secrets/redact.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_TOUCHED = 12, MOST_FILES = 16, LARGEST_FILE = 2 << 20 };
enum { SHOWN_OF_ONE = 40000, SHOWN_OF_ALL = 120000 };

static char *commit_named(struct fg_git *git, const char *name, const char *suffix)
{
	char *wanted = fg_format("%s%s^{commit}", name, suffix);

	if (*name == '-' || !fg_git(git, "rev-parse", "--quiet", "--verify", wanted, NULL))
		fg_die("'%s%s' names no commit of this repository", name, suffix);
	free(wanted);
	return fg_git_line(git);
}

struct fg_llm_patch_commits fg_llm_patch_commits_resolve(const char *culprit, const char *revision)
{
	struct fg_git git = { .folder = "." };
	struct fg_llm_patch_commits commits;

	if (!fg_git(&git, "rev-parse", "--show-toplevel", NULL))
		fg_die("the task patch runs inside the culprit's checkout: %s", git.problem.data);
	commits.root = fg_git_line(&git);
	commits.culprit = culprit ? commit_named(&git, culprit, "") : NULL;
	commits.parent = culprit ? commit_named(&git, culprit, "^1") : NULL;
	commits.revision = commit_named(&git, revision, "");
	fg_git_release(&git);
	return commits;
}

void fg_llm_patch_commits_release(struct fg_llm_patch_commits *commits)
{
	free(commits->root);
	free(commits->parent);
	free(commits->culprit);
	free(commits->revision);
}

static struct fg_buf output_of(struct fg_git *git, bool worked)
{
	struct fg_buf out = git->out;

	if (!worked)
		fg_die("cannot read the repository: %s", git->problem.data);
	git->out = (struct fg_buf){ 0 };
	return out;
}

char *fg_llm_patch_diff(const struct fg_llm_patch_commits *commits, const char *from,
			const char *to)
{
	struct fg_git git = { .folder = commits->root };
	struct fg_buf diff = output_of(&git, fg_git(&git, "diff-tree", "-p", "-M", from, to, NULL));

	return fg_buf_take(&diff);
}

static const char *name_after_renames(const struct fg_buf *renames, const char *path)
{
	for (const char *at = NULL; (at = fg_git_field(renames, at));) {
		const char *old = fg_git_field(renames, at);

		at = old ? fg_git_field(renames, old) : NULL;
		if (!at)
			break;
		if (fg_equal(old, path))
			return at;
	}
	return path;
}

/* Any other name would need quoting in a diff's header, or could not be written in JSON. */
static bool is_plain_name(const char *path)
{
	for (const char *at = path; *at; at++)
		if (iscntrl((unsigned char)*at) || *at == '"' || *at == '\\')
			return false;
	return fg_utf8_valid(path, strlen(path));
}

/* `entry` is the line "MODE blob HASH SIZE\tPATH" of git ls-tree -l, or NULL for a deleted file. */
static bool add_file(fg_llm_patch_files *files, struct fg_git *git, const char *path,
		     const char *entry)
{
	struct fg_llm_patch_file file = { .missing = !entry };

	for (size_t i = 0; i < files->count; i++)
		if (fg_equal(files->items[i].path, path))
			return false;
	if (!is_plain_name(path) || (entry && !fg_starts_with(entry, "100")))
		return false;
	if (entry) {
		const char *start = entry + strlen("100644 blob ");
		size_t length = strcspn(start, " ");

		if (strtol(start + length, NULL, 10) > LARGEST_FILE)
			return false;
		char *hash = fg_strndup(start, length);

		file.text = output_of(git, fg_git(git, "cat-file", "blob", hash, NULL));
		free(hash);
	}
	if (strlen(fg_buf_text(&file.text)) != file.text.length) {
		fg_buf_release(&file.text);
		return false;
	}
	file.path = fg_strdup(path);
	FG_PUSH(*files, file);
	return true;
}

static const char *path_of(const char *entry)
{
	return entry + strcspn(entry, "\t") + 1;
}

static long first_changed_line(struct fg_git *git, const struct fg_llm_patch_commits *commits,
			       const char *path)
{
	fg_git(git, "--literal-pathspecs", "diff-tree", "-p", "-U0", commits->parent,
	       commits->culprit, "--", path, NULL);
	const char *hunk = strstr(fg_buf_text(&git->out), "\n@@ -");

	return hunk ? strtol(hunk + strcspn(hunk, "+"), NULL, 10) : 0;
}

static void add_touched(fg_llm_patch_files *files, struct fg_git *git,
			const struct fg_llm_patch_commits *commits, const struct fg_buf *tree)
{
	struct fg_buf touched =
		output_of(git, fg_git(git, "diff-tree", "-r", "-z", "-M", "--name-only",
				      commits->parent, commits->culprit, NULL));
	struct fg_buf renames = output_of(git, fg_git(git, "diff-tree", "-r", "-z", "-M",
						      "--name-status", "--diff-filter=R",
						      commits->culprit, commits->revision, NULL));

	for (const char *old = NULL;
	     files->count < MOST_TOUCHED && (old = fg_git_field(&touched, old));) {
		const char *path = name_after_renames(&renames, old),
			   *entry = fg_git_field(tree, NULL);

		while (entry && !fg_equal(path_of(entry), path))
			entry = fg_git_field(tree, entry);
		if (add_file(files, git, path, entry))
			files->items[files->count - 1].line = first_changed_line(git, commits, old);
	}
	fg_buf_release(&touched);
	fg_buf_release(&renames);
}

static bool continues_name(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || byte == '-';
}

/* A test's output and a finding are untrusted, so they may not bring in a file such as .env. */
static bool is_hidden(const char *path)
{
	return *path == '.' || strstr(path, "/.");
}

static bool failure_mentions(const char *failure, const char *path)
{
	if (is_hidden(path) || !strpbrk(path, "./"))
		return false;
	for (const char *at = failure; (at = strstr(at, path)); at++)
		if ((at == failure || !continues_name(at[-1])) && !continues_name(at[strlen(path)]))
			return true;
	return false;
}

static void add_tests(fg_llm_patch_files *files, struct fg_git *git, const char *revision,
		      const struct fg_finding *finding, const struct fg_buf *tree)
{
	struct fg_arena arena = { 0 };
	fg_llm_patch_sources tests = fg_llm_patch_find_tests(git, revision, finding, &arena);

	for (size_t i = 0; i < tests.count; i++)
		for (const char *entry = NULL; (entry = fg_git_field(tree, entry));)
			if (fg_equal(path_of(entry), tests.items[i].path) &&
			    !is_hidden(path_of(entry)) &&
			    add_file(files, git, path_of(entry), entry))
				files->items[files->count - 1].line = tests.items[i].line;
	fg_arena_release(&arena);
}

static void add_imported(fg_llm_patch_files *files, struct fg_git *git, const struct fg_buf *tree)
{
	for (size_t i = 0, tests = files->count; i < tests; i++)
		for (const char *entry = NULL;
		     files->count < MOST_FILES && (entry = fg_git_field(tree, entry));)
			if (!is_hidden(path_of(entry)) &&
			    fg_llm_patch_test_uses(files->items[i].path,
						   fg_buf_text(&files->items[i].text),
						   path_of(entry)))
				add_file(files, git, path_of(entry), entry);
}

fg_llm_patch_files fg_llm_patch_files_read(const struct fg_llm_patch_commits *commits,
					   const char *failure, const struct fg_finding *finding)
{
	struct fg_git git = { .folder = commits->root };
	struct fg_buf tree =
		output_of(&git, fg_git(&git, "ls-tree", "-r", "-l", "-z", commits->revision, NULL));
	fg_llm_patch_files files = { 0 };

	if (finding)
		add_tests(&files, &git, commits->revision, finding, &tree);
	else
		add_touched(&files, &git, commits, &tree);
	for (const char *entry = NULL;
	     files.count < MOST_FILES && (entry = fg_git_field(&tree, entry));)
		if (failure_mentions(failure, path_of(entry)))
			add_file(&files, &git, path_of(entry), entry);
	if (finding)
		add_imported(&files, &git, &tree);
	fg_buf_release(&tree);
	fg_git_release(&git);
	return files;
}

void fg_llm_patch_files_release(fg_llm_patch_files *files)
{
	for (size_t i = 0; i < files->count; i++) {
		free(files->items[i].path);
		fg_buf_release(&files->items[i].text);
	}
	free(files->items);
}

/* At most `room` bytes around the line. The caller frees them. */
static char *part_around(const char *text, long line, size_t room)
{
	size_t length = strlen(text), at = 0;

	while (--line > 0 && at < length)
		at += strcspn(text + at, "\n") + 1;
	at = FG_MIN(at - FG_MIN(at, room / 2), length - FG_MIN(length, room));
	at = fg_utf8_clip(text, length, at);
	return fg_strndup(text + at, fg_utf8_clip(text + at, length - at, room));
}

void fg_llm_patch_files_show(const fg_llm_patch_files *files, cJSON *shown)
{
	size_t left = SHOWN_OF_ALL;

	for (size_t i = 0; i < files->count; i++) {
		const struct fg_llm_patch_file *file = &files->items[i];
		cJSON *entry = fg_json_set_object(shown, NULL);
		struct fg_buf redacted = { 0 };

		fg_buf_add_redacted(&redacted, fg_buf_text(&file->text));
		char *part = part_around(fg_buf_text(&redacted), file->line,
					 FG_MIN(SHOWN_OF_ONE, left / (files->count - i)));

		fg_json_set_text(entry, "path", file->path);
		if (file->missing || strlen(part) < redacted.length)
			fg_json_set_flag(entry, file->missing ? "missing" : "partial", true);
		fg_json_set_text(entry, "text", part);
		left -= strlen(part);
		free(part);
		fg_buf_release(&redacted);
	}
}
