/* Copies a repository's test history from its CI service; see fg-fetch(1). */
#include "config/options.h"
#include "fetch/fetch.h"
#include "records/problem.h"
#include "remote/branch_list.h"
#include "services/choice/choice.h"
#include "store/store.h"

#include <stdlib.h>

static struct fg_services services = FG_SERVICES_DEFAULTS;
static struct fg_fetch_settings settings = {
	.store = FG_STORE_DEFAULT,
	.base = FG_SCRATCH_BRANCH,
	.lock_wait = 600,
	.days = 90,
	.samples = 3,
	.target_requests = 900,
	.max_megabytes = 100,
	.since = FG_NO_TIME,
	.until = FG_NO_TIME,
};

static const char *branch_prefix = FG_BRANCH_PREFIX, *problems_path;

static const struct fg_option options[] = {
	FG_SERVICES_OPTIONS(&services),
	FG_SETTING(TEXT, "store", &settings.store, "DIR", "where the history is kept"),
	FG_SETTING(COUNT, "lock-wait", &settings.lock_wait, "SECONDS",
		   "how long to wait for a busy store"),
	FG_OPTION(FLAG, "all", &settings.all, "", "copy every report and every failed job's log"),
	FG_OPTION(FLAG, "logs", &settings.logs, "",
		  "copy the logs of any failed job, and no reports"),
	FG_OPTION(TEXT, "run", &settings.run, "ID", "copy only the runs of this run's commit"),
	FG_OPTION(TEXT, "into", &settings.into, "DIR", "with --run: the new folder for them"),
	FG_OPTION(FLAG, "reprint", &settings.reprint, "",
		  "also print the jobs that are already stored"),
	FG_PROBLEMS_OPTION(&problems_path),
	FG_SETTING(COUNT, "days", &settings.days, "N", "how far back to go; 0 is all history"),
	FG_SETTING(TIME, "since", &settings.since, "TIME", "only runs created from then on"),
	FG_SETTING(TIME, "until", &settings.until, "TIME", "only runs created up to then"),
	FG_SETTING(TEXT, "branch", &settings.branch, "NAME", "the mainline"),
	FG_SETTING(LIST, "only-workflow", &settings.workflows, "GLOB",
		   "only these workflows, by file or name"),
	FG_SETTING(LIST, "only-branch", &settings.branches, "GLOB", "only runs on these branches"),
	FG_SETTING(LIST, "only-event", &settings.events, "GLOB", "only runs from these events"),
	FG_SETTING(LIST, "only-job", &settings.jobs, "GLOB", "the jobs that run tests"),
	FG_SETTING(LIST, "only-artifact", &settings.artifacts, "GLOB",
		   "the artifacts that hold reports"),
	FG_SETTING(FLAG, "forks", &settings.forks, "",
		   "also copy untrusted runs, which never count"),
	FG_SETTING(LIST, "job-cell", &settings.cell_rules, "RULE",
		   "name a job's cell: 'test (*) => {1}-{2}'"),
	FG_SETTING(LIST, "job-artifact", &settings.artifact_rules, "RULE",
		   "name a job's artifacts: 'test (*) => junit-{1}'"),
	FG_SETTING(COUNT, "samples", &settings.samples, "N", "green reports to take of each cell"),
	FG_SETTING(COUNT, "target-requests", &settings.target_requests, "N",
		   "take optional files only within N requests"),
	FG_SETTING(COUNT, "max-requests", &services.settings.max_requests, "N",
		   "stop after N requests; 0 is no limit"),
	FG_SETTING(SHARE, "reserve", &services.settings.reserve, "SHARE",
		   "leave this much of the hour's quota"),
	FG_SETTING(COUNT, "max-megabytes", &settings.max_megabytes, "N",
		   "skip a larger artifact or log"),
	FG_BASE_OPTION(&settings.base),
	FG_BRANCH_PREFIX_OPTION(&branch_prefix),
	FG_SERVICES_AUTHOR_OPTION(&services),
	{ 0 }
};

static const struct fg_command command = {
	.name = "fg-fetch",
	.operands = "--repo OWNER/NAME",
	.summary = "Copy test reports, logs and our tickets from a service, and print a manifest.",
	.example = "fg-fetch --repo acme/shop >jobs.tsv; fg-sweep --manifest jobs.tsv",
	.options = options,
};

static int fetch(void)
{
	char *cache = fg_store_path(settings.store, FG_STORE_HTTP_CACHE);
	char *listings = fg_store_path(settings.store, FG_STORE_SOURCE_LISTINGS);
	char *base = fg_base_branch(settings.base, branch_prefix);

	settings.base = base;
	fg_problems_to(problems_path);
	services.settings.cache = settings.run ? NULL : cache;
	services.settings.listings = settings.run ? NULL : listings;
	services.settings.cell_rules = settings.cell_rules;
	services.settings.artifact_rules = settings.artifact_rules;
	char *problem = fg_services_open(&services);

	if (problem)
		fg_usage_error("%s", problem);
	struct fg_fetch_services tables = {
		.source = services.ci ? &services.ci->source : NULL,
		.tracker = services.code ? &services.code->tracker : NULL,
		.host = services.code ? &services.code->host : NULL,
		.host_is_elsewhere = services.code != services.ci,
	};
	int status = settings.run ? fg_fetch_run(&settings, tables.source)
				  : fg_fetch(&settings, &tables, stdout);

	fg_services_close(&services);
	free(listings);
	free(cache);
	free(base);
	return status;
}

int main(int argc, char **argv)
{
	services.settings.reserve = 0.05;
	struct fg_args args = fg_parse_command(&command, argc, argv);

	if (args.count)
		fg_usage_error("unexpected '%s'; name the repository with --repo",
			       args.operands[0]);
	if (!services.settings.repo && (!services.tracker_repo || settings.run || settings.logs))
		fg_usage_error("name the repository with --repo OWNER/NAME");
	if (!*settings.store)
		fg_usage_error("--store needs the name of a folder");
	if (settings.logs && settings.all)
		fg_usage_error("give either --logs or --all, not both");
	if (!settings.run != !settings.into || (settings.run && (settings.logs || settings.all)))
		fg_usage_error("--run and --into go together, and with neither --logs nor --all");
	if (settings.until != FG_NO_TIME && settings.since > settings.until)
		fg_usage_error("--since is later than --until");
	return fg_finish(fetch());
}
