#include "verify/patch.h"

#include "git/git.h"
#include "io/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BYTES = 64 << 20 };

/* The repairs to try, in order, until the patch applies. */
static const struct repair {
	bool crlf, recount;
	const char *repaired;
} repairs[] = {
	{ false, false, NULL },
	{ true, false, "line ends" },
	{ false, true, "line counts" },
	{ true, true, "line ends and counts" },
};

/* Every line of a patch's text ends in a line feed, and may hold a NUL. */
static const char *next_line(const struct fg_buf *text, const char *line)
{
	return (const char *)memchr(line, '\n', text->length - (size_t)(line - text->data)) + 1;
}

static const char *end_of(const struct fg_buf *text)
{
	return text->data + text->length;
}

static bool ends_in_crlf(const char *line, const char *next)
{
	return next - line > 1 && next[-2] == '\r';
}

static bool names_files(const struct fg_buf *text, const char *line)
{
	return fg_starts_with(line, "--- ") && fg_starts_with(next_line(text, line), "+++ ");
}

/* This bypasses the line reader, since line ends and byte order marks in a hunk must be kept. */
static void read_bytes(struct fg_buf *out, const char *path)
{
	FILE *in = fg_equal(path, "-") ? stdin : fopen(path, "rb");
	char block[1 << 16];

	if (!in)
		fg_die_errno("cannot open %s", path);
	fg_buf_adds(out, "");
	while (!feof(in) && !ferror(in)) {
		fg_buf_add(out, block, fread(block, 1, sizeof(block), in));
		if (out->length > MAX_BYTES)
			fg_die("%s: a patch may have %d MB at most", path, MAX_BYTES >> 20);
	}
	if (ferror(in))
		fg_die_errno("cannot read %s", path);
	if (in != stdin)
		fclose(in);
}

/* No diff program ends a header in CRLF, so then the whole file was converted. */
static bool was_saved_with_crlf(const struct fg_buf *text)
{
	for (const char *line = text->data; line != end_of(text); line = next_line(text, line))
		if (fg_starts_with(line, "diff --git ") || names_files(text, line))
			return ends_in_crlf(line, next_line(text, line));
	return false;
}

/* Whether two names start with folders that only tell old from new: a/ and b/, old/ and new/. */
static bool have_prefixes(const char *old, const char *new)
{
	old += *old == '"';
	new += *new == '"';
	size_t old_length = strcspn(old, "/\t\n"), new_length = strcspn(new, "/\t\n");

	if (fg_starts_with(old, "/dev/null") || fg_starts_with(new, "/dev/null"))
		return fg_starts_with(old, "a/") || fg_starts_with(new, "b/");
	return old[old_length] == '/' && new[new_length] == '/' &&
	       strncmp(old, new, old_length + 1) != 0;
}

static void read_headers(struct fg_patch *patch)
{
	bool in_hunks = false;

	for (const char *line = patch->text.data; line != end_of(&patch->text);
	     line = next_line(&patch->text, line)) {
		in_hunks = fg_starts_with(line, "@@ -") || (in_hunks && strchr(" +-\\\n", *line));
		patch->has_context |= in_hunks && *line == ' ';
		patch->from_git |= fg_starts_with(line, "diff --git ");
		patch->prefixed |= fg_starts_with(line, "diff --git a/") ||
				   (names_files(&patch->text, line) &&
				    have_prefixes(line + 4, next_line(&patch->text, line) + 4));
	}
}

void fg_patch_read(struct fg_patch *patch, const char *path)
{
	struct fg_buf saved = { 0 };

	*patch = (struct fg_patch){ 0 };
	read_bytes(&saved, path);
	if (FG_STARTS_WITH_ANY(saved.data, "\xff\xfe", "\xfe\xff"))
		fg_die("%s: this is UTF-16; write the patch with git diff --output=FILE", path);
	if (fg_starts_with(saved.data, FG_BOM)) {
		saved.length -= strlen(FG_BOM);
		memmove(saved.data, saved.data + strlen(FG_BOM), saved.length + 1);
	}
	if (!saved.length || saved.data[saved.length - 1] != '\n')
		fg_buf_addc(&saved, '\n');
	bool converted = was_saved_with_crlf(&saved);

	for (const char *line = saved.data; line != end_of(&saved);
	     line = next_line(&saved, line)) {
		const char *next = next_line(&saved, line);

		fg_buf_add(&patch->text, line,
			   (size_t)(next - line) - (converted && ends_in_crlf(line, next) ? 2 : 1));
		fg_buf_addc(&patch->text, '\n');
	}
	fg_buf_release(&saved);
	read_headers(patch);
}

static bool ends_hunks(const struct fg_buf *text, const char *line)
{
	line += strspn(line, "\n");
	return !*line || !strchr(" +-\\@", *line) || names_files(text, line) ||
	       fg_starts_with(line, "-- \n");
}

/* Git passes over prose and Markdown's fences, but when it recounts only "diff " ends a hunk. */
static void write_repaired(const char *path, const struct fg_buf *text, const struct repair *repair)
{
	struct fg_buf out = { 0 };
	bool in_hunks = false;

	for (const char *line = text->data; line != end_of(text); line = next_line(text, line)) {
		const char *next = next_line(text, line);

		if (in_hunks && ends_hunks(text, line)) {
			fg_buf_adds(&out, repair->recount ? "diff \n" : "");
			in_hunks = false;
		}
		bool add_cr = repair->crlf && in_hunks && strchr(" +-\n", *line) && *next != '\\' &&
			      !ends_in_crlf(line, next);

		fg_buf_adds(&out, add_cr && *line == '\n' ? " " : "");
		fg_buf_add(&out, line, (size_t)(next - line) - 1);
		fg_buf_adds(&out, add_cr ? "\r\n" : "\n");
		in_hunks |= fg_starts_with(line, "@@ -");
	}
	fg_replace_file(path, out.data, out.length);
	fg_buf_release(&out);
}

/* Only the first error is kept, because it is about the patch as it was most likely meant. */
static bool apply_in(struct fg_patch *patch, const struct fg_worktree *tree, const char *folder,
		     bool strip, bool recount)
{
	struct fg_git git = { .folder = tree->top };
	bool applied =
		fg_git(&git, "-c", "core.hooksPath=/dev/null", "-c", "apply.ignoreWhitespace=no",
		       "apply", "--index", "--whitespace=nowarn", strip ? "-p1" : "-p0",
		       recount ? "--recount" : "--no-recount",
		       patch->has_context ? "--no-unidiff-zero" : "--unidiff-zero", "--directory",
		       folder, ".git/patch", NULL);

	if (!applied && !patch->problem.length)
		fg_buf_adds(
			&patch->problem,
			strstr(fg_buf_text(&git.problem), "No valid patches")
				? "it holds no unified diff; write it with diff -u or git diff --no-color"
				: fg_buf_text(&git.problem));
	fg_git_release(&git);
	return applied;
}

/* Git names files from the root, and other programs from the current folder. */
static bool apply_somewhere(struct fg_patch *patch, const struct fg_worktree *tree, bool recount)
{
	const char *here = tree->folder + strlen(tree->top);

	here += *here == '/';
	const char *folders[] = { patch->from_git ? "" : here, patch->from_git ? here : "" };

	for (int i = 0; i < (*here ? 2 : 1); i++)
		if (apply_in(patch, tree, folders[i], patch->prefixed, recount) ||
		    (!patch->prefixed && apply_in(patch, tree, folders[i], true, recount)))
			return true;
	return false;
}

static void compare_with_commit(struct fg_git *git, const struct fg_worktree *tree,
				const char *format)
{
	if (!fg_git(git, "diff-index", "--cached", "--no-renames", "--ignore-submodules=none", "-z",
		    format, tree->commit, "--", NULL))
		fg_die("cannot tell what the patch changed: %s", fg_buf_text(&git->problem));
}

/* Each change is ":OLDMODE NEWMODE OLDHASH NEWHASH LETTER", a NUL, the path and a NUL. */
static void list_changes(struct fg_patch *patch, const struct fg_worktree *tree)
{
	struct fg_git git = { .folder = tree->top };

	compare_with_commit(&git, tree, "--raw");
	for (const char *at = fg_buf_text(&git.out); *at;) {
		const char *path = at + strlen(at) + 1, *mode = at + strlen(":100644 ");

		FG_PUSH(patch->changes,
			(struct fg_patch_change){
				.path = fg_strdup(path),
				.added = fg_ends_with(at, "A"),
				.link = FG_STARTS_WITH_ANY(mode, "120000", "160000") });
		at = path + strlen(path) + 1;
	}
	fg_git_release(&git);
}

bool fg_patch_apply(struct fg_patch *patch, const struct fg_worktree *tree)
{
	if (strspn(patch->text.data, " \t\r\n") == patch->text.length) {
		fg_buf_adds(&patch->problem, "it is empty");
		return false;
	}
	char *path = fg_format("%s/.git/patch", tree->top);
	bool applied = false;

	for (size_t i = 0; !applied && i < FG_LENGTH(repairs); i++) {
		write_repaired(path, &patch->text, &repairs[i]);
		applied = apply_somewhere(patch, tree, repairs[i].recount);
		patch->repaired = repairs[i].repaired;
	}
	free(path);
	if (!applied)
		return false;
	list_changes(patch, tree);
	fg_buf_cut(&patch->problem, 0);
	if (!patch->changes.count)
		fg_buf_adds(&patch->problem, "it changes nothing");
	return patch->changes.count > 0;
}

void fg_patch_as_applied(struct fg_buf *out, const struct fg_worktree *tree)
{
	struct fg_git git = { .folder = tree->top };

	compare_with_commit(&git, tree, "--binary");
	fg_buf_add(out, fg_buf_text(&git.out), git.out.length);
	fg_git_release(&git);
}

void fg_patch_release(struct fg_patch *patch)
{
	for (size_t i = 0; i < patch->changes.count; i++)
		free(patch->changes.items[i].path);
	free(patch->changes.items);
	fg_buf_release(&patch->text);
	fg_buf_release(&patch->problem);
}
