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
	FG_SETTING(TEXT, "branch", &gate.settings.branch, "NAME",
		   "the mainline of screened runs; by default the history's"),
	FG_GATE_SETTINGS(&gate.settings),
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
