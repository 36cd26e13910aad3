#include "bisect/range.h"

#include "base/text.h"
#include "git/git.h"

#include <stdlib.h>
#include <string.h>

static void refuse_if_shallow(const char *problem)
{
	char *shallow = fg_git_rev_parse("--is-shallow-repository");

	if (fg_equal(shallow, "true"))
		fg_die("%s, and this clone is shallow; run 'git fetch --unshallow', or give "
		       "actions/checkout 'fetch-depth: 0'",
		       problem);
	free(shallow);
}

static char *resolve(const char *revision, const char *which)
{
	char *commit = fg_git_resolve_commit(revision);

	if (commit)
		return commit;
	char *problem = fg_format("the %s commit '%s' is not in this repository", which, revision);

	refuse_if_shallow(problem);
	fg_die("%s; check the name, or run 'git fetch'", problem);
}

static void check_ancestry(const struct fg_bisect_range *range)
{
	struct fg_git git = { .folder = "." };

	if (fg_equal(range->good, range->bad))
		fg_die("the good and the bad commit are both %.10s; give an older one as --good",
		       range->good);
	if (!fg_git(&git, "merge-base", range->good, range->bad, NULL)) {
		refuse_if_shallow("no history joins the good commit to the bad one");
		fg_die("the good and the bad commit have no history in common");
	}
	const char *base = fg_buf_text(&git.out);

	if (fg_starts_with(base, range->bad))
		fg_die("the bad commit is older than the good one; swap --good and --bad");
	if (!fg_starts_with(base, range->good))
		fg_warn("the good commit is no ancestor of the bad one, so the search starts where "
			"they parted, at %.10s",
			base);
	fg_git_release(&git);
}

static void add(struct fg_bisect_range *range, const char *hash, const char *subject, long position)
{
	uint32_t number = fg_map_adds(&range->hashes, hash);

	FG_PUSH(range->commits, (struct fg_bisect_commit){ fg_map_key(&range->hashes, number),
							   fg_strdup(subject), position });
}

static void add_good_end(struct fg_bisect_range *range, const char *hash, const char *subject,
			 struct fg_search *search)
{
	if (fg_equal(hash, range->good))
		range->good_end = range->commits.count;
	add(range, hash, subject, 0);
	fg_search_add_commit(search, NULL, 0, false);
}

static void add_suspect(struct fg_bisect_range *range, char *hashes, const char *subject,
			struct fg_search *search)
{
	FG_ARRAY(size_t) parents = { 0 };
	const char *hash = strsep(&hashes, " ");

	for (const char *parent; (parent = strsep(&hashes, " ")) && *parent;) {
		if (fg_map_finds(&range->hashes, parent) == FG_NONE)
			add_good_end(range, parent, "", search);
		FG_PUSH(parents, fg_map_finds(&range->hashes, parent));
	}
	if (!parents.count)
		refuse_if_shallow("the history between the good and the bad commit is cut off");
	if (range->suspects == FG_SEARCH_MAX_COMMITS)
		fg_die("the range holds more than %d commits; give a later one as --good",
		       FG_SEARCH_MAX_COMMITS);
	add(range, hash, subject, ++range->suspects);
	fg_search_add_commit(search, parents.items, parents.count, true);
	free(parents.items);
}

/* Lines are "MARK HASH PARENT...<tab>SUBJECT", each after one that starts with "commit". */
static void add_listed(struct fg_bisect_range *range, char *listing, struct fg_search *search)
{
	for (char *subject; (subject = strsep(&listing, "\n"));) {
		char *head = strsep(&subject, "\t");

		if (subject && *head == '-') {
			head[2 + strcspn(head + 2, " ")] = '\0';
			if (fg_map_finds(&range->hashes, head + 2) == FG_NONE)
				add_good_end(range, head + 2, subject, search);
		} else if (subject) {
			add_suspect(range, head + 2, subject, search);
		}
	}
}

void fg_bisect_range_read(struct fg_bisect_range *range, const char *good, const char *bad,
			  struct fg_search *search)
{
	struct fg_git git = { .folder = "." };

	*range = (struct fg_bisect_range){ .good = resolve(good, "good") };
	range->bad = resolve(bad, "bad");
	check_ancestry(range);
	if (!fg_git(&git, "rev-list", "--topo-order", "--reverse", "--boundary", "--encoding=UTF-8",
		    "--format=%m %H %P%x09%s", range->bad, "--not", range->good, "--", NULL))
		fg_die("cannot list the commits: %s", fg_buf_text(&git.problem));
	add_listed(range, git.out.data, search);
	fg_git_release(&git);
}

bool fg_bisect_range_moves_submodule(const struct fg_bisect_range *range)
{
	struct fg_git git = { .folder = "." };
	bool moves = fg_git(&git, "diff-tree", "-r", "--ignore-submodules=none", range->good,
			    range->bad, NULL) &&
		     strstr(fg_buf_text(&git.out), ":160000 160000 ");

	fg_git_release(&git);
	return moves;
}

void fg_bisect_range_release(struct fg_bisect_range *range)
{
	for (size_t i = 0; i < range->commits.count; i++)
		free(range->commits.items[i].subject);
	free(range->commits.items);
	fg_map_release(&range->hashes);
	free(range->good);
	free(range->bad);
}
