#include "scan/flakes.h"

#include "scan/results.h"
#include "secrets/redact.h"
#include "signature/signature.h"

#include <stdlib.h>
#include <string.h>

static const char *keep(struct fg_scan_state *scan, char *text)
{
	const char *kept = fg_arena_strdup(&scan->arena, text);

	free(text);
	return kept;
}

static const char *list_others(struct fg_scan_state *scan, const struct fg_scan_explanation *why)
{
	struct fg_buf text = { 0 };

	for (size_t i = 0; i < why->others.count; i++)
		fg_buf_addf(&text, "%s%s", i ? " and " : "",
			    keep(scan, fg_redacted_test_id(why->others.items[i])));
	return keep(scan, fg_buf_take(&text));
}

static const char *when_by_factor(struct fg_scan_state *scan, const struct fg_scan_explanation *why)
{
	const struct fg_condition *under = &why->conditions.under;
	struct fg_arena *arena = &scan->arena;

	switch (why->factor) {
	case FG_SCAN_REPEAT:
		if (!(scan->framework->factors & FG_SCAN_REPEAT))
			return "in a second run, on the files that the first left";
		return under->repeat > 2 ? "when run many times in one process"
					 : "when run twice in one process";
	case FG_SCAN_ORDER:
		return why->others.count
			       ? fg_arena_format(arena, "after %s", list_others(scan, why))
			       : "in another order";
	case FG_SCAN_ZONE:
		return fg_arena_format(arena, "in the time zone %s", under->zone);
	case FG_SCAN_SEED:
		return "with some seeds, of hash order or of a random generator";
	case FG_SCAN_CLOCK:
		return fg_arena_format(arena, "at some times, such as %s",
				       fg_time_text(under->clock / 1000).text);
	default:
		return "on a busy machine";
	}
}

/* Where no cause was found, the words come from what all of its failing runs had in common. */
static const char *when(struct fg_scan_state *scan, const struct fg_scan_test *test)
{
	const struct fg_scan_explanation *why = &test->why;
	unsigned common = fg_scan_failing_factors(scan, test);

	if (why->cause == FG_SCAN_BY_FACTOR)
		return when_by_factor(scan, why);
	if (why->cause == FG_SCAN_NEEDS_OTHERS)
		return fg_arena_format(&scan->arena, "unless it runs after %s",
				       list_others(scan, why));
	if (why->cause == FG_SCAN_BY_CHANCE)
		return "now and then, even by itself";
	if (fg_scan_passed_only_first(test))
		return "in every run but the first, perhaps on what that left behind";
	if (common & FG_SCAN_LOAD)
		return "in runs under load";
	if (common & FG_SCAN_REPEAT)
		return "in runs that repeat it";
	return common & FG_SCAN_ORDER ? "in runs that reorder the suite"
				      : "in some runs of the suite";
}

static enum fg_scan_rank rank(const struct fg_scan_state *scan, const struct fg_scan_test *test)
{
	const struct fg_scan_explanation *why = &test->why;

	if (why->cause == FG_SCAN_UNKNOWN && fg_scan_passed_only_first(test))
		return FG_SCAN_REPEATED;
	if (fg_scan_tally(scan, test, &(struct fg_scan_conditions){ 0 }).failures ||
	    why->cause == FG_SCAN_BY_CHANCE || why->factor == FG_SCAN_SEED)
		return FG_SCAN_ORDINARY;
	if (why->factor == FG_SCAN_ORDER)
		return FG_SCAN_REORDERED;
	if (why->factor == FG_SCAN_REPEAT)
		return FG_SCAN_REPEATED;
	return why->factor ? FG_SCAN_PROVOKED : FG_SCAN_UNEXPLAINED;
}

/* The name that fg-audit has for it. */
static const char *axis(enum fg_scan_factor factor)
{
	if (factor & (FG_SCAN_ORDER | FG_SCAN_REPEAT))
		return "isolation";
	if (factor & (FG_SCAN_ZONE | FG_SCAN_CLOCK))
		return "clocks";
	return factor == FG_SCAN_SEED ? "seeds" : factor == FG_SCAN_LOAD ? "contention" : "";
}

static void add_word(struct fg_scan_state *scan, fg_text_list *list, const char *word)
{
	FG_LIST_ADD(&scan->arena, *list, keep(scan, fg_redacted(word)));
}

static void reproduce_by_runner(struct fg_scan_state *scan, const struct fg_scan_test *test,
				struct fg_finding *finding, struct fg_buf *command)
{
	const struct fg_scan_explanation *why = &test->why;
	struct fg_condition under = why->conditions.under;
	fg_strings words = { 0 };

	for (size_t i = 0; why->cause == FG_SCAN_BY_FACTOR && i < why->others.count; i++) {
		FG_PUSH(under.after, fg_redacted_test_id(why->others.items[i]));
		add_word(scan, &finding->polluters, under.after.items[i]);
	}
	if (under.separate)
		fg_strings_add(&under.after, test->id);
	fg_condition_add_words(&words, &under);
	for (size_t i = 0; i < words.count; i++)
		add_word(scan, &finding->under, words.items[i]);
	for (size_t i = 0; i < scan->runner_arguments.count; i++)
		add_word(scan, &finding->arguments, scan->runner_arguments.items[i]);
	finding->runner = scan->launcher.runner;
	if (scan->needs_runner_command)
		finding->runner_command = keep(scan, fg_redacted(scan->runner_command));
	fg_finding_add_command(command, finding, fg_finding_reproducer(finding), "");
	fg_strings_release(&words);
	fg_condition_release(&under);
}

/* To other programs, `fg-scan --test {}` is a command that runs one test. */
static void reproduce_by_suite(struct fg_scan_state *scan,
			       const struct fg_scan_conditions *conditions,
			       struct fg_finding *finding, struct fg_buf *command)
{
	fg_text_list *arguments = &finding->arguments;
	fg_strings words = { 0 };

	for (const char *const *word = FG_WORDS("fg-scan", "-n", "1", "--test", "{}"); *word;
	     word++)
		add_word(scan, arguments, *word);
	size_t rest = arguments->count;

	fg_scan_conditions_words(conditions, &words);
	for (size_t i = 0; i < words.count; i++) {
		add_word(scan, arguments, "--under");
		add_word(scan, arguments, words.items[i]);
	}
	add_word(scan, arguments, "--");
	for (char *const *word = scan->command; *word; word++)
		add_word(scan, arguments, *word);
	fg_buf_addf(command, "fg-scan --test%c", *finding->test == '-' ? '=' : ' ');
	fg_buf_add_shell_word(command, finding->test);
	for (size_t i = rest; i < arguments->count; i++) {
		fg_buf_addc(command, ' ');
		fg_buf_add_shell_word(command, arguments->items[i]);
	}
	fg_strings_release(&words);
}

static struct fg_scan_flake make_flake(struct fg_scan_state *scan, const struct fg_scan_test *test)
{
	const struct fg_scan_failure *failure = fg_scan_best_failure(scan, test);
	struct fg_scan_explanation why = test->why;
	struct fg_scan_flake flake = { .test = test, .tally = fg_scan_tally(scan, test, NULL) };
	struct fg_signature signature = fg_signature(failure->text.message, failure->text.detail);
	struct fg_buf command = { 0 };

	if (why.cause == FG_SCAN_UNKNOWN) {
		why.conditions = scan->runs.items[failure->run].conditions;
		why.with = fg_scan_tally(scan, test, &why.conditions);
	}
	flake.finding = (struct fg_finding){
		.test = test->id,
		.file = test->file,
		.by = "fg-scan",
		.time = fg_time_now(),
		.commit = scan->commit ? scan->commit : "",
		.dirty = scan->dirty,
		.runner = "",
		.axis = axis(why.factor),
		.detail = fg_arena_format(&scan->arena, "It fails %s.", when(scan, test)),
		.failures = why.with.failures,
		.runs = why.with.executions,
		.control_failures = why.cause == FG_SCAN_BY_CHANCE ? 0 : why.without.failures,
		.control_runs = why.cause == FG_SCAN_BY_CHANCE ? 0 : why.without.executions,
		.message = keep(scan, fg_redacted(failure->headline)),
		.signature = fg_arena_strdup(&scan->arena, signature.text),
	};
	flake.rank = rank(scan, test);
	if (why.by_runner)
		reproduce_by_runner(scan, test, &flake.finding, &command);
	else
		reproduce_by_suite(scan, &why.conditions, &flake.finding, &command);
	flake.finding.reproduce = keep(scan, fg_buf_take(&command));
	return flake;
}

static int compare_flakes(const void *left, const void *right)
{
	const struct fg_scan_flake *a = left, *b = right;
	int order = FG_COMPARE(a->rank, b->rank);

	if (!order && a->rank == FG_SCAN_ORDINARY)
		order = FG_COMPARE(b->tally.failures, a->tally.failures);
	if (!order)
		order = strcmp(a->finding.detail, b->finding.detail);
	return order ? order : FG_COMPARE(a->test, b->test);
}

void fg_scan_list_flakes(struct fg_scan_state *scan, fg_scan_flakes *flakes)
{
	for (size_t i = 0; i < scan->tests.count; i++)
		if (fg_scan_verdict(scan, &scan->tests.items[i]) == FG_SCAN_FLAKY)
			FG_PUSH(*flakes, make_flake(scan, &scan->tests.items[i]));
	FG_SORT(*flakes, compare_flakes);
}
