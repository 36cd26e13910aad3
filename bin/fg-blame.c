#include "blame/blame.h"
#include "config/options.h"
#include "io/jsonl.h"

static struct fg_github github = FG_GITHUB_DEFAULTS;
static struct fg_blame blame = { .git.folder = ".", .max_commits = 20, .max_files = 10 };
static const char *action;

static const struct fg_option options[] = {
	FG_SETTING(TEXT, "clone", &blame.git.folder, "DIR", "a local clone of the repository"),
	FG_GITHUB_OPTIONS(&github),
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

static bool is_wanted(const cJSON *record)
{
	return (fg_json_get(record, "onset") ||
		fg_json_is(record, "verdict", "environment_break")) &&
	       (!action || fg_json_is(record, "action", action));
}

int main(int argc, char **argv)
{
	struct fg_args args = fg_parse_command(&command, argc, argv);
	struct fg_jsonl in;
	int status = FG_EXIT_OK;

	if (github.repo) {
		if (!fg_github_open(&github))
			fg_usage_error("%s", github.stopped);
		blame.github = &github;
	}
	fg_jsonl_open(&in, fg_input_paths(&args));
	for (cJSON *record; (record = fg_jsonl_next(&in)); cJSON_Delete(record)) {
		if (fg_json_is(record, "kind", "test")) {
			fg_jsonl_require(&in, record, action ? "action" : "verdict",
					 action ? "fg-gate" : "fg-classify");
			if (is_wanted(record) && !fg_blame_record(&blame, record))
				status = FG_EXIT_TROUBLE;
		}
		fg_jsonl_print(record);
	}
	fg_blame_release(&blame);
	if (blame.github)
		fg_github_close(&github);
	return fg_finish(status);
}
