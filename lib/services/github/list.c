#include "services/github/list.h"

#include "io/files.h"
#include "services/github/contents.h"

#include <stdlib.h>
#include <string.h>

enum { FOLDER_LIMIT = 1000 }; /* GitHub cuts a listing there without a word */

static void add_file(struct fg_branch_list *out, const char *path, char *text)
{
	FG_PUSH(out->files, (struct fg_branch_file){ fg_strdup(path), text });
	fg_quarantine_parse(&out->list, path, text);
}

/* A blob's hash names its contents, so a copy under that name never goes stale. */
static bool read_file(struct fg_branch_list *out, struct fg_github *github, const cJSON *entry,
		      struct fg_github_reply *reply)
{
	const char *path = fg_json_text(entry, "path"), *hash = fg_json_text(entry, "sha");
	bool keep = github->cache && *hash && !hash[strspn(hash, "0123456789abcdef")];
	char *copy = keep ? fg_format("%s/blob-%s", github->cache, hash) : NULL, *text = NULL;
	struct fg_buf kept = { 0 };

	if (copy && fg_exists(copy)) {
		fg_read_file(copy, &kept);
		text = fg_strdup(fg_buf_text(&kept));
	} else if (fg_github_contents(github, path, out->commit, reply)) {
		text = fg_github_whole_text(reply->json);
		if (copy)
			fg_replace_file(copy, text, strlen(text));
	}
	if (text)
		add_file(out, path, text);
	fg_buf_release(&kept);
	free(copy);
	return text != NULL;
}

static bool read_path(struct fg_branch_list *out, struct fg_github *github, const char *path,
		      struct fg_github_reply *reply)
{
	if (!fg_github_contents(github, path, out->commit, reply))
		return reply->http.status == 404;
	cJSON *entries = reply->json, *entry;
	bool read = true;

	if (!cJSON_IsArray(entries)) {
		out->one_file = true;
		add_file(out, path, fg_github_whole_text(entries));
		return true;
	}
	if (cJSON_GetArraySize(entries) >= FOLDER_LIMIT)
		fg_die("%s in the repository has %d files or more, which GitHub does not list; "
		       "join them, or move some into subfolders",
		       path, FOLDER_LIMIT);
	reply->json = NULL;
	cJSON_ArrayForEach (entry, entries) {
		if (!read || fg_quarantine_ignores_file(fg_json_text(entry, "name")))
			continue;
		if (fg_json_is(entry, "type", "dir"))
			read = read_path(out, github, fg_json_text(entry, "path"), reply);
		else if (fg_json_is(entry, "type", "file"))
			read = read_file(out, github, entry, reply);
	}
	cJSON_Delete(entries);
	return read;
}

bool fg_branch_list_read(struct fg_branch_list *out, struct fg_github *github, const char *base,
			 const char *default_branch, struct fg_github_reply *reply)
{
	if (!fg_github_tip(github, base, &out->commit, reply))
		return false;
	out->base_missing = !out->commit;
	if (out->base_missing) {
		if (!default_branch && !fg_github_get(github, "", reply))
			return false;
		char *branch =
			fg_strdup(default_branch ? default_branch
						 : fg_json_text(reply->json, "default_branch"));
		bool read = fg_github_tip(github, branch, &out->commit, reply);

		free(branch);
		if (!read)
			return false;
	}
	return !out->commit || read_path(out, github, FG_QUARANTINE_PATH, reply);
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
	for (size_t i = 0; i < list->files.count; i++) {
		free(list->files.items[i].path);
		free(list->files.items[i].text);
	}
	free(list->files.items);
	free(list->commit);
	fg_quarantine_release(&list->list);
	*list = (struct fg_branch_list){ 0 };
}
