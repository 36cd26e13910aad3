/*
 * Turns a language model's edits into a unified diff, for patch.c. Models miscount the lines of a
 * diff, so they are asked for text to find and replace, and git makes the diff from the result.
 */
#include "llm/tasks/patch_files.h"

#include "git/git.h"
#include "io/files.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_EDITS = 100 };

/* Models write bare line feeds, whatever they were shown. The caller frees the result. */
static char *with_line_ends_of(const char *file, const char *text)
{
	const char *end = strchr(file, '\n');
	bool convert = end && end > file && end[-1] == '\r' && !strchr(text, '\r');
	struct fg_buf out = { 0 };

	for (; *text; text++) {
		if (convert && *text == '\n')
			fg_buf_addc(&out, '\r');
		fg_buf_addc(&out, *text);
	}
	return fg_buf_take(&out);
}

static const char *replace_once(struct fg_buf *text, const char *find, const char *replace)
{
	const char *old = fg_buf_text(text), *at = strstr(old, find);
	struct fg_buf edited = { 0 };

	if (!strstr(old, FG_REDACTED) &&
	    (strstr(find, FG_REDACTED) || strstr(replace, FG_REDACTED)))
		return "holds " FG_REDACTED ", which only stands for the file's text";
	if (!at)
		return "looks for text that the file does not hold";
	if (*at && strstr(at + 1, find))
		return "looks for text that the file holds more than once";
	fg_buf_add(&edited, old, (size_t)(at - old));
	fg_buf_adds(&edited, replace);
	fg_buf_adds(&edited, at + strlen(find));
	fg_buf_release(text);
	*text = edited;
	return NULL;
}

/* `texts` has an item for each of the files. */
static const char *apply(struct fg_buf *texts, const fg_llm_patch_files *files, const cJSON *edit)
{
	for (size_t i = 0; i < files->count; i++) {
		if (!fg_json_is(edit, "path", files->items[i].path))
			continue;
		const char *file = fg_buf_text(&texts[i]);
		char *find = with_line_ends_of(file, fg_json_text(edit, "find"));
		char *replace = with_line_ends_of(file, fg_json_text(edit, "replace"));
		const char *why = replace_once(&texts[i], find, replace);

		free(find);
		free(replace);
		return why;
	}
	return "names a file that was not shown";
}

static void add_hunks(struct fg_buf *diff, const struct fg_buf *before, const struct fg_buf *after)
{
	char *old = fg_temporary_file(before), *new = fg_temporary_file(after);
	struct fg_git git = { .folder = "." };

	/* It exits with 1 when the files differ. With no repository, no attribute converts them. */
	fg_git(&git, "--git-dir=/dev/null", "-c", "core.autocrlf=false", "diff", "--no-index",
	       "--no-color", "--no-ext-diff", "--no-textconv", "--text", "-U3", "--", old, new,
	       NULL);
	unlink(old);
	unlink(new);
	const char *hunks = strstr(fg_buf_text(&git.out), "\n@@ -");

	if (!hunks)
		fg_die("cannot make a diff: %s", fg_buf_text(&git.problem));
	fg_buf_adds(diff, hunks + 1);
	fg_git_release(&git);
	free(old);
	free(new);
}

static void add_diff(struct fg_buf *diff, const struct fg_llm_patch_file *file,
		     const struct fg_buf *text)
{
	const char *end = strchr(file->path, ' ') ? "\t\n" : "\n";

	if (fg_equal(fg_buf_text(&file->text), fg_buf_text(text)))
		return;
	fg_buf_addf(diff, "diff --git a/%s b/%s\n", file->path, file->path);
	if (file->missing)
		fg_buf_adds(diff, "new file mode 100644\n--- /dev/null\n");
	else
		fg_buf_addf(diff, "--- a/%s%s", file->path, end);
	fg_buf_addf(diff, "+++ b/%s%s", file->path, end);
	add_hunks(diff, &file->text, text);
}

char *fg_llm_patch_from_edits(struct fg_buf *diff, const fg_llm_patch_files *files,
			      const cJSON *edits)
{
	if (cJSON_GetArraySize(edits) > MOST_EDITS)
		return fg_format("it made more than %d edits", MOST_EDITS);
	struct fg_buf *texts = fg_alloc(files->count + 1, sizeof(*texts));
	size_t length = diff->length;
	char *problem = NULL;
	const cJSON *edit;
	int number = 0;

	for (size_t i = 0; i < files->count; i++)
		fg_buf_adds(&texts[i], fg_buf_text(&files->items[i].text));
	cJSON_ArrayForEach (edit, edits) {
		const char *why = problem ? NULL : apply(texts, files, edit);

		number++;
		if (why)
			problem = fg_format("edit %d, of '%s', %s", number,
					    fg_json_text(edit, "path"), why);
	}
	for (size_t i = 0; i < files->count; i++) {
		if (!problem)
			add_diff(diff, &files->items[i], &texts[i]);
		fg_buf_release(&texts[i]);
	}
	free(texts);
	return problem || diff->length > length ? problem : fg_strdup("it proposed no change");
}
