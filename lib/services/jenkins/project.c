#include "services/jenkins/project.h"

#include "base/map.h"
#include "http/url.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE = 200, EXAMPLES = 3 };

#define BRANCH_FIELDS "lastBuild[number,timestamp],property[branch[head[name]]]"
#define PROJECT_TREE                                                                               \
	BRANCH_FIELDS ",nextBuildNumber,activeConfigurations[name]{0,1},sources[source[id]],"      \
		      "jobs[name,actions[_class]," BRANCH_FIELDS "]{%ld,%ld}"

/* Only a branch of a multibranch project has this. */
static const cJSON *branch_property(const cJSON *job)
{
	const cJSON *property;

	cJSON_ArrayForEach (property, fg_json_get(job, "property"))
		if (fg_json_get(property, "branch"))
			return fg_json_get(property, "branch");
	return NULL;
}

size_t fg_jenkins_change_digits(const char *name)
{
	size_t digits = FG_STARTS_WITH_ANY(name, "PR-", "MR-") ? strspn(name + 3, "0123456789") : 0;

	return digits && FG_EQUALS_ANY(name + 3 + digits, "", "-head", "-merge") ? digits : 0;
}

static bool is_pull_request(const cJSON *job)
{
	const char *head = fg_json_text(branch_property(job), "head._class");

	return fg_jenkins_change_digits(fg_json_text(job, "name")) || strstr(head, "Request") ||
	       strstr(head, "Change");
}

const char *fg_jenkins_branch_name(struct fg_jenkins_project *project,
				   const struct fg_jenkins_branch *branch)
{
	char *decoded = fg_url_unescape(branch->name);
	const char *name = fg_arena_strdup(&project->arena, decoded);

	free(decoded);
	return name;
}

/* The name of a branch is already encoded, and its address encodes it again. */
static void add_branch(struct fg_jenkins_project *project, const char *name, const cJSON *job)
{
	char *escaped = fg_url_escape(name);
	struct fg_jenkins_branch branch = {
		.name = fg_arena_strdup(&project->arena, name),
		.url = fg_arena_format(&project->arena, *name ? "%s/job/%s/" : "%s/%s",
				       project->client.project_url, escaped),
		.pull_request = *name && is_pull_request(job),
		.last_number = fg_json_count(job, "lastBuild.number"),
		.last_created = fg_json_count(job, "lastBuild.timestamp") / 1000,
	};
	const cJSON *action;

	cJSON_ArrayForEach (action, fg_json_get(job, "actions"))
		if (fg_ends_with(fg_json_text(action, "_class"), ".PrimaryInstanceMetadataAction"))
			project->primary_branch = fg_jenkins_branch_name(project, &branch);
	FG_LIST_ADD(&project->arena, project->branches, branch);
	free(escaped);
}

static bool read_page(struct fg_jenkins_project *project, long start, struct fg_remote_error *error)
{
	struct fg_rest *client = &project->client;
	char *url = fg_format("%s/", client->project_url);
	bool read = fg_jenkins_get(client, url, fg_format(PROJECT_TREE, start, start + PAGE),
				   &project->reply, error);

	free(url);
	return read && (project->reply.json ||
			fg_remote_fail(error, FG_REMOTE_UNREADABLE,
				       "%s has no job %s that %s; check --repo, --api, "
				       "JENKINS_USER and JENKINS_TOKEN",
				       client->root, client->project,
				       client->has_token ? "the user can see" : "is public"));
}

/* The jobs of a folder are unrelated, and their builds' numbers would collide. */
static bool refuse_folder(const struct fg_jenkins_project *project, struct fg_remote_error *error)
{
	const cJSON *jobs = fg_json_get(project->reply.json, "jobs");
	const char *name = project->client.project;
	struct fg_buf examples = { 0 };

	for (int i = 0; i < FG_MIN(cJSON_GetArraySize(jobs), EXAMPLES); i++)
		fg_buf_addf(&examples, "%s %s/%.100s", i ? " or" : ", such as", name,
			    fg_json_text(cJSON_GetArrayItem(jobs, i), "name"));
	fg_remote_fail(error, FG_REMOTE_UNREADABLE, "%s is a folder; give --repo one of its jobs%s",
		       name, fg_buf_text(&examples));
	fg_buf_release(&examples);
	return false;
}

static bool read_branches(struct fg_jenkins_project *project, struct fg_remote_error *error)
{
	const cJSON *json = project->reply.json, *job;
	struct fg_map names = { 0 };
	bool read = true, more = true;

	project->multibranch = true;
	if (!fg_json_get(json, "sources") && !strstr(fg_json_text(json, "_class"), "MultiBranch"))
		return refuse_folder(project, error);
	for (long start = PAGE; read && more; start += PAGE) {
		const cJSON *jobs = fg_json_get(project->reply.json, "jobs");
		size_t before = project->branches.count;

		cJSON_ArrayForEach (job, jobs) {
			const char *name = fg_json_text(job, "name");

			if (!FG_EQUALS_ANY(name, "", ".", "..") && fg_map_adds_new(&names, name))
				add_branch(project, name, job);
		}
		more = cJSON_GetArraySize(jobs) == PAGE && project->branches.count > before;
		read = !more || read_page(project, start, error);
	}
	fg_map_release(&names);
	return read;
}

bool fg_jenkins_project_read(struct fg_jenkins_project *project, struct fg_remote_error *error)
{
	if (!read_page(project, 0, error))
		return false;
	/* The page that people have open is usually that of one branch. */
	if (branch_property(project->reply.json)) {
		fg_jenkins_choose_parent(&project->client);
		if (!read_page(project, 0, error))
			return false;
	}
	const cJSON *json = project->reply.json;

	if (fg_json_get(json, "jobs"))
		return read_branches(project, error);
	if (!fg_json_get(json, "nextBuildNumber"))
		return fg_remote_fail(error, FG_REMOTE_UNREADABLE,
				      "the reply for %s describes no job of Jenkins; check --api",
				      project->client.project);
	project->matrix = fg_json_get(json, "activeConfigurations") != NULL;
	add_branch(project, "", json);
	return true;
}
