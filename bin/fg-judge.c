#include "config/options.h"
#include "ingest/merge.h"
#include "io/jsonl.h"
#include "judge/judge.h"
#include "store/store.h"

static void print_record(const char *kind, const struct fg_schema *schema, const void *value)
{
	cJSON *record = fg_record_new(kind);

	fg_schema_write(schema, value, record);
	fg_jsonl_print(record);
	cJSON_Delete(record);
}

static void print_failure(void *context, const struct fg_failure_record *failure)
{
	(void)context;
	print_record("failure", &fg_failure_record_schema, failure);
}

static void print_summary(void *context, const struct fg_run_summary *summary)
{
	(void)context;
	print_record("summary", &fg_run_summary_schema, summary);
}

int main(int argc, char **argv)
{
	struct fg_judge_input input = { 0 };
	struct fg_judge_output output = { .failure = print_failure, .summary = print_summary };
	fg_strings manifests = { 0 }, logs = { 0 };
	bool every_run = false, infer_passes = true;
	const struct fg_option options[] = {
		FG_OPTION(TEXT, "run", &input.run, "ID", "judge this run"),
		FG_OPTION(FLAG, "every-run", &every_run, NULL,
			  "judge each run, by those before it"),
		FG_OPTION(TEXT, "store", &input.store, "DIR", "read this store's results and jobs"),
		FG_OPTION(LIST, "manifest", &manifests, "FILE", "learn how jobs ended"),
		FG_OPTION(LIST, "logs", &logs, "FILE", "judge jobs by these records of fg-cause"),
		FG_OPTION(FLAG, "evidence", &output.with_evidence, NULL,
			  "add the terms behind each chance"),
		FG_SETTING(TEXT, "branch", &input.branch, "NAME",
			   "the mainlines, as in main,release/*; by default main or master"),
		FG_SETTING(FLAG, "infer-passes", &infer_passes, NULL,
			   "a green job with no report passed its cell's usual tests"),
		FG_SETTING(TEXT, "run-url", &input.run_url, "PATTERN",
			   "link to runs, such as https://ci.example.com/{workflow}/{run}"),
		{ 0 },
	};
	const struct fg_command command = {
		.name = "fg-judge",
		.operands = "[FILE...]",
		.summary = "Call each failure of a run new, a flake, already broken or an outage.",
		.example = "fg-judge --store .flakeguard/store --run 4711",
		.options = options,
	};
	struct fg_args args = fg_parse_command(&command, argc, argv);

	if (!input.run == !every_run)
		fg_usage_error("give either --run ID or --every-run");
	input.no_inferred_passes = !infer_passes;
	FG_PUSH(manifests, NULL);
	input.manifests = (const char *const *)manifests.items;
	input.files = input.store || logs.count ? args.operands : fg_input_paths(&args);
	FG_PUSH(logs, NULL);
	input.logs = (const char *const *)logs.items;
	if (input.store && fg_store_exists(input.store))
		fg_merge_if_unlocked(input.store);
	if (!fg_judge(&input, &output)) {
		if (every_run)
			fg_die("no observations in the input, so there is no run to judge");
		fg_die("the input has no run '%s'; give its results too, or add them to the store",
		       input.run);
	}
	fg_strings_release(&logs);
	fg_strings_release(&manifests);
	return fg_finish(FG_EXIT_OK);
}
