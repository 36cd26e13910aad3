/* Names the commits and files that may have broken each test; see fg-blame(1). */
#include "blame/blame.h"
#include "config/options.h"
#include "io/jsonl.h"
#include "services/choice/choice.h"

static struct fg_services services = FG_SERVICES_DEFAULTS;
static struct fg_blame blame = { .git.folder = ".", .max_commits = 20, .max_files = 10 };
static const char *action;

static const struct fg_option options[] = {
	FG_SETTING(TEXT, "clone", &blame.git.folder, "DIR", "a local clone of the repository"),
	FG_SERVICES_OPTIONS(&services),
	FG_OPTION(TEXT, "action", &action, "NAME",
		  "only tests for which fg-gate chose this action"),
	FG_SETTING(COUNT, "suspect-commits", &blame.max_commits, "N", "commits to list at most"),
	FG_SETTING(COUNT, "suspect-files", &blame.max_files, "N", "files to list at most"),
	{ 0 }
};

static const struct fg_command command = {
	.name = "fg-blame",
	.operands = "[FILE...]",
	.summary = "Name the commits, pull requests and files that may have broken each test.",
	.example = "fg-stats runs.tsv | fg-classify | fg-blame | fg-report",
	.options = options,
};

/* Returns false if the changes could not be read. */
static bool add_blame(cJSON *record)
{
	struct fg_arena arena = { 0 };
	struct fg_test_record test;

	/* No action depends on the suspects, so a record that lacks some keys is still served. */
	fg_test_record_read(&test, record, FG_AFTER_CLASSIFY, &arena);
	bool wanted = (test.has_onset || test.verdict == FG_VERDICT_ENVIRONMENT_BREAK) &&
		      (!action || fg_equal(fg_action_names[test.decision.action], action));
	bool read = !wanted || fg_blame_record(&blame, &test, record);

	fg_arena_release(&arena);
	return read;
}

int main(int argc, char **argv)
{
	struct fg_args args = fg_parse_command(&command, argc, argv);
	struct fg_jsonl in;
	int status = FG_EXIT_OK;
	char *problem = fg_services_open(&services);

	if (problem)
		fg_usage_error("%s", problem);
	blame.host = services.code ? &services.code->host : NULL;
	fg_jsonl_open(&in, fg_input_paths(&args));
	for (cJSON *record; (record = fg_jsonl_next(&in)); cJSON_Delete(record)) {
		if (fg_json_is(record, "kind", "test")) {
			fg_jsonl_require(&in, record, action ? "action" : "verdict",
					 action ? "fg-gate" : "fg-classify");
			if (!add_blame(record))
				status = FG_EXIT_TROUBLE;
		}
		fg_jsonl_print(record);
	}
	fg_blame_release(&blame);
	fg_services_close(&services);
	return fg_finish(status);
}
