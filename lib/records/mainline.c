#include "records/mainline.h"

#include "base/glob.h"
#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define HEADS "refs/heads/"
#define SEPARATORS ", \t"

/* In order of preference. */
static const char *const usual_names[] = { "main", "master" };

const char *fg_branch_short_name(const char *branch)
{
	return fg_starts_with(branch, HEADS) ? branch + sizeof(HEADS) - 1 : branch;
}

static const char *without_pull_prefix(const char *branch)
{
	return fg_starts_with(branch, FG_PULL_PREFIX) ? branch + strlen(FG_PULL_PREFIX) : branch;
}

bool fg_same_branch(const char *a, const char *b)
{
	return fg_equal(without_pull_prefix(a), without_pull_prefix(b));
}

bool fg_mainline_matches(const char *mainlines, const char *branch)
{
	if (!mainlines || !*mainlines)
		return fg_equal(branch, usual_names[0]) || fg_equal(branch, usual_names[1]);
	/* A branch's own name may hold a comma. */
	bool matches = fg_equal(fg_branch_short_name(mainlines), branch);

	for (const char *at = mainlines; *at && !matches; at += strspn(at, SEPARATORS)) {
		char *glob = fg_strndup(at, strcspn(at, SEPARATORS));

		matches = *glob && fg_glob_match(fg_branch_short_name(glob), branch);
		at += strlen(glob);
		free(glob);
	}
	return matches;
}

bool fg_event_hides_head(const char *event)
{
	return FG_EQUALS_ANY(event, "workflow_run", "issue_comment");
}

/* The base in PREFIX/BASE/pr-N. It may hold slashes, so it ends at the last "/pr-". */
static const char *base_in_queue_branch(const char *branch, size_t *length)
{
	if (!fg_starts_with(branch, "gh-readonly-queue/") &&
	    !fg_starts_with(branch, "merge-train/"))
		return NULL;
	const char *base = strchr(branch, '/') + 1, *end = NULL;

	for (const char *at = base; (at = strstr(at, "/pr-")); at++)
		end = at;
	*length = end ? (size_t)(end - base) : 0;
	return end ? base : NULL;
}

/* The number in `text`, if that is the prefix, digits and the suffix; or else 0. */
static long number_between(const char *text, const char *prefix, const char *suffix)
{
	if (!fg_starts_with(text, prefix) || !isdigit((unsigned char)text[strlen(prefix)]))
		return 0;
	char *end;
	long number = strtol(text + strlen(prefix), &end, 10);

	return fg_glob_match(suffix, end) ? number : 0;
}

long fg_branch_pull_request(const char *branch)
{
	static const char *const forms[][2] = {
		{ "refs/pull/", "/*" }, { "refs/merge-requests/", "/*" },
		{ "pull/", "/*" },	{ "", "/merge" },
		{ "PR-", "" },
	};
	size_t length;
	const char *base = base_in_queue_branch(branch, &length);
	long number = base ? number_between(base + length, "/pr-", "*") : 0;

	for (size_t i = 0; i < FG_LENGTH(forms) && !number; i++)
		number = number_between(branch, forms[i][0], forms[i][1]);
	return number;
}

const char *fg_change_noun_at(const char *url)
{
	return url && strstr(url, "/merge_requests/") ? "merge request" : "pull request";
}

static bool is_pull_request(const char *event)
{
	return fg_starts_with(event, "pull_request") ||
	       FG_EQUALS_ANY(event, "merge_request", "merge_request_event",
			     "external_pull_request_event", "PullRequest") ||
	       fg_event_hides_head(event);
}

/* Anyone can give a pull request's branch the name of a queue's. */
char *fg_queue_base(const char *event, const char *branch)
{
	size_t length;
	const char *base = base_in_queue_branch(branch, &length);

	if (number_between(branch, "refs/merge-requests/", "/train"))
		return fg_strdup("");
	if (base && !is_pull_request(event))
		return fg_strndup(base, length);
	return FG_EQUALS_ANY(event, "merge_group", "merge_train") ? fg_strdup(branch) : NULL;
}

enum fg_run_kind fg_run_kind_of(const char *mainlines, const char *event, const char *branch)
{
	char *base = fg_queue_base(event, branch);

	if (base) {
		bool ours = !*base || fg_mainline_matches(mainlines, base);

		free(base);
		return ours ? FG_RUN_QUEUE : FG_RUN_BRANCH;
	}
	if (is_pull_request(event) || fg_branch_pull_request(branch))
		return FG_RUN_CHANGE;
	return !*branch || fg_mainline_matches(mainlines, branch) ? FG_RUN_MAINLINE : FG_RUN_BRANCH;
}

void fg_mainline_vote_add(struct fg_mainline_vote *vote, const char *event, const char *branch)
{
	char *base = fg_queue_base(event, branch);
	uint32_t number = fg_map_adds(&vote->branches, base ? base : branch);

	if (number == vote->by_branch.count)
		FG_PUSH(vote->by_branch, (struct fg_branch_runs){ 0 });
	struct fg_branch_runs *runs = &vote->by_branch.items[number];

	if (base)
		runs->queued += *base != '\0';
	else if (fg_run_kind_of(NULL, event, branch) == FG_RUN_CHANGE)
		runs->pull_requests++;
	else
		runs->own++;
	vote->runs++;
	free(base);
}

/*
 * Where only changes are tested, the busiest branch is just somebody's work. So it must have more
 * than a run or two among many, and more runs of its own than as a pull request.
 */
static bool could_be_mainline(const struct fg_mainline_vote *vote, struct fg_branch_runs runs)
{
	enum { FEW_RUNS = 2, MANY_TIMES = 10 };

	return runs.queued || (runs.own > runs.pull_requests &&
			       (runs.own > FEW_RUNS || runs.own * MANY_TIMES >= vote->runs));
}

const char *fg_mainline_vote_result(const struct fg_mainline_vote *vote, const char *fallback)
{
	struct fg_branch_runs most = { 0 };
	const char *busiest = "";

	for (size_t i = 0; i < FG_LENGTH(usual_names); i++) {
		uint32_t number = fg_map_finds(&vote->branches, usual_names[i]);

		if (number != FG_NONE &&
		    (vote->by_branch.items[number].own || vote->by_branch.items[number].queued))
			return usual_names[i];
	}
	for (uint32_t i = 0; i < vote->by_branch.count && !fallback; i++) {
		struct fg_branch_runs runs = vote->by_branch.items[i];

		if (could_be_mainline(vote, runs) &&
		    (runs.queued != most.queued ? runs.queued > most.queued
						: runs.own > most.own)) {
			most = runs;
			busiest = fg_map_key(&vote->branches, i);
		}
	}
	return fallback ? fallback : busiest;
}

void fg_mainline_vote_release(struct fg_mainline_vote *vote)
{
	fg_map_release(&vote->branches);
	free(vote->by_branch.items);
}
