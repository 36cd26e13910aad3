#include "audit/audit.h"
#include "audit/isolation/test_list.h"
#include "condition/faketime.h"
#include "run/selection.h"
#include "store/layout.h"

#include <stdlib.h>
#include <strings.h>
#include <time.h>

enum { MAX_RUNS = 10000 };

struct request {
	struct fg_audit audit; /* what the tests' audits share */
	struct fg_selection selection;
	long waiting; /* tests that are not yet audited */
	fg_strings axes, variations, others, links;
	bool chosen[FG_AXIS_COUNT];
	struct fg_condition variation;
};

static void choose_axes(struct request *request)
{
	for (size_t i = 0; i < FG_AXIS_COUNT; i++)
		request->chosen[i] = !request->axes.count;
	for (size_t i = 0; i < request->axes.count; i++) {
		size_t axis = 0;

		while (axis < FG_AXIS_COUNT &&
		       strcasecmp(fg_axes[axis]->name, request->axes.items[i]) != 0)
			axis++;
		if (axis == FG_AXIS_COUNT)
			fg_usage_error(
				"no axis is called '%s': expected seeds, clocks, network, isolation, contention or output",
				request->axes.items[i]);
		request->chosen[axis] = true;
	}
}

static void check_flags(struct request *request)
{
	if (!request->audit.runs || request->audit.runs > MAX_RUNS)
		fg_usage_error("--runs must be from 1 to %d", MAX_RUNS);
	if (!request->audit.load || request->audit.load > FG_CONDITION_MAX_LOAD)
		fg_usage_error("--audit-load must be from 1 to %d", FG_CONDITION_MAX_LOAD);
	if (request->axes.count && request->variations.count)
		fg_usage_error("give --axis or --under, not both");
	choose_axes(request);
	request->audit.thorough = request->axes.count > 0;
	fg_condition_parse_flags(&request->variation, &request->variations);
}

/* Each test gets an even share of the time that is left. */
static int audit_one(void *context, cJSON *record)
{
	struct request *request = context;
	struct fg_audit audit = request->audit;
	double now = fg_process_clock();

	audit.test = fg_json_text(record, "test");
	audit.file = fg_selection_file(&request->selection, record);
	audit.deadline = audit.end ? now + (audit.end - now) / (double)request->waiting : 0;
	request->waiting--;
	fg_audit_open(&audit);
	int status = request->variations.count ? fg_audit_reproduce(&audit, &request->variation)
					       : fg_audit_run_axes(&audit, request->chosen, record);

	fg_audit_close(&audit);
	return status;
}

int main(int argc, char **argv)
{
	struct fg_launcher launcher = FG_LAUNCHER_INIT;
	struct request request = { .audit = { .launcher = &launcher,
					      .runs = 16,
					      .load = 4,
					      .program = argv[0],
					      .store = FG_STORE_DEFAULT,
					      .now = FG_NO_TIME } };
	struct fg_audit *audit = &request.audit;
	const char *others = NULL;
	long budget = 1800;
	const struct fg_option options[] = {
		FG_OPTION(LIST, "test", &request.selection.ids, "ID", "the test to audit"),
		FG_OPTION(TEXT, "file", &request.selection.file, "PATH",
			  "its source file, for the runner"),
		FG_OPTION(LIST, "axis", &request.axes, "NAME",
			  "only seeds, clocks, network, isolation, contention or output"),
		FG_OPTION(COUNT, "runs", &audit->runs, "N", "how wide each axis searches",
			  .letter = 'n'),
		FG_LAUNCHER_OPTIONS(launcher),
		FG_SETTING(TEXT, "store", &audit->store, "DIR",
			   "where the history and the findings are kept"),
		FG_OPTION(TEXT, "others", &others, "FILE",
			  "the tests that may run before it: an XML report, or ids"),
		FG_SETTING(LIST, "link", &request.links, "PATH",
			   "lend isolation's copy this path, not a copy of it"),
		FG_SETTING(COUNT, "audit-budget", &budget, "SECONDS",
			   "time for all runs together; 0 for no limit"),
		FG_SETTING(COUNT, "audit-load", &audit->load, "N",
			   "busy processes for each processor"),
		FG_SETTING(TEXT, "libfaketime", &audit->libfaketime, "PATH",
			   "that library, if it is in no usual place"),
		FG_OPTION(TIME, "as-of", &audit->now, "TIME",
			  "try the dates nearest to this, not to now"),
		FG_OPTION(LIST, "under", &request.variations, "NAME=VALUE",
			  "no audit: run the test under this until it fails"),
		{ 0 }
	};
	const struct fg_command command = {
		.name = "fg-audit",
		.operands = "[FILE...] [-- COMMAND...]",
		.summary = "Find why a test is flaky, by varying one thing at a time.",
		.example = "fg-audit --runner pytest --test test_shop::test_receipt_is_dated_today",
		.options = options,
		.runs_command = true,
	};
	struct fg_args args = fg_parse_command(&command, argc, argv);
	char *found = fg_faketime_find();

	check_flags(&request);
	if (!audit->libfaketime || !*audit->libfaketime)
		audit->libfaketime = found;
	const char *misuse = fg_selection_read(&request.selection, &launcher, &args);

	if (misuse)
		fg_usage_error("%s", misuse);
	request.waiting = request.selection.tests;
	if (others)
		fg_test_list_read(others, &request.others);
	audit->others = others ? &request.others : NULL;
	audit->links = &request.links;
	audit->now = audit->now == FG_NO_TIME ? time(NULL) : audit->now;
	audit->end = budget ? fg_process_clock() + (double)budget : 0;
	int status = fg_selection_for_each(&request.selection, audit_one, &request,
					   !request.variations.count);

	free(found);
	fg_selection_release(&request.selection);
	fg_strings_release(&request.axes);
	fg_condition_release(&request.variation);
	fg_strings_release(&request.variations);
	fg_strings_release(&request.others);
	fg_strings_release(&request.links);
	fg_launcher_release(&launcher);
	return fg_finish(status);
}
