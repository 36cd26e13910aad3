#include "git/commit_range.h"

#include <stdlib.h>
#include <string.h>

/* The subjects that GitHub gives to merges and to squashed pull requests. */
static long pull_request_named(const char *subject)
{
	static const char merge[] = "Merge pull request #";
	bool merged = fg_starts_with(subject, merge);
	const char *mark = merged ? subject + strlen(merge) - 1 : strrchr(subject, '#');

	if (!mark || mark == subject)
		return 0;
	size_t digits = strspn(mark + 1, "0123456789");
	bool squashed = mark[-1] == '(' && fg_equal(mark + 1 + digits, ")");

	return (merged || squashed) && digits && digits < 10 ? strtol(mark + 1, NULL, 10) : 0;
}

struct fg_commit *fg_commit_range_add(struct fg_commit_range *range, const char *hash,
				      const char *message, const char *author, fg_time time)
{
	struct fg_commit commit = {
		.hash = fg_strdup(hash),
		.subject = fg_strndup(message, strcspn(message, "\r\n")),
		.author = fg_strdup(author),
		.time = time,
	};

	commit.pull_request = pull_request_named(commit.subject);
	FG_PUSH(range->commits, commit);
	return &range->commits.items[range->commits.count - 1];
}

void fg_commit_range_reverse(struct fg_commit_range *range)
{
	for (size_t i = 0, count = range->commits.count; i < count / 2; i++) {
		struct fg_commit early = range->commits.items[i];

		range->commits.items[i] = range->commits.items[count - 1 - i];
		range->commits.items[count - 1 - i] = early;
	}
}

void fg_commit_range_release(struct fg_commit_range *range)
{
	for (size_t i = 0; i < range->commits.count; i++) {
		struct fg_commit *commit = &range->commits.items[i];

		free(commit->hash);
		free(commit->subject);
		free(commit->author);
		free(commit->pull_request_url);
		fg_strings_release(&commit->files);
	}
	free(range->commits.items);
	fg_strings_release(&range->files);
	*range = (struct fg_commit_range){ 0 };
}
