/*
 * Only ids and names are saved between fetches, so they say all that a download needs. A job's id
 * is its kind and its place in the run: "stage_2". An artifact's is "testReport_PLACE_START_END",
 * with the range of its suites, or "file_PLACE_N".
 */
#include "services/jenkins/jobs.h"

#include "http/url.h"
#include "services/jenkins/archive.h"
#include "services/jenkins/build.h"
#include "services/jenkins/test_report.h"

#include <stdlib.h>
#include <string.h>

#define WHOLE_BUILD "build"
#define CONFIGURATION "configuration"
#define STAGE "stage"
/* A pipeline has one log, which must count once. So only one of its stages has it. */
#define STAGE_WITHOUT_LOG "silent"

#define FIELDS FG_JENKINS_OUTCOME_FIELDS ",actions[" FG_JENKINS_OUTCOME_ACTIONS "]"
#define FILES ",artifacts[relativePath]"

enum { LOG_LIMIT = 64 << 20 };

struct reading {
	struct fg_jenkins_project *project;
	const struct fg_ci_run *run;
	struct fg_jenkins_jobs found;
	bool has_red_job;
	bool has_unexplained_branch;
};

static void add_job(struct reading *reading, const char *kind, const char *name, const cJSON *build,
		    const char *conclusion)
{
	struct fg_arena *arena = &reading->project->arena;
	fg_time started = fg_json_count(build, "timestamp") / 1000;
	struct fg_ci_job job = {
		.id = fg_ci_id_format("%s_%zu", kind, reading->found.jobs.count),
		.name = fg_arena_strdup(arena, name),
		.url = "",
		.attempt = 1,
		.started = started,
		.completed = started + fg_json_count(build, "duration") / 1000,
	};

	fg_ci_job_conclude(&job, conclusion);
	reading->has_red_job |= job.red;
	FG_LIST_ADD(arena, reading->found.jobs, job);
}

/* To the job that was added last. */
static void add_artifact(struct reading *reading, struct fg_ci_id id, const char *name)
{
	struct fg_arena *arena = &reading->project->arena;
	const fg_ci_jobs *jobs = &reading->found.jobs;

	FG_LIST_ADD(arena, reading->found.artifacts,
		    (struct fg_ci_artifact){ .id = id,
					     .name = fg_arena_strdup(arena, name),
					     .digest = "",
					     .created = jobs->items[jobs->count - 1].completed });
}

static void add_test_report(struct reading *reading, struct fg_jenkins_cell cell)
{
	add_artifact(reading,
		     fg_ci_id_format(FG_CI_TEST_REPORT "_%zu_%ld_%ld",
				     reading->found.jobs.count - 1, cell.start, cell.end),
		     FG_CI_TEST_REPORT);
}

/* A job that has an address of its own in Jenkins, with all that is there. */
static void add_undivided(struct reading *reading, const char *kind, const char *name,
			  const cJSON *build)
{
	struct fg_jenkins_outcome outcome = fg_jenkins_outcome(build);
	fg_strings paths = { 0 };

	if (outcome.running || fg_equal(outcome.conclusion, "skipped"))
		return;
	add_job(reading, kind, name, build, outcome.conclusion);
	if (reading->run->use_test_report && outcome.has_test_report)
		add_test_report(reading, FG_JENKINS_ALL_SUITES);
	fg_jenkins_choose_files(fg_json_get(build, "artifacts"), &paths);
	for (size_t i = 0; i < paths.count; i++)
		add_artifact(reading,
			     fg_ci_id_format("file_%zu_%zu", reading->found.jobs.count - 1, i),
			     paths.items[i]);
	fg_strings_release(&paths);
}

/* Only its address names a configuration's run: ".../shop/jdk=17,os=linux/12/". Free the name. */
static char *configuration_of(const cJSON *run)
{
	char *url = fg_strdup(fg_json_text(run, "url")), *slash;

	for (int i = 0; i < 2 && (slash = strrchr(url, '/')); i++)
		*slash = '\0';
	slash = strrchr(url, '/');
	char *name = fg_url_unescape(slash ? slash + 1 : "");

	free(url);
	return name;
}

/* After a partial rebuild the list also has runs of an earlier build, which did not run again. */
static void add_configurations(struct reading *reading, const cJSON *build)
{
	const cJSON *run;

	cJSON_ArrayForEach (run, fg_json_get(build, "runs")) {
		char *name = configuration_of(run);

		if (fg_json_count(run, "number") == fg_json_count(build, "number") &&
		    !FG_EQUALS_ANY(name, "", ".", ".."))
			add_undivided(reading, CONFIGURATION, name, run);
		free(name);
	}
}

static bool has_failed_within(const fg_jenkins_cells *cells, const char *block)
{
	for (size_t i = 0; i < cells->count; i++)
		if (cells->items[i].failed && fg_text_list_has(cells->items[i].blocks, block))
			return true;
	return false;
}

/*
 * A parallel branch that died before it published results is not in the test report, and another's
 * flake would seem to be all that is wrong. Only the log names it.
 */
static bool check_branches(struct reading *reading, const fg_jenkins_cells *cells,
			   struct fg_remote_error *error)
{
	static const char mark[] = "Failed in branch ";
	struct fg_buf log = { 0 };
	enum fg_ci_file_status status =
		fg_jenkins_download(&reading->project->client, reading->run->url, "consoleText",
				    LOG_LIMIT, true, &log, error);

	reading->has_unexplained_branch = status != FG_CI_FILE_READ;
	for (size_t i = 0; i < log.length; i++)
		if (!log.data[i] || log.data[i] == '\r')
			log.data[i] = '\n';
	for (char *rest = log.data, *line; (line = strsep(&rest, "\n"));)
		if ((line = strstr(line, mark)))
			reading->has_unexplained_branch |=
				!has_failed_within(cells, line + strlen(mark));
	fg_buf_release(&log);
	return status != FG_CI_FILE_FAILED;
}

/* Jenkins gives no result for a stage, so that of its tests stands for it. */
static bool add_stages(struct reading *reading, const cJSON *build,
		       struct fg_jenkins_outcome outcome, struct fg_remote_error *error)
{
	fg_jenkins_cells cells = { 0 };

	if (!fg_jenkins_list_cells(reading->project, reading->run->url, outcome.has_failed_tests,
				   &cells, error))
		return false;
	bool timed_out = fg_equal(outcome.conclusion, "timed_out");

	for (size_t i = 0; i < cells.count; i++) {
		struct fg_jenkins_cell cell = cells.items[i];
		const char *conclusion = cell.failed ? "failure" : "success";

		if (fg_equal(outcome.conclusion, "cancelled") || (!*cell.name && !cell.failed))
			conclusion = outcome.conclusion;
		if (!*cell.name)
			add_job(reading, WHOLE_BUILD, reading->run->workflow, build,
				timed_out ? "timed_out" : conclusion);
		else
			add_job(reading,
				reading->has_red_job || timed_out ? STAGE_WITHOUT_LOG : STAGE,
				cell.name, build, conclusion);
		add_test_report(reading, cell);
	}
	return !reading->project->judges_one_run || !reading->has_red_job ||
	       !fg_json_is(build, "result", "FAILURE") || check_branches(reading, &cells, error);
}

static bool is_kind(const struct fg_ci_job *job, const char *kind)
{
	return fg_starts_with(job->id.text, kind);
}

/* A build may fail outside its cells, and a failed test does not explain why one hung. */
static void add_unexplained(struct reading *reading, const cJSON *build, const char *conclusion)
{
	for (size_t i = 0; i < reading->found.jobs.count; i++)
		if (is_kind(&reading->found.jobs.items[i], WHOLE_BUILD))
			return;
	if (fg_equal(conclusion, "timed_out") || reading->has_unexplained_branch ||
	    (fg_equal(conclusion, "failure") && !reading->has_red_job))
		add_job(reading, WHOLE_BUILD, reading->run->workflow, build, conclusion);
}

/* Only a pipeline has stages, and it alone has no `changeSet`. */
static bool add_jobs(struct reading *reading, const cJSON *build, struct fg_remote_error *error)
{
	struct fg_jenkins_outcome outcome = fg_jenkins_outcome(build);

	if (reading->project->matrix) {
		add_configurations(reading, build);
	} else if (reading->run->use_test_report && outcome.has_test_report &&
		   !fg_json_get(build, "changeSet")) {
		if (!add_stages(reading, build, outcome, error))
			return false;
	} else {
		add_undivided(reading, WHOLE_BUILD, reading->run->workflow, build);
	}
	add_unexplained(reading, build, outcome.conclusion);
	return true;
}

bool fg_jenkins_read_jobs(struct fg_jenkins_project *project, const struct fg_ci_run *run,
			  struct fg_jenkins_jobs *found, struct fg_remote_error *error)
{
	if (fg_equal(found->run.text, run->id.text))
		return true;
	struct reading reading = { project, run, .found.run = run->id };
	const char *files = run->use_test_report ? "" : FILES;
	char *tree = project->matrix ? fg_format(FIELDS ",runs[url," FIELDS "%s]", files)
				     : fg_format(FIELDS ",changeSet[kind]%s", files);
	struct fg_rest_reply reply = { 0 };
	bool read = fg_jenkins_get(&project->client, run->url, tree, &reply, error);

	/* A build that Jenkins has discarded may have left its number to a newer one. */
	if (read && fg_json_count(reply.json, "timestamp") / 1000 == run->created)
		read = add_jobs(&reading, reply.json, error);
	if (read)
		*found = reading.found;
	fg_rest_reply_release(&reply);
	return read;
}

/* The number after the `nth` underscore of an id, or -1. */
static long number_in(struct fg_ci_id id, int nth)
{
	const char *at = id.text;

	for (int i = 0; at && i < nth; i++)
		at = strchr(at + 1, '_');
	return at ? strtol(at + 1, NULL, 10) : -1;
}

static bool is_stage(const struct fg_ci_job *job)
{
	return is_kind(job, STAGE) || is_kind(job, STAGE_WITHOUT_LOG);
}

/* A stage has no page of its own, but the comment tells shards apart by their addresses. */
static const char *url_of(struct fg_jenkins_project *project, const struct fg_ci_run *run,
			  const struct fg_ci_job *job)
{
	const char *base = project->client.project_url, *url = run->url;
	char *name = fg_url_escape(job->name);

	if (is_kind(job, CONFIGURATION))
		url = fg_arena_format(&project->arena, "%s/%s%s", base, name, url + strlen(base));
	else if (is_stage(job))
		url = fg_arena_format(&project->arena, "%s#%s", url, name);
	free(name);
	return url;
}

static const char *build_url(struct fg_jenkins_project *project, const struct fg_ci_job *job)
{
	return fg_arena_format(&project->arena, "%.*s", (int)strcspn(job->url, "#"), job->url);
}

/* Downloads go to a job's address, so that is made anew and never taken from the store. */
void fg_jenkins_link(struct fg_jenkins_project *project, struct fg_ci_run *run)
{
	for (size_t i = 0; i < run->jobs.count; i++) {
		struct fg_ci_job *job = &run->jobs.items[i];

		job->url = url_of(project, run, job);
		job->cell = is_kind(job, WHOLE_BUILD) ? "" : job->name;
	}
	for (size_t i = 0; i < run->artifacts.count; i++) {
		struct fg_ci_artifact *artifact = &run->artifacts.items[i];
		size_t place = (size_t)number_in(artifact->id, 1);

		artifact->job = place < run->jobs.count ? &run->jobs.items[place] : NULL;
		artifact->kind = artifact->job ? artifact->name : NULL;
		artifact->match = FG_CI_MATCH_CERTAIN;
	}
}

enum fg_ci_file_status fg_jenkins_download_artifact(struct fg_jenkins_project *project,
						    const struct fg_ci_artifact *artifact,
						    size_t limit, struct fg_buf *bytes,
						    struct fg_remote_error *error)
{
	const struct fg_ci_job *job = artifact->job;

	if (fg_starts_with(artifact->id.text, FG_CI_TEST_REPORT)) {
		struct fg_jenkins_cell cell = { .name = is_stage(job) ? job->name : "",
						.start = FG_MAX(number_in(artifact->id, 2), 0),
						.end = FG_MIN(number_in(artifact->id, 3),
							      INT_MAX) };

		return fg_jenkins_download_report(project, build_url(project, job), cell, limit,
						  bytes, error);
	}
	char *below = fg_jenkins_file_address(artifact->name);
	enum fg_ci_file_status status = fg_jenkins_download(
		&project->client, build_url(project, job), below, limit, false, bytes, error);

	free(below);
	return status;
}

enum fg_ci_file_status fg_jenkins_download_log(struct fg_jenkins_project *project,
					       const struct fg_ci_job *job, size_t limit,
					       struct fg_buf *bytes, struct fg_remote_error *error)
{
	if (is_kind(job, STAGE_WITHOUT_LOG))
		return FG_CI_FILE_GONE;
	return fg_jenkins_download(&project->client, build_url(project, job), "consoleText", limit,
				   true, bytes, error);
}
