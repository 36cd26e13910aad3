/* The records of two dates to a digest of what changed; see fg-compare(1). */
#include "base/text.h"
#include "config/options.h"
#include "render/digest/digest.h"

#include <stdio.h>
#include <strings.h>

static struct fg_digest_changes changes = { .overdue_days = 30 };
static const char *ledger, *tickets, *quarantine, *tallies, *format = "markdown";
static bool json;

static const struct fg_option options[] = {
	FG_OPTION(TEXT, "ledger", &ledger, "FILE", "what fg-act has done"),
	FG_OPTION(TEXT, "tickets", &tickets, "FILE", "the tickets that fg-fetch saved"),
	FG_OPTION(TEXT, "quarantine", &quarantine, "PATH", "the quarantine list"),
	FG_OPTION(TEXT, "tallies", &tallies, "FILE", "summaries of each week alone"),
	FG_SETTING(COUNT, "overdue-days", &changes.overdue_days, "N",
		   "so many days in quarantine are too long"),
	FG_OPTION(TEXT, "format", &format, "NAME", "markdown, or a payload for slack or teams"),
	FG_OPTION(FLAG, "json", &json, "", "print a record for fg-act instead of Markdown"),
	{ 0 }
};

static const struct fg_command command = {
	.name = "fg-compare",
	.operands = "[BEFORE] NOW",
	.summary = "Say what is new, relapsed, fixed, released and overdue; the core of fg-digest.",
	.example = "fg-compare last-week.jsonl this-week.jsonl",
	.options = options,
};

static void print_record(const char *markdown)
{
	cJSON *record = fg_record_new("digest");

	fg_json_set_time(record, "as_of", changes.to);
	fg_json_set_text(record, "markdown", markdown);
	fg_jsonl_print(record);
	cJSON_Delete(record);
}

int main(int argc, char **argv)
{
	struct fg_args args = fg_parse_command(&command, argc, argv);
	bool slack = !strcasecmp(format, "slack"), teams = !strcasecmp(format, "teams");
	struct fg_digest digest;
	struct fg_buf out = { 0 };

	if (!slack && !teams && strcasecmp(format, "markdown") != 0)
		fg_usage_error("bad value '%s' for --format: expected markdown, slack or teams",
			       format);
	if (json && (slack || teams))
		fg_usage_error("--json holds Markdown; leave it out to get the payload for %s",
			       format);
	if (args.count < 1 || args.count > 2)
		fg_usage_error("give the records of now, after those of before if there are any");
	if (args.count == 2)
		fg_report_read(&changes.before, FG_WORDS(args.operands[0]), NULL);
	fg_report_read(&changes.now, args.operands + args.count - 1, NULL);
	if (quarantine)
		fg_quarantine_read(&changes.list, quarantine);
	fg_ticket_index_read(&changes.tickets, ledger, tickets, &changes.list);
	if (tallies)
		fg_record_list_read(&changes.tallies, FG_WORDS(tallies));
	fg_digest_find_changes(&changes);
	fg_digest_make(&digest, &changes);
	if (slack)
		fg_digest_slack(&out, &digest);
	else if (teams)
		fg_digest_teams(&out, &digest);
	else
		fg_digest_markdown(&out, &digest);
	if (json)
		print_record(out.data);
	else
		fputs(out.data, stdout);
	fg_buf_release(&out);
	fg_digest_release(&digest);
	fg_digest_changes_release(&changes);
	return fg_finish(FG_EXIT_OK);
}
