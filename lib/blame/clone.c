#include "blame/clone.h"

#include <stdlib.h>
#include <string.h>

enum { COMMIT_LIMIT = 1000 };
enum { HASH, AUTHOR, TIME, SUBJECT, PARTS }; /* of the log's format */

static void add_fields(const struct fg_buf *out, fg_strings *list)
{
	for (const char *field = NULL; (field = fg_git_field(out, field));)
		fg_strings_add(list, field);
}

/* No path is empty, so an empty field starts a commit. Its first path follows a line feed. */
static void parse_log(const struct fg_buf *out, struct fg_commit_range *range)
{
	struct fg_commit *commit = NULL;

	for (const char *field = NULL; (field = fg_git_field(out, field));) {
		if (*field && commit) {
			fg_strings_add(&commit->files,
				       field + (!commit->files.count && *field == '\n'));
			continue;
		}
		const char *parts[PARTS];

		for (size_t i = 0; field && i < PARTS; i++)
			parts[i] = field = fg_git_field(out, field);
		if (!field)
			break;
		if (range->commits.count == COMMIT_LIMIT) {
			range->truncated = true;
			break;
		}
		commit = fg_commit_range_add(range, parts[HASH], parts[SUBJECT], parts[AUTHOR],
					     strtoll(parts[TIME], NULL, 10));
		commit->files_known = true;
	}
	fg_commit_range_reverse(range);
}

/* Returns NULL, or why this clone cannot tell what lies between the commits. */
static char *check_ends(struct fg_git *git, const char *good, const char *bad, bool *diverged)
{
	const char *ends[] = { good, bad };

	if (!fg_git(git, "rev-parse", "--is-shallow-repository", NULL))
		return fg_format("no clone at '%s' (%s)", git->folder, fg_buf_text(&git->problem));
	bool shallow = fg_starts_with(fg_buf_text(&git->out), "true");
	const char *remedy = shallow ? "git fetch --unshallow" : "git fetch";

	for (size_t i = 0; i < FG_LENGTH(ends); i++)
		if (!fg_git(git, "cat-file", "commit", ends[i], NULL))
			return fg_format("the clone lacks commit %.12s (try %s)", ends[i], remedy);
	*diverged = !fg_git(git, "merge-base", "--is-ancestor", good, bad, NULL);
	if (*diverged && shallow)
		return fg_format("the clone lacks the history from %.12s to %.12s (try %s)", good,
				 bad, remedy);
	return NULL;
}

char *fg_blame_clone_range(struct fg_git *git, const char *good, const char *bad,
			   struct fg_commit_range *range)
{
	char *problem = check_ends(git, good, bad, &range->diverged);

	if (problem)
		return problem;
	char *span = fg_format("%s..%s", good, bad);
	char *most = fg_format("--max-count=%d", COMMIT_LIMIT + 1);
	/* Each setting that could change what the log prints is overruled. */
	bool read = fg_git(git, "-c", "diff.relative=false", "-c", "log.diffMerges=separate", "log",
			   "--first-parent", "-m", "-z", "--name-only", "--no-renames",
			   "--no-show-signature", "--no-color", "--encoding=UTF-8",
			   "--format=%x00%H%x00%an%x00%ct%x00%s", most, span, "--", NULL);

	if (read) {
		parse_log(&git->out, range);
		read = fg_git(git, "diff-tree", "-r", "-z", "--name-only", "--no-renames", good,
			      bad, "--", NULL);
	}
	if (read)
		add_fields(&git->out, &range->files);
	else
		problem = fg_strdup(fg_buf_text(&git->problem));
	free(span);
	free(most);
	return problem;
}

void fg_blame_clone_paths(struct fg_git *git, const char *commit, fg_strings *paths)
{
	if (fg_git(git, "ls-tree", "-r", "-z", "--name-only", "--full-tree", commit, NULL))
		add_fields(&git->out, paths);
}

char *fg_blame_clone_file(struct fg_git *git, const char *commit, const char *path)
{
	char *object = fg_format("%s:%s", commit, path);
	bool read = fg_git(git, "cat-file", "blob", object, NULL);

	free(object);
	return fg_strdup(read ? fg_buf_text(&git->out) : "");
}
