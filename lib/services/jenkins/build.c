#include "services/jenkins/build.h"

#include "records/mainline.h"

#include <stdlib.h>
#include <string.h>

/* clang-format off */
const struct fg_schema fg_jenkins_build_schema = FG_SCHEMA(
	struct fg_jenkins_build,
	{ FG_KEY(struct fg_jenkins_build, number, COUNT, REQUIRED) },
	{ FG_KEY(struct fg_jenkins_build, created, TIME, REQUIRED) },
	{ FG_KEY(struct fg_jenkins_build, conclusion, TEXT, ALWAYS) },
	{ FG_KEY(struct fg_jenkins_build, event, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_jenkins_build, commit, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_jenkins_build, branch, TEXT, OPTIONAL) },
	{ FG_KEY(struct fg_jenkins_build, pull_request, FLAG, OPTIONAL) },
	{ FG_KEY(struct fg_jenkins_build, has_test_report, FLAG, OPTIONAL) });
/* clang-format on */

static bool contains(const char *text, const char *word)
{
	return strstr(text, word) != NULL;
}

/* Whether the class or the description of a cause, to start or to stop, has one of these words. */
static bool has_cause(const cJSON *build, bool to_stop, const char *const *words)
{
	const cJSON *action, *cause;
	bool found = false;

	cJSON_ArrayForEach (action, fg_json_get(build, "actions")) {
		if (fg_ends_with(fg_json_text(action, "_class"), ".InterruptedBuildAction") !=
		    to_stop)
			continue;
		cJSON_ArrayForEach (cause, fg_json_get(action, "causes")) {
			char *text = fg_format("%s %s", fg_json_text(cause, "_class"),
					       fg_json_text(cause, "shortDescription"));

			found |= fg_any(contains, fg_lowercase(text), words);
			free(text);
		}
	}
	return found;
}

struct fg_jenkins_outcome fg_jenkins_outcome(const cJSON *build)
{
	const char *result = fg_json_text(build, "result");
	/* A pipeline can have a result while it still runs. */
	struct fg_jenkins_outcome outcome = { .running = !*result ||
							 fg_json_flag(build, "building") ||
							 fg_json_flag(build, "inProgress") };
	const cJSON *action;

	cJSON_ArrayForEach (action, fg_json_get(build, "actions")) {
		if (fg_json_count(action, "totalCount") <= 0 || !fg_json_get(action, "failCount"))
			continue;
		/* Other plugins have such counts too, for pages of their own. */
		if (fg_json_get(action, "urlName") && !fg_json_is(action, "urlName", "testReport"))
			continue;
		outcome.has_test_report = true;
		outcome.has_failed_tests |= fg_json_count(action, "failCount") > 0;
	}
	if (fg_equal(result, "ABORTED"))
		outcome.conclusion =
			has_cause(build, true, FG_WORDS("timeout")) ? "timed_out" : "cancelled";
	else if (outcome.has_failed_tests || !FG_EQUALS_ANY(result, "SUCCESS", "NOT_BUILT", ""))
		outcome.conclusion = "failure";
	else
		outcome.conclusion = fg_equal(result, "NOT_BUILT") ? "skipped" : "success";
	return outcome;
}

/* A repository's address or a job's path, in lower case and less any ".git". Free it. */
static char *plain_name(const char *address)
{
	char *name = fg_lowercase(fg_strdup(address));

	for (char *colon = name; (colon = strchr(colon, ':'));)
		*colon = '/';
	if (fg_ends_with(name, "/"))
		name[strlen(name) - 1] = '\0';
	if (fg_ends_with(name, ".git"))
		name[strlen(name) - strlen(".git")] = '\0';
	return name;
}

/* Whether both end in the same `parts` names between slashes. */
static bool end_alike(const char *a, const char *b, int parts)
{
	size_t i = strlen(a), j = strlen(b);

	for (; i && j && a[i - 1] == b[j - 1]; i--, j--)
		if (a[i - 1] == '/' && !--parts)
			return true;
	return parts == 1 && (!i || a[i - 1] == '/') && (!j || b[j - 1] == '/');
}

enum likeness { A_LIBRARY, ANY_REPOSITORY, NAMED_AS_THE_JOB, THE_REPOSITORY };

/* The API does not say which checkouts are shared libraries', so this goes by their addresses. */
static enum likeness likeness_of(const cJSON *checkout, const char *project, const char *repository)
{
	char *job = plain_name(project), *ours = plain_name(repository ? repository : "");
	enum likeness best = A_LIBRARY;
	const cJSON *url;

	cJSON_ArrayForEach (url, fg_json_get(checkout, "remoteUrls")) {
		char *remote = plain_name(fg_json_string(url));
		const char *name = strrchr(remote, '/') ? strrchr(remote, '/') : remote;

		if (*ours && end_alike(remote, ours, 2))
			best = THE_REPOSITORY;
		else if (end_alike(remote, job, 1))
			best = FG_MAX(best, NAMED_AS_THE_JOB);
		else if (!fg_any(contains, name,
				 FG_WORDS("jenkins", "pipeline", "shared", "library")))
			best = FG_MAX(best, ANY_REPOSITORY);
		free(remote);
	}
	free(job);
	free(ours);
	return best;
}

/* The revision of the likeliest checkout, or NULL if there is none or two are as likely. */
static const cJSON *own_checkout(const cJSON *build, const char *project, const char *repository)
{
	enum likeness best = A_LIBRARY;
	const cJSON *action, *chosen = NULL;

	cJSON_ArrayForEach (action, fg_json_get(build, "actions")) {
		const cJSON *revision = fg_json_get(action, "lastBuiltRevision");
		enum likeness likeness =
			revision ? likeness_of(action, project, repository) : A_LIBRARY;

		if (likeness > best)
			chosen = revision;
		else if (likeness == best &&
			 !fg_json_is(chosen, "SHA1", fg_json_text(revision, "SHA1")))
			chosen = NULL;
		best = FG_MAX(best, likeness);
	}
	return chosen;
}

/* It comes as refs/remotes/origin/main, origin/main or main. A commit may be on several. */
static const char *branch_of(const cJSON *revision)
{
	const char *chosen = "";
	const cJSON *branch;

	cJSON_ArrayForEach (branch, fg_json_get(revision, "branch")) {
		const char *name = fg_branch_short_name(fg_json_text(branch, "name"));

		if (fg_starts_with(name, "refs/remotes/")) {
			name += strlen("refs/remotes/");
			name = strchr(name, '/') ? strchr(name, '/') + 1 : name;
		} else if (fg_starts_with(name, "origin/")) {
			name += strlen("origin/");
		}
		if (!*chosen || fg_mainline_matches(NULL, name))
			chosen = name;
	}
	return chosen;
}

/* The plugins that build a change in an ordinary job each leave a mark of their own. */
static bool is_marked_as_change(const cJSON *build)
{
	const cJSON *action, *parameter;

	cJSON_ArrayForEach (action, fg_json_get(build, "actions")) {
		if (*fg_json_text(action, "revision.pullHash") ||
		    *fg_json_text(action, "revision.origin.hash"))
			return true;
		cJSON_ArrayForEach (parameter, fg_json_get(action, "parameters"))
			if (FG_EQUALS_ANY(fg_json_text(parameter, "name"), "ghprbPullId",
					  "GITHUB_PR_NUMBER", "GERRIT_CHANGE_NUMBER",
					  "gitlabMergeRequestIid", "pullRequestId"))
				return true;
	}
	return has_cause(build, false, FG_WORDS("ghprb", "pullrequest", "merge request #"));
}

/* In a multibranch project. For a pull request it is the head, and not the merge that was built. */
static const char *revision_of(const cJSON *build)
{
	static const char *const keys[] = { "revision.pullHash", "revision.origin.hash",
					    "revision.hash" };
	const cJSON *action;

	cJSON_ArrayForEach (action, fg_json_get(build, "actions"))
		for (size_t i = 0; i < FG_LENGTH(keys); i++)
			if (*fg_json_text(action, keys[i]))
				return fg_json_text(action, keys[i]);
	return "";
}

static bool is_hash(const char *text)
{
	return strlen(text) <= 64 && !text[strspn(text, "0123456789abcdef")];
}

struct fg_jenkins_build fg_jenkins_build_read(const cJSON *json, const char *project,
					      const char *repository, struct fg_arena *arena)
{
	struct fg_jenkins_outcome outcome = fg_jenkins_outcome(json);
	const cJSON *checkout = own_checkout(json, project, repository);
	const char *commit =
		*revision_of(json) ? revision_of(json) : fg_json_text(checkout, "SHA1");
	const char *branch = branch_of(checkout);

	return (struct fg_jenkins_build){
		.number = fg_json_count(json, "number"),
		.created = fg_json_count(json, "timestamp") / 1000,
		.conclusion = outcome.running ? "" : outcome.conclusion,
		.event = has_cause(json, false, FG_WORDS("timertrigger")) ? "schedule" : "push",
		.commit = is_hash(commit) ? fg_arena_strdup(arena, commit) : "",
		.branch = fg_arena_strdup(arena, branch),
		.pull_request = is_marked_as_change(json) || fg_branch_pull_request(branch) ||
				FG_STARTS_WITH_ANY(branch, "pr/", "merge-requests/"),
		.has_test_report = outcome.has_test_report,
	};
}
