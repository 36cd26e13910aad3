#include "remote/branch_list.h"

#include "io/files.h"

#include <stdlib.h>

char *fg_base_branch(const char *base, const char *prefix)
{
	return fg_equal(base, FG_SCRATCH_BRANCH) ? fg_format("%s" FG_SCRATCH_NAME, prefix)
						 : fg_strdup(base);
}

bool fg_branch_list_read(struct fg_branch_list *out, const struct fg_code_host *host,
			 const char *branch, const char *default_branch,
			 struct fg_remote_error *error)
{
	if (!host->branch_tip(host->self, branch, &out->commit, error))
		return false;
	out->branch_missing = !out->commit;
	if (out->branch_missing &&
	    !host->branch_tip(host->self, default_branch, &out->commit, error))
		return false;
	if (out->commit && !host->read_tree(host->self, FG_QUARANTINE_PATH, out->commit,
					    fg_quarantine_ignores_file, &out->files, error))
		return false;
	for (size_t i = 0; i < out->files.count; i++) {
		const struct fg_repo_file *file = &out->files.items[i];

		out->one_file = fg_equal(file->path, FG_QUARANTINE_PATH);
		fg_quarantine_parse(&out->list, file->path, file->text);
	}
	return true;
}

void fg_branch_list_save(const struct fg_branch_list *list, const char *path)
{
	struct fg_buf text = { 0 };

	for (size_t i = 0; i < list->list.lines.count; i++) {
		fg_quarantine_format(&text, &list->list.lines.items[i]);
		fg_buf_addc(&text, '\n');
	}
	fg_replace_file(path, fg_buf_text(&text), text.length);
	fg_buf_release(&text);
}

void fg_branch_list_release(struct fg_branch_list *list)
{
	fg_repo_files_release(&list->files);
	free(list->commit);
	fg_quarantine_release(&list->list);
	*list = (struct fg_branch_list){ 0 };
}
