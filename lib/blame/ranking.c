#include "blame/ranking.h"

#include <string.h>
#include <strings.h>

/* A commit after the likeliest onset is to blame only if the first failures were chance. */
#define AFTER_ONSET 0.25

static int likeliest_first(const void *left, const void *right)
{
	const struct fg_blame_suspect *a = left, *b = right;

	if (a->score != b->score)
		return FG_COMPARE(b->score, a->score);
	return a->path ? strcmp(a->path, b->path) : FG_COMPARE(a->index, b->index);
}

/* The score of its likeliest file. One that was later changed back is not among `paths`. */
static double score_commit(const struct fg_commit *commit, const struct fg_map *paths,
			   const fg_blame_suspects *files)
{
	double best = 0;

	for (size_t i = 0; i < commit->files.count; i++) {
		uint32_t number = fg_map_finds(paths, commit->files.items[i]);

		if (number < files->count)
			best = FG_MAX(best, files->items[number].score);
	}
	return best;
}

void fg_blame_rank(const struct fg_commit_range *range, const struct fg_relevance *relevance,
		   const char *onset, fg_blame_suspects *files, fg_blame_suspects *commits)
{
	struct fg_map paths = { 0 };
	struct fg_buf why = { 0 };
	double best = 0, weight = 1;

	for (size_t i = 0; i < range->files.count; i++) {
		const char *path = range->files.items[i];

		if (fg_map_adds(&paths, path) < files->count)
			continue;
		double score = fg_relevance_score(relevance, path, &why);

		FG_PUSH(*files, (struct fg_blame_suspect){ i, score, path });
		best = FG_MAX(best, score);
	}
	for (size_t i = 0; i < range->commits.count; i++) {
		const struct fg_commit *commit = &range->commits.items[i];
		/* A commit whose files are unknown may have changed any of the range's. */
		double score = commit->files_known ? score_commit(commit, &paths, files) : best;

		FG_PUSH(*commits, (struct fg_blame_suspect){ i, score * weight, NULL });
		if (strncasecmp(commit->hash, onset, strlen(onset)) == 0)
			weight = AFTER_ONSET;
	}
	FG_SORT(*files, likeliest_first);
	FG_SORT(*commits, likeliest_first);
	fg_map_release(&paths);
	fg_buf_release(&why);
}
