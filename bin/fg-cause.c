#include "cause/diagnose.h"
#include "config/options.h"
#include "io/files.h"
#include "triage/summary.h"

#include <stdio.h>
#include <stdlib.h>

static void print_header(void)
{
	struct fg_buf header = { 0 };

	fg_table_header(&header, fg_observation_columns);
	fputs(fg_buf_text(&header), stdout);
	fg_buf_release(&header);
}

int main(int argc, char **argv)
{
	struct fg_diagnosis diagnosis = { .as_of = FG_NO_TIME };
	fg_strings passing = { 0 }, rules = { 0 };
	const char *manifest = NULL, *store = NULL, *branch = NULL, *findings = NULL;
	bool summary = false;
	const struct fg_option options[] = {
		FG_OPTION(TEXT, "manifest", &manifest, "FILE",
			  "read the logs of the failed jobs that it lists"),
		FG_OPTION(FLAG, "summary", &summary, NULL,
			  "first print a triage's summary of the manifest"),
		FG_SETTING(TEXT, "branch", &branch, "NAME", "the mainline, for that summary"),
		FG_OPTION(LIST, "passing", &passing, "LOG",
			  "discount the lines of this passing log of the same job"),
		FG_SETTING(LIST, "rules", &rules, "FILE",
			   "try these rules before the built-in ones"),
		FG_OPTION(TEXT, "store", &store, "DIR", "list the similar failures in this store"),
		FG_OPTION(TEXT, "findings", &findings, "FILE",
			  "give each test its finding from this"),
		FG_OPTION(TIME, "as-of", &diagnosis.as_of, "TIME",
			  "stamp this on log records, and hide later jobs"),
		FG_OPTION(FLAG, "observations", &diagnosis.observations, "",
			  "print the failing tests as rows, instead of records"),
		{ 0 }
	};
	const struct fg_command command = {
		.name = "fg-cause",
		.operands = "[FILE...]",
		.summary =
			"Say why jobs and tests failed, from logs, archives, manifests or records.",
		.example = "fg-cause job.log | jq -r '.cause.name, .cause.excerpt[].text'",
		.options = options,
	};
	struct fg_args args = fg_parse_command(&command, argc, argv);
	const char *const *paths = manifest ? args.operands : fg_input_paths(&args);

	if (summary && (!manifest || diagnosis.observations))
		fg_usage_error("--summary needs --manifest, and does not go with --observations");
	if (findings && !fg_is_file(findings))
		fg_die("%s: no such file; give --findings a store's findings.jsonl", findings);
	if (findings)
		fg_finding_file_read(&diagnosis.findings, findings);
	diagnosis.rules = fg_rules_load(&rules);
	if (diagnosis.observations)
		print_header();
	else if (store)
		diagnosis.similar = fg_similar_open(store);
	for (size_t i = 0; i < passing.count; i++)
		fg_diagnose_passing(&diagnosis, passing.items[i]);
	if (manifest && (!summary || fg_triage_print_summary(manifest, branch) > 0))
		fg_diagnose_manifest(&diagnosis, manifest);
	for (; *paths; paths++)
		fg_diagnose(&diagnosis, *paths);
	if (diagnosis.observations && diagnosis.logs)
		fg_warn("%ld of %ld log%s named failing tests; logs give no passes, so give fg-stats "
			"a --manifest that lists the green jobs",
			diagnosis.logs_naming_tests, diagnosis.logs, fg_plural(diagnosis.logs));
	fg_similar_close(diagnosis.similar);
	fg_finding_file_release(&diagnosis.findings);
	fg_rules_release(diagnosis.rules);
	fg_strings_release(&passing);
	fg_strings_release(&rules);
	free(diagnosis.passing.bits);
	return fg_finish(diagnosis.status);
}
