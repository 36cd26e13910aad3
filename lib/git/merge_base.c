#include "git/merge_base.h"

#include "ci_env/context.h"
#include "git/git.h"
#include "git/paths.h"
#include "io/files.h"
#include "process/process.h"

#include <stdlib.h>
#include <string.h>

enum { FETCH_SECONDS = 120 };

static const char *const common_branches[] = { "main", "master", "trunk", "develop" };

struct search {
	struct fg_git git;
	struct fg_ci_env_context ci;
	char *head, *remote; /* NULL if there is none */
	bool may_fetch;
};

/* The output of the git command that has just run, if it `worked` and printed any; else NULL. */
static char *output_if(struct search *search, bool worked)
{
	return worked && search->git.out.length ? fg_git_line(&search->git) : NULL;
}

static char *merge_base(struct search *search, const char *ref)
{
	return output_if(search, fg_git(&search->git, "merge-base", "--", "HEAD", ref, NULL));
}

static bool has_ref(struct search *search, const char *ref)
{
	return fg_git(&search->git, "rev-parse", "--quiet", "--verify", ref, NULL);
}

static char *find_remote(struct search *search)
{
	if (fg_git(&search->git, "config", "remote.origin.url", NULL))
		return fg_strdup("origin");
	char *names = output_if(search, fg_git(&search->git, "remote", NULL));

	if (names)
		names[strcspn(names, "\n")] = '\0';
	return names;
}

/* `depth` applies only to a shallow clone. It would truncate the history of a full one. */
static bool fetch(struct search *search, const char *depth, const char *refspec)
{
	static const char *const environment[] = { "GIT_TERMINAL_PROMPT=0", NULL };

	if (!search->may_fetch)
		return false;
	bool shallow = fg_git(&search->git, "rev-parse", "--is-shallow-repository", NULL) &&
		       fg_starts_with(fg_buf_text(&search->git.out), "true");
	const char *const words[] = { "git",
				      "fetch",
				      "--no-tags",
				      "--no-recurse-submodules",
				      shallow ? depth : "--quiet",
				      "--",
				      search->remote,
				      refspec,
				      shallow ? search->head : NULL,
				      NULL };
	struct fg_process process = { .argv = words,
				      .environment = environment,
				      .timeout = FETCH_SECONDS };
	bool worked = fg_process_run(&process);

	fg_process_exit_if_interrupted();
	fg_process_release(&process);
	return worked;
}

/* Most branches are short, so a little history is tried before a lot. */
static char *fetch_merge_base(struct search *search, const char *refspec, const char *ref)
{
	static const char *const depths[] = { "--depth=100", "--depth=5000" };
	char *base = NULL;

	for (size_t i = 0; i < FG_LENGTH(depths) && !base && fetch(search, depths[i], refspec); i++)
		base = merge_base(search, ref);
	return base;
}

static char *from_commit(struct search *search, const char *commit)
{
	if (!fg_git_is_hash(commit))
		return NULL;
	char *base = merge_base(search, commit);

	return base ? base : fetch_merge_base(search, commit, commit);
}

/* The CI system's own merge has the base as its first parent, and is often fetched alone. */
static char *from_merge(struct search *search)
{
	if (!fg_equal(search->head, search->ci.merge_commit))
		return NULL;
	if (!has_ref(search, "HEAD^1"))
		fetch(search, "--depth=2", search->head);
	return has_ref(search, "HEAD^2") ? merge_base(search, "HEAD^1") : NULL;
}

static char *remote_ref(const struct search *search, const char *branch)
{
	return fg_format("refs/remotes/%s/%s", search->remote ? search->remote : "origin", branch);
}

/* The remote's copy comes first, since commits that were never pushed are part of the change. */
static char *known_ref(struct search *search, const char *branch)
{
	char *ref = remote_ref(search, branch);

	if (has_ref(search, ref))
		return ref;
	free(ref);
	ref = fg_format("refs/heads/%s", branch);
	if (has_ref(search, ref))
		return ref;
	free(ref);
	return NULL;
}

static char *from_branch(struct search *search, const char *branch)
{
	if (!search->ci.pull_request && fg_equal(branch, search->ci.branch))
		return fg_strdup(search->head);
	char *ref = known_ref(search, branch), *base = NULL;
	char *upstream = fg_format("refs/remotes/upstream/%s", branch);
	char *fetched = remote_ref(search, branch);
	char *refspec = fg_format("+refs/heads/%s:%s", branch, fetched);

	/* A fork's copy may be far behind the project's. Given both, git takes the later base. */
	if (ref)
		base = output_if(search, fg_git(&search->git, "merge-base", "HEAD", ref,
						has_ref(search, upstream) ? upstream : NULL, NULL));
	if (!base)
		base = fetch_merge_base(search, refspec, fetched);
	free(refspec);
	free(fetched);
	free(upstream);
	free(ref);
	return base;
}

/* The HEAD of somebody's working copy is whatever they checked out last, not a default branch. */
static bool remote_is_working_copy(struct search *search)
{
	char *url = output_if(
		search, fg_git(&search->git, "remote", "get-url", "--", search->remote, NULL));

	if (!url)
		return false;
	char *inner = fg_format("%s/.git",
				url + (fg_starts_with(url, "file://") ? strlen("file://") : 0));
	bool found = fg_exists(inner);

	free(inner);
	free(url);
	return found;
}

static char *remote_head(struct search *search)
{
	if (!search->remote || remote_is_working_copy(search))
		return NULL;
	char *ref = remote_ref(search, "HEAD");
	char *target =
		output_if(search, fg_git(&search->git, "symbolic-ref", "--quiet", ref, NULL));
	size_t folder = strlen(ref) - strlen("HEAD");
	char *name = target && !strncmp(target, ref, folder) ? fg_strdup(target + folder) : NULL;

	free(target);
	free(ref);
	return name;
}

static char *common_branch(struct search *search)
{
	for (size_t i = 0; i < FG_LENGTH(common_branches); i++) {
		char *ref = known_ref(search, common_branches[i]);
		bool found = ref || fg_equal(common_branches[i], search->ci.branch);

		free(ref);
		if (found)
			return fg_strdup(common_branches[i]);
	}
	return NULL;
}

/* A repository with no remote and one branch has no other mainline, whatever that is called. */
static char *only_branch(struct search *search)
{
	if (search->remote || search->ci.pull_request)
		return NULL;
	char *names = output_if(search, fg_git(&search->git, "for-each-ref",
					       "--format=%(refname:lstrip=2)", "refs/heads", NULL));

	if (names && !strchr(names, '\n'))
		return names;
	free(names);
	return NULL;
}

static char *from_default_branch(struct search *search, const char *default_branch)
{
	const char *given =
		default_branch && *default_branch ? default_branch : search->ci.default_branch;
	char *name = *given ? fg_strdup(given) : remote_head(search), *base = NULL;

	name = name ? name : common_branch(search);
	name = name ? name : only_branch(search);
	if (name)
		base = from_branch(search, name);
	/* A single-branch clone knows of no other branch, so try to fetch each common name. */
	for (size_t i = 0; !name && !base && i < FG_LENGTH(common_branches); i++)
		base = from_branch(search, common_branches[i]);
	free(name);
	return base;
}

static char *from_environment(struct search *search, const char *default_branch)
{
	const struct fg_ci_env_context *ci = &search->ci;
	char *base = from_merge(search);

	base = base ? base : from_commit(search, ci->target_commit);
	if (!base && *ci->target_branch)
		return from_branch(search, ci->target_branch);
	return base || *ci->target_commit ? base : from_default_branch(search, default_branch);
}

/* Git may be missing, or may refuse a checkout that another user owns. */
static bool is_in_checkout(void)
{
	char *folder = fg_path_real(".");
	const char *ceiling = getenv("GIT_CEILING_DIRECTORIES");
	bool found = false;

	for (char *slash; !found && (slash = strrchr(folder, '/')); *slash = '\0') {
		if (ceiling && fg_equal(folder, ceiling))
			break;
		char *inner = fg_format("%s/.git", folder);

		found = fg_exists(inner);
		free(inner);
	}
	free(folder);
	return found;
}

static char *explain_unknown(const struct fg_ci_env_context *ci, const char *given_ref)
{
	const char *target = given_ref		  ? given_ref
			     : *ci->target_branch ? ci->target_branch
			     : *ci->target_commit ? ci->target_commit
						  : "the default branch";

	return fg_format("cannot find where HEAD left %s; fetch it with enough history (on GitHub, "
			 "fetch-depth: 0), or give --base or --changed",
			 target);
}

struct fg_merge_base fg_merge_base_find(const char *given_ref, const char *default_branch,
					bool may_fetch)
{
	const char *variable = getenv("FLAKEGUARD_BASE");

	if (!given_ref && variable && *variable)
		given_ref = variable;
	if (given_ref && fg_equal(given_ref, "none"))
		return (struct fg_merge_base){ 0 };
	struct search search = { .git = { .folder = "." }, .ci = fg_ci_env_context_read() };
	struct fg_merge_base base = { .pull_request = search.ci.pull_request };

	if (!fg_git(&search.git, "rev-parse", "--show-toplevel", NULL)) {
		if (given_ref || search.ci.pull_request || is_in_checkout())
			base.problem = fg_format(
				"finding the base needs a git work tree (%s); or give --changed",
				fg_buf_text(&search.git.problem));
	} else {
		search.head = output_if(&search, has_ref(&search, "HEAD"));
		search.remote = find_remote(&search);
		search.may_fetch = may_fetch && search.ci.present && search.remote;
		if (search.head)
			base.commit = given_ref ? merge_base(&search, given_ref)
						: from_environment(&search, default_branch);
		/* Before a repository's first commit there is nothing to have started from. */
		if (!base.commit && (search.head || search.remote || given_ref))
			base.problem = explain_unknown(&search.ci, given_ref);
	}
	free(search.head);
	free(search.remote);
	fg_ci_env_context_release(&search.ci);
	fg_git_release(&search.git);
	return base;
}

void fg_merge_base_release(struct fg_merge_base *base)
{
	free(base->commit);
	free(base->problem);
}
