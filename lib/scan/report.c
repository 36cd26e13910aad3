#include "scan/report.h"

#include "base/number.h"
#include "io/jsonl.h"
#include "process/output.h"
#include "process/process.h"
#include "scan/flakes.h"
#include "scan/results.h"
#include "secrets/redact.h"
#include "store/jsonl/findings.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_LISTED = 8, MAX_MESSAGE = 160 };

struct outcome {
	fg_scan_flakes flakes;
	long verdicts[FG_SCAN_UNCLEAR + 1];
	long whole;	 /* runs that have all of their results */
	unsigned varied; /* in those runs */
	const struct fg_scan_run
		*cut_off; /* the first run that lacks results through no act of ours */
	fg_strings not_varied;
	const char *doubt; /* why "none found" would prove nothing, or NULL */
};

void fg_scan_progress(const char *format, ...)
{
	struct fg_buf text = { 0 };

	FG_BUF_ADD_VARARGS(&text, format);
	if (isatty(STDERR_FILENO))
		fprintf(stderr, "%s\033[K\r", fg_buf_text(&text));
	fg_buf_release(&text);
}

/* Any of it may come from a test. */
static void FG_PRINTF(1, 2) say(const char *format, ...)
{
	struct fg_buf text = { 0 }, line = { 0 };

	FG_BUF_ADD_VARARGS(&text, format);
	size_t indent = strspn(fg_buf_text(&text), " ");

	fg_buf_add_printable(&line, fg_buf_text(&text) + indent);
	printf("%*s%s\n", (int)indent, "", fg_buf_text(&line));
	fg_buf_release(&text);
	fg_buf_release(&line);
}

static void say_message(const char *message)
{
	char *text = fg_redacted(message);
	size_t length = fg_utf8_clip(text, strlen(text), MAX_MESSAGE);

	if (*text)
		say("      | %.*s%s", (int)length, text, text[length] ? "..." : "");
	free(text);
}

static void list_not_varied(const struct fg_scan_state *scan, struct outcome *outcome)
{
	static const char *const names[] = { "order", "repetition", "time zone",
					     "seeds", "clock",	    "load" };
	const struct fg_scan_framework *framework = scan->framework;
	const char *name = framework->name ? framework->name : "this command";

	for (unsigned i = 0, factor = 1; i < FG_LENGTH(names); i++, factor *= 2) {
		char *text = NULL;

		if (factor == FG_SCAN_REPEAT && !(framework->factors & factor))
			text = fg_format("repetition in one process (not with %s)", name);
		else if (factor == FG_SCAN_SEED && !(framework->factors & factor))
			text = fg_format("seeds (left to %s)", name);
		else if (!(framework->factors & factor))
			text = fg_format("%s (not with %s)", names[i], name);
		else if (!(scan->possible & factor))
			text = fg_format("%s (no libfaketime)", names[i]);
		else if (!(outcome->varied & factor))
			text = fg_format("%s (no whole run had it)", names[i]);
		else if (factor == FG_SCAN_ORDER && framework->limit)
			text = fg_format("the order of %s", framework->limit);
		if (text)
			FG_PUSH(outcome->not_varied, text);
	}
	fg_strings_add(&outcome->not_varied, "the network");
}

static void sum_up(struct fg_scan_state *scan, struct outcome *outcome)
{
	fg_scan_list_flakes(scan, &outcome->flakes);
	for (size_t i = 0; i < scan->tests.count; i++)
		outcome->verdicts[fg_scan_verdict(scan, &scan->tests.items[i])]++;
	for (size_t i = 0; i < scan->runs.count; i++) {
		const struct fg_scan_run *run = &scan->runs.items[i];
		unsigned factors = fg_scan_factors(&run->conditions);

		if (run->problem && !outcome->cut_off && (!run->excused || !i))
			outcome->cut_off = run;
		if (run->problem)
			continue;
		outcome->whole++;
		outcome->varied |= factors;
	}
	list_not_varied(scan, outcome);
	if (outcome->cut_off) {
		struct fg_buf text = { 0 };
		fg_strings words = { 0 };

		fg_scan_conditions_words(&outcome->cut_off->conditions, &words);
		fg_buf_adds(&text, words.count ? "a run under" : "a plain run");
		for (size_t i = 0; i < words.count; i++)
			fg_buf_addf(&text, " %s", words.items[i]);
		fg_buf_adds(&text, " lacks results: ");
		fg_buf_add_redacted(&text, outcome->cut_off->problem);
		outcome->doubt = fg_arena_strdup(&scan->arena, text.data);
		fg_buf_release(&text);
		fg_strings_release(&words);
	} else if (scan->interrupted) {
		outcome->doubt = "the scan was interrupted";
	} else if (outcome->whole < 2) {
		outcome->doubt = "one run cannot show a flake; raise -n or --scan-budget";
	} else if (!outcome->verdicts[FG_SCAN_HEALTHY]) {
		outcome->doubt = outcome->flakes.count ? NULL : "no test passed in every run";
	}
}

/* Prints the flakes from `first` on that form a group, and returns how many they are. */
static size_t say_group(const struct fg_scan_flake *first, size_t left)
{
	const char *when = first->finding.detail + strlen("It fails ");
	size_t count = 1;

	while (count < left && first[count].rank == first->rank &&
	       (first->rank != FG_SCAN_ORDINARY || first->test->why.others.count) &&
	       fg_equal(first[count].finding.detail, first->finding.detail))
		count++;
	if (count == 1)
		say("  Fails %s", when);
	else
		say("  %zu tests fail %s", count, when);
	for (size_t i = 0; i < FG_MIN(count, MAX_LISTED); i++) {
		say("    - %s (%ld of %ld runs)", first[i].test->id, first[i].tally.failures,
		    first[i].tally.executions);
		if (!i || !fg_equal(first[i].finding.message, first[i - 1].finding.message))
			say_message(first[i].finding.message);
	}
	if (count > MAX_LISTED)
		say("    - and %zu more, which --json lists", count - MAX_LISTED);
	say("    $ %s", first->finding.reproduce);
	return count;
}

static void say_broken(const struct fg_scan_state *scan, long count)
{
	long listed = 0;

	puts("\nBroken, not flaky: failed in every run of the scan");
	for (size_t i = 0; i < scan->tests.count && listed < MAX_LISTED / 2; i++)
		if (fg_scan_verdict(scan, &scan->tests.items[i]) == FG_SCAN_BROKEN) {
			say("    - %s", scan->tests.items[i].id);
			say_message(scan->tests.items[i].failures.items[0].headline);
			listed++;
		}
	if (count > listed)
		say("    - and %ld more, which --json lists", count - listed);
}

/* The rate of failure that so many runs would show at least once, 19 times in 20. */
static double missed_rate(long runs)
{
	return 1 - pow(0.05, 1 / (double)FG_MAX(runs, 1));
}

static void say_limits(const struct fg_scan_state *scan, const struct outcome *outcome)
{
	long unclear = 0;
	struct fg_buf list = { 0 };

	for (size_t i = 0; i < scan->tests.count; i++)
		unclear += scan->tests.items[i].passes.count &&
			   fg_scan_verdict(scan, &scan->tests.items[i]) == FG_SCAN_UNCLEAR;
	for (size_t i = 0; i < outcome->not_varied.count; i++)
		fg_buf_addf(&list, "%s%s", i ? ", " : "", outcome->not_varied.items[i]);
	say("Not varied: %s.", list.data);
	say("Could have missed: a test that fails less than %.0f%% of the time, or only in a rare order or at a rare time.",
	    ceil(100 * missed_rate(outcome->whole)));
	if (unclear)
		say("Not named: %ld test%s whose failures may be the scan's own doing, or another test's.",
		    unclear, fg_plural(unclear));
	if (scan->in_place)
		say("The suite ran in place, where one run's files stay for the next: %s.",
		    scan->in_place);
	if (outcome->flakes.count)
		say("Next: fg-explain --brief TEST has what it takes to fix one, and fg-verify proves the fix.");
	else
		say("Next: raise -n and --scan-budget to look harder, or give your CI's reports to fg-sweep.");
	fg_buf_release(&list);
}

static void print_text(const struct fg_scan_state *scan, const struct outcome *outcome)
{
	static const char *const headings[] = {
		[FG_SCAN_ORDINARY] = "Flaky in ordinary runs",
		[FG_SCAN_PROVOKED] = "Flaky at another time, or under load",
		[FG_SCAN_REORDERED] = "Flaky only when the order changes",
		[FG_SCAN_REPEATED] = "Flaky only when repeated",
		[FG_SCAN_UNEXPLAINED] = "Flaky in varied runs, for a reason that was not found",
	};
	const fg_scan_flakes *flakes = &outcome->flakes;

	if (scan->tests.count)
		say("%zu flaky of %zu test%s, from %zu run%s of the suite in %.0f s.",
		    flakes->count, scan->tests.count, fg_plural((long)scan->tests.count),
		    scan->runs.count, fg_plural((long)scan->runs.count),
		    fg_process_clock() - scan->start);
	if (outcome->doubt)
		say("%s: %s.", flakes->count ? "There may be more" : "Could not tell",
		    outcome->doubt);
	if (!scan->tests.count) {
		say("%s",
		    fg_scan_time_left(scan->end) <= 0
			    ? "Raise --scan-budget, or scan a part of the suite."
			    : "Check that the command passes by itself. If it does, have it write a report; see flakeguard-runners(7).");
		return;
	}
	for (size_t i = 0; i < flakes->count; i += say_group(&flakes->items[i], flakes->count - i))
		if (!i || flakes->items[i].rank != flakes->items[i - 1].rank)
			printf("\n%s\n", headings[flakes->items[i].rank]);
	if (outcome->verdicts[FG_SCAN_BROKEN])
		say_broken(scan, outcome->verdicts[FG_SCAN_BROKEN]);
	putchar('\n');
	say_limits(scan, outcome);
}

static void print_test(const struct fg_scan_state *scan, const struct fg_scan_test *test,
		       const struct fg_scan_flake *flake)
{
	static const char *const verdicts[] = { "healthy", "flaky", "broken", "unclear" };
	static const char *const ranks[] = { "ordinary", "provoked", "reordered", "repeated",
					     "unexplained" };
	struct fg_tally tally = fg_scan_tally(scan, test, NULL);
	cJSON *record = fg_record_new("test");

	fg_json_set_text(record, "test", test->id);
	fg_json_set_nonempty(record, "file", test->file);
	fg_json_set_text(record, "verdict", verdicts[fg_scan_verdict(scan, test)]);
	fg_json_set_count(record, "runs", tally.executions);
	fg_json_set_count(record, "failures", tally.failures);
	if (test->failures.count)
		fg_output_set_redacted(record, "message", test->failures.items[0].headline);
	if (flake) {
		fg_json_set_text(record, "when", ranks[flake->rank]);
		fg_schema_write(&fg_finding_schema, &flake->finding,
				fg_json_set_object(record, FG_FINDING_KEY));
	}
	fg_jsonl_print(record);
	cJSON_Delete(record);
}

static void print_records(const struct fg_scan_state *scan, const struct outcome *outcome)
{
	cJSON *summary = fg_record_new("summary");

	fg_json_set_count(summary, "runs", (long)scan->runs.count);
	fg_json_set_count(summary, "tests", (long)scan->tests.count);
	fg_json_set_count(summary, "flaky", (long)outcome->flakes.count);
	fg_json_set_real(summary, "missed_rate", missed_rate(outcome->whole));
	fg_json_set_strings(summary, "not_varied", &outcome->not_varied);
	fg_json_set_nonempty(summary, "incomplete", outcome->doubt ? outcome->doubt : "");
	fg_jsonl_print(summary);
	cJSON_Delete(summary);
	for (size_t i = 0; i < outcome->flakes.count; i++)
		print_test(scan, outcome->flakes.items[i].test, &outcome->flakes.items[i]);
	for (size_t i = 0; i < scan->tests.count; i++)
		if (fg_scan_verdict(scan, &scan->tests.items[i]) != FG_SCAN_FLAKY)
			print_test(scan, &scan->tests.items[i], NULL);
}

int fg_scan_report_all(struct fg_scan_state *scan)
{
	struct outcome outcome = { 0 };
	FG_ARRAY(struct fg_finding) findings = { 0 };

	fg_scan_progress("%s", "");
	sum_up(scan, &outcome);
	(scan->json ? print_records : print_text)(scan, &outcome);
	for (size_t i = 0; i < outcome.flakes.count; i++)
		FG_PUSH(findings, outcome.flakes.items[i].finding);
	fg_findings_save(scan->store, findings.items, findings.count);
	free(findings.items);
	free(outcome.flakes.items);
	fg_strings_release(&outcome.not_varied);
	return findings.count ? FG_EXIT_NO : outcome.doubt ? FG_EXIT_TROUBLE : FG_EXIT_OK;
}

int fg_scan_report_replay(const struct fg_scan_state *scan, const char *id, size_t run)
{
	uint32_t number = fg_map_finds(&scan->ids, id);
	const struct fg_scan_test none = { 0 };
	const struct fg_scan_test *test = number == FG_NONE ? &none : &scan->tests.items[number];
	const struct fg_scan_failure *last =
		test->failures.count ? &test->failures.items[test->failures.count - 1] : NULL;

	if (last && last->run == run) {
		fg_output_show_tail(last->text.detail);
		say("Failed: %s", id);
		say_message(last->headline);
		return FG_EXIT_NO;
	}
	if (test->passes.count && test->passes.items[test->passes.count - 1] == run) {
		say("Passed: %s", id);
		return FG_EXIT_OK;
	}
	fg_output_show_tail(scan->tail);
	fg_warn("the suite gave no result for '%s'", id);
	return FG_EXIT_TROUBLE;
}
