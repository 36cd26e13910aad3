#include "config/options.h"
#include "gate/gate.h"
#include "io/files.h"
#include "io/jsonl.h"

static struct fg_gate gate;
static const char *ledger, *tickets, *quarantine, *set_aside;

static const struct fg_option options[] = {
	FG_OPTION(TEXT, "ledger", &ledger, "FILE", "what fg-act has done"),
	FG_OPTION(TEXT, "tickets", &tickets, "FILE", "our tickets, as last fetched"),
	FG_OPTION(TEXT, "quarantine", &quarantine, "PATH", "the quarantine list"),
	FG_OPTION(TEXT, "set-aside", &set_aside, "FILE",
		  "decide nothing; move records dated by a wrong clock here"),
	FG_OPTION(FLAG, "batch", &gate.settings.batch, "", "lift the caps on quarantines"),
	FG_SETTING(LIST, "ignore", &gate.settings.ignore, "GLOB", "do nothing about these tests"),
	FG_SETTING(LIST, "never-quarantine", &gate.settings.never_quarantine, "GLOB",
		   "never quarantine these tests"),
	FG_SETTING(TEXT, "branch", &gate.settings.branch, "NAME",
		   "the mainline of screened runs; by default the history's"),
	FG_SETTING(COUNT, "stale-days", &gate.settings.stale_days, "N",
		   "leave a test that has not run for so long"),
	FG_SETTING(COUNT, "unclear-days", &gate.settings.unclear_days, "N",
		   "review an unclear failure for so long"),
	FG_SETTING(COUNT, "min-runs", &gate.settings.min_runs, "N",
		   "runs needed to act on a verdict"),
	FG_SETTING(SHARE, "min-confidence", &gate.settings.min_confidence, "SHARE",
		   "confidence needed to act on a verdict"),
	FG_SETTING(COUNT, "min-failures", &gate.settings.min_failures, "N",
		   "failing runs needed to quarantine"),
	FG_SETTING(COUNT, "max-streak", &gate.settings.max_streak, "N",
		   "failures in a row that bar a quarantine"),
	FG_SETTING(SHARE, "streak-chance", &gate.settings.streak_chance, "SHARE",
		   "a streak less likely than this bars it too"),
	FG_SETTING(COUNT, "max-actions", &gate.settings.max_actions, "N", "new tickets a day"),
	FG_SETTING(COUNT, "max-open", &gate.settings.max_open, "N", "open tickets and quarantines"),
	FG_SETTING(COUNT, "release-runs", &gate.settings.release_runs, "N",
		   "clean runs needed to release"),
	FG_SETTING(SHARE, "release-chance", &gate.settings.release_chance, "SHARE",
		   "they must be less likely than this by luck"),
	FG_SETTING(SHARE, "assumed-rate", &gate.settings.assumed_rate, "SHARE",
		   "a test's old failure rate, if unknown"),
	FG_SETTING(COUNT, "close-runs", &gate.settings.close_runs, "N",
		   "clean runs needed to close a break's ticket"),
	FG_SETTING(COUNT, "silent-days", &gate.settings.silent_days, "N",
		   "close a log's issue after so long without it"),
	{ 0 }
};

static const struct fg_command command = {
	.name = "fg-gate",
	.operands = "[FILE...]",
	.summary = "Decide what to do about each classified test, and name the rule that decided.",
	.example = "fg-stats runs.tsv | fg-classify | fg-gate --max-actions 10",
	.options = options,
};

/* Only this mode reads the clock. It decides nothing, so no decision depends on the time. */
static int set_wrong_dates_aside(const char *const *paths)
{
	struct fg_wrong_times wrong = { 0 };
	struct fg_buf aside = { 0 };
	struct fg_jsonl in;

	fg_jsonl_open(&in, paths);
	for (cJSON *record; (record = fg_jsonl_next(&in)); cJSON_Delete(record)) {
		fg_time time = fg_json_time(record, "as_of");

		if (!fg_time_is_wrong(time)) {
			fg_jsonl_print(record);
			continue;
		}
		fg_wrong_times_add(&wrong, 1, time, fg_json_text(record, "screen.run"));
		fg_jsonl_add(&aside, record);
	}
	fg_replace_file(set_aside, fg_buf_text(&aside), aside.length);
	fg_wrong_times_warn(&wrong, "record");
	fg_buf_release(&aside);
	return fg_finish(FG_EXIT_OK);
}

int main(int argc, char **argv)
{
	gate.settings = fg_gate_defaults;
	struct fg_args args = fg_parse_command(&command, argc, argv);
	struct fg_record_set records = { 0 };

	if (set_aside)
		return set_wrong_dates_aside(fg_input_paths(&args));
	/* Read the records first, so that in a pipeline the tickets are as fresh as they can be. */
	fg_record_set_read(&records, fg_input_paths(&args), FG_AFTER_CLASSIFY);
	fg_quarantine_read(&gate.list, quarantine);
	fg_ticket_index_learn_groups(&gate.index, &records);
	fg_ticket_index_read(&gate.index, ledger, tickets, &gate.list);
	fg_ticket_index_discount_dormant(&gate.index, &records);
	fg_gate_decide(&gate, &records);
	fg_record_set_print(&records);
	fg_record_set_release(&records);
	fg_gate_release(&gate);
	return fg_finish(FG_EXIT_OK);
}
