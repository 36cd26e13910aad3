#include "config/options.h"
#include "formats/registry.h"
#include "reports/convert/convert.h"
#include "reports/convert/known_files.h"
#include "reports/convert/layout.h"
#include "reports/convert/report_id.h"

#define JOB_OPTION(name, column, value, help) FG_OPTION(TEXT, name, &given[column], value, help)

static void read_job_flags(struct fg_job_values *job, const char *const *given)
{
	for (enum fg_job_column i = FG_COL_REPO; i < FG_JOB_COLUMNS; i++) {
		const char *problem = fg_job_set_default(job, i, given[i]);

		if (problem)
			fg_die("bad value '%s' for --%s: %s", given[i],
			       fg_observation_columns[i].name, problem);
	}
}

static enum fg_source source_named(const char *name)
{
	for (enum fg_source source = FG_FROM_SUITE; source <= FG_CACHED; source++)
		if (fg_equal(name, fg_source_names[source]))
			return source;
	fg_die("bad value '%s' for --source: expected isolated or cached", name);
}

int main(int argc, char **argv)
{
	struct fg_renamer renamer = { 0 };
	struct fg_conversion conversion = { .renamer = &renamer };
	fg_strings rules = { 0 };
	const char *given[FG_JOB_COLUMNS] = { 0 }, *source = "", *known = NULL, *formats = NULL;
	bool fork = false, no_env = false;
	const struct fg_option options[] = {
		FG_SETTING(TEXT, "layout", &conversion.layout, "PATTERN",
			   "take job columns from paths: '{run}/{cell}.xml'"),
		FG_SETTING(TEXT, "formats", &formats, "LIST",
			   "read only these formats, such as junit,tap"),
		FG_ID_RULE_OPTION(&rules),
		FG_OPTION(FLAG, "stored-ids", &renamer.redacts_secrets, "",
			  "name tests as a store does, without their secrets"),
		FG_OPTION(TEXT, "manifest", &conversion.manifest, "FILE",
			  "convert the reports of the jobs that it lists"),
		JOB_OPTION("repo", FG_COL_REPO, "NAME", "the repository"),
		JOB_OPTION("workflow", FG_COL_WORKFLOW, "NAME", "the workflow or pipeline"),
		JOB_OPTION("run", FG_COL_RUN, "ID", "the run that all the reports belong to"),
		JOB_OPTION("attempt", FG_COL_ATTEMPT, "N", "the attempt at that run, from 1"),
		JOB_OPTION("time", FG_COL_TIME, "TIME", "when it ran"),
		JOB_OPTION("event", FG_COL_EVENT, "NAME", "push, schedule, pull_request and so on"),
		JOB_OPTION("branch", FG_COL_BRANCH, "NAME", "the branch that was tested"),
		JOB_OPTION("commit", FG_COL_COMMIT, "HASH", "the commit that was tested"),
		JOB_OPTION("cell", FG_COL_CELL, "NAME", "the matrix cell, such as linux-3.12"),
		JOB_OPTION("url", FG_COL_URL, "URL", "the job's page"),
		FG_OPTION(FLAG, "fork", &fork, "", "mark the run as untrusted"),
		FG_OPTION(TEXT, "source", &source, "KIND",
			  "mark the results as isolated or cached"),
		FG_OPTION(FLAG, "no-env", &no_env, "", "ignore the CI system's environment"),
		FG_SETTING(FLAG, "skip-bad", &conversion.skip_bad, "",
			   "only warn of an empty, cut-off or missing report"),
		FG_OPTION(FLAG, "strict", &conversion.strict, "",
			  "fail on a report with no tests or an aborted run"),
		FG_OPTION(COUNT, "jobs", &conversion.jobs, "N",
			  "reports to read at once; 0 is one for each core", .letter = 'j'),
		FG_OPTION(TEXT, "known", &known, "FILE",
			  "pass over the reports that it lists, and add those read"),
		FG_OPTION(TEXT, "former-runs", &conversion.former_runs, "FILE",
			  "list other ids that a store may have for guessed runs"),
		{ 0 }
	};
	const struct fg_command command = {
		.name = "fg-junit2tsv",
		.operands = "[PATH...]",
		.summary =
			"Convert test reports in files, folders or archives to a row per execution.",
		.example = "fg-junit2tsv --layout '{run}/{cell}.xml' reports | fg-stats",
		.options = options,
	};
	struct fg_args args = fg_parse_command(&command, argc, argv);
	const char *const *paths = conversion.manifest ? args.operands : fg_input_paths(&args);

	if (conversion.layout && !*conversion.layout)
		conversion.layout = NULL;
	char *problem = conversion.layout ? fg_layout_check(conversion.layout) : NULL;

	if (problem)
		fg_usage_error("%s", problem);
	fg_renamer_compile(&renamer, &rules);
	conversion.rules_hash = fg_report_rules_hash(conversion.layout, &rules);
	conversion.formats = fg_formats_named(formats ? formats : "");
	conversion.source = source_named(source);
	given[FG_COL_FORK] = fork ? "1" : NULL;
	read_job_flags(&conversion.flags, given);
	if (!no_env)
		fg_job_from_environment(&conversion.environment);
	if (known)
		conversion.known = fg_known_files_open(known, options, conversion.strict,
						       conversion.layout || given[FG_COL_RUN]);
	int status = fg_finish(fg_convert(&conversion, paths));

	if (known && !fg_known_files_close(conversion.known, status == FG_EXIT_OK))
		status = FG_EXIT_AGAIN;
	fg_job_values_release(&conversion.flags);
	fg_job_values_release(&conversion.environment);
	fg_renamer_release(&renamer);
	fg_strings_release(&rules);
	return fg_finish(status);
}
