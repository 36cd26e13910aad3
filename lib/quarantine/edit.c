#include "quarantine/edit.h"

#include "io/files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *path_for(const char *root, const char *test)
{
	if (fg_exists(root) && !fg_is_folder(root))
		return fg_strdup(root);
	char *name = fg_quarantine_file_name(test);
	char *path = fg_format("%s%s%s", root, fg_ends_with(root, "/") ? "" : "/", name);

	free(name);
	return path;
}

const struct fg_quarantine_edit *fg_quarantine_edits_add_at(struct fg_quarantine_edits *edits,
							    const char *path, long number,
							    const struct fg_quarantine_line *line)
{
	struct fg_quarantine_edit edit = { .path = fg_strdup(path),
					   .number = number,
					   .order = edits->all.count };
	struct fg_buf text = { 0 };

	if (line) {
		fg_quarantine_format(&text, line);
		edit.text = fg_buf_take(&text);
	}
	FG_PUSH(edits->all, edit);
	return &edits->all.items[edit.order];
}

const struct fg_quarantine_edit *fg_quarantine_edits_add(struct fg_quarantine_edits *edits,
							 const struct fg_quarantine_line *old,
							 const struct fg_quarantine_line *line)
{
	if (old)
		return fg_quarantine_edits_add_at(edits, old->path, old->number, line);
	char *path = path_for(edits->root, line->test);
	const struct fg_quarantine_edit *edit = fg_quarantine_edits_add_at(edits, path, 0, line);

	free(path);
	return edit;
}

/* By file, then by line, with additions last. */
static int by_place(const void *left, const void *right)
{
	const struct fg_quarantine_edit *a = left, *b = right;
	int order = strcmp(a->path, b->path);

	if (!order)
		order = FG_COMPARE(!a->number, !b->number);
	if (!order)
		order = FG_COMPARE(a->number, b->number);
	return order ? order : FG_COMPARE(a->order, b->order);
}

void fg_quarantine_edits_rewrite(struct fg_buf *out, const char *old,
				 const struct fg_quarantine_edit *edit,
				 const struct fg_quarantine_edit *end)
{
	const char *ending = strstr(old, "\r\n")		       ? "\r\n"
			     : strchr(old, '\r') && !strchr(old, '\n') ? "\r"
								       : "\n";
	const char *last_byte = ending + strlen(ending) - 1;

	for (long number = 1; *old; number++) {
		size_t length = strcspn(old, last_byte);

		length += old[length] != '\0';
		if (edit < end && edit->number == number) {
			if (edit->text)
				fg_buf_addf(out, "%s%s", edit->text, ending);
			edit++;
		} else {
			fg_buf_add(out, old, length);
		}
		old += length;
	}
	for (; edit < end; edit++) {
		if (edit->number)
			fg_die("%s changed while it was being edited; run this again", edit->path);
		if (out->length && out->data[out->length - 1] != *last_byte)
			fg_buf_adds(out, ending);
		fg_buf_addf(out, "%s%s", edit->text, ending);
	}
}

static void edit_file(const char *root, const struct fg_quarantine_edit *first,
		      const struct fg_quarantine_edit *end)
{
	struct fg_buf old = { 0 }, new = { 0 };

	if (fg_exists(first->path))
		fg_read_file(first->path, &old);
	if (strlen(fg_buf_text(&old)) != old.length)
		fg_die("%s: cannot edit a file that is not plain text; decompress it", first->path);
	fg_quarantine_edits_rewrite(&new, fg_buf_text(&old), first, end);
	if (strspn(fg_buf_text(&new), " \t\r\n") < new.length || fg_equal(first->path, root))
		fg_replace_file(first->path, new.data, new.length);
	else if (unlink(first->path))
		fg_die_errno("cannot delete %s", first->path);
	fg_buf_release(&old);
	fg_buf_release(&new);
}

size_t fg_quarantine_edits_next_file(struct fg_quarantine_edits *edits, size_t first)
{
	size_t end = first;

	if (!first)
		FG_SORT(edits->all, by_place);
	while (end < edits->all.count &&
	       fg_equal(edits->all.items[end].path, edits->all.items[first].path))
		end++;
	return end;
}

void fg_quarantine_edits_apply(struct fg_quarantine_edits *edits)
{
	const struct fg_quarantine_edit *all = edits->all.items;

	fg_atomic_file_remove_stale(edits->root); /* or git would commit what a killed run left */
	for (size_t first = 0, end; first < edits->all.count; first = end) {
		end = fg_quarantine_edits_next_file(edits, first);
		edit_file(edits->root, all + first, all + end);
	}
}

void fg_quarantine_edits_release(struct fg_quarantine_edits *edits)
{
	for (size_t i = 0; i < edits->all.count; i++) {
		free(edits->all.items[i].path);
		free(edits->all.items[i].text);
	}
	free(edits->all.items);
}
