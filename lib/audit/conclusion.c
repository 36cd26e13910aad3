#include "audit/conclusion.h"

#include "git/git.h"
#include "secrets/redact.h"
#include "signature/signature.h"
#include "store/jsonl/findings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_LIMIT = 600, MAX_FAILURES = 10, SEEDS = 0 /* its place in fg_axes[] */ };

static const char *const result_names[] = { "not_tried", "clean", "unclear", "other_failure",
					    "implicated" };

static void set_tally(cJSON *parent, const char *key, struct fg_tally tally)
{
	if (!tally.executions)
		return;
	cJSON *object = fg_json_set_object(parent, key);
	struct fg_interval interval = fg_wilson(tally.failures, tally.executions);

	fg_json_set_count(object, "runs", tally.executions);
	fg_json_set_count(object, "failures", tally.failures);
	fg_json_set_real(object, "rate", fg_rate(tally));
	cJSON *pair = fg_json_set_array(object, "interval");

	fg_json_set_real(pair, NULL, interval.low);
	fg_json_set_real(pair, NULL, interval.high);
}

static void set_redacted(cJSON *parent, const char *key, const char *text, size_t limit)
{
	char *redacted = fg_redacted(text ? text : "");

	redacted[fg_utf8_clip(redacted, strlen(redacted), limit)] = '\0';
	fg_json_set_nonempty(parent, key, redacted);
	free(redacted);
}

static void set_finding(cJSON *entry, const struct fg_axis *axis,
			const struct fg_axis_finding *finding)
{
	const cJSON *detail;

	fg_json_set_text(entry, "axis", axis->name);
	fg_json_set_text(entry, "result", result_names[finding->result]);
	set_tally(entry, "with", finding->with);
	set_tally(entry, "without", finding->without);
	set_redacted(entry, "condition", finding->condition, SIZE_MAX);
	set_redacted(entry, "control", finding->control, SIZE_MAX);
	set_redacted(entry, "message", finding->message, MESSAGE_LIMIT);
	if (finding->reproduce && !fg_holds_credential(finding->reproduce))
		fg_json_set_text(entry, "reproduce", finding->reproduce);
	else
		set_redacted(entry, "reproduce", finding->reproduce, SIZE_MAX);
	fg_json_set_text(entry, "advice", axis->advice);
	set_redacted(entry, "why", finding->why, SIZE_MAX);
	cJSON_ArrayForEach (detail, finding->details)
		fg_json_copy(entry, detail->string, finding->details, detail->string);
}

static void report_axis(const cJSON *entry)
{
	bool implicated = fg_json_is(entry, "result", "implicated");

	fg_warn("  %-10s  %-13s  %s", fg_json_text(entry, "axis"), fg_json_text(entry, "result"),
		fg_json_text(entry, "why"));
	if (fg_json_get(entry, "reproduce"))
		fg_warn("    reproduce: %s", fg_json_text(entry, "reproduce"));
	if (implicated || fg_json_flag(entry, "noisy"))
		fg_warn("    advice: %s", fg_json_text(entry, "advice"));
}

void fg_audit_report_axis(struct fg_audit_results *results, size_t axis, bool show)
{
	results->entries[axis] = fg_json_object();
	set_finding(results->entries[axis], fg_axes[axis], &results->of[axis]);
	if (show)
		report_axis(results->entries[axis]);
}

static double effect_size(const cJSON *entry)
{
	return fabs(fg_json_real(entry, "with.rate") - fg_json_real(entry, "without.rate"));
}

/* Lists the implicated axes, the largest effect first. */
static void list_causes(cJSON *causes, const cJSON *entries)
{
	for (const cJSON *best = NULL, *entry;; best = NULL) {
		cJSON_ArrayForEach (entry, entries)
			if (fg_json_is(entry, "result", "implicated") &&
			    !fg_json_has_string(causes, fg_json_text(entry, "axis")) &&
			    (!best || effect_size(entry) > effect_size(best)))
				best = entry;
		if (!best)
			return;
		fg_json_set_text(causes, NULL, fg_json_text(best, "axis"));
	}
}

static void set_failures(cJSON *object, const struct fg_audit_failures *failures)
{
	cJSON *list = fg_json_set_array(object, "failures");
	bool any_sought = fg_audit_failures_sought(failures) != NULL;

	for (size_t i = 0; i < failures->list.count && cJSON_GetArraySize(list) < MAX_FAILURES;
	     i++) {
		const struct fg_audit_failure *failure = &failures->list.items[i];

		if (!failure->count)
			continue;
		cJSON *entry = fg_json_set_object(list, NULL);

		set_redacted(entry, "message", failure->headline, MESSAGE_LIMIT);
		set_redacted(entry, "condition", failure->condition, MESSAGE_LIMIT);
		fg_json_set_count(entry, "runs", failure->count);
		fg_json_set_flag(entry, "known", failure->sought);
		fg_warn("  %s, %ld time%s, first %s: %s",
			any_sought && !failure->sought ? "another failure" : "failure",
			failure->count, fg_plural(failure->count), fg_json_text(entry, "condition"),
			fg_json_text(entry, "message"));
	}
}

/* No run can clear these two: not every generator can be seeded, and not every race provoked. */
static bool may_be_suspected(const struct fg_audit_results *results, size_t axis)
{
	return results->entries[axis] &&
	       (results->of[axis].result != FG_AXIS_CLEAN || fg_axes[axis] == &fg_axis_seeds ||
		fg_axes[axis] == &fg_axis_contention);
}

/* For a test that failed with no cause found: the axis that the clues point at, if any. */
static void set_suspicion(cJSON *object, const struct fg_audit *audit,
			  const struct fg_audit_results *results)
{
	const struct fg_clues *clues = &results->clues;
	const struct fg_axis *best = NULL;
	struct fg_buf evidence = { 0 };
	int most = 0;

	for (size_t i = 0; i < FG_AXIS_COUNT; i++) {
		int weight = may_be_suspected(results, i)
				     ? fg_clues_weigh(clues, audit, fg_axes[i]->name, NULL)
				     : 0;

		best = weight > most ? fg_axes[i] : best;
		most = FG_MAX(most, weight);
	}
	if (!best && results->entries[SEEDS] && results->of[SEEDS].result == FG_AXIS_NOT_TRIED &&
	    audit->plain.failures && audit->passed_run.tail && !*audit->seeded) {
		best = fg_axes[SEEDS];
		fg_buf_adds(&evidence,
			    "it fails by chance when alone, in a runtime that takes no seed");
	}
	if (!best)
		return;
	cJSON *suspected = fg_json_set_object(object, "suspected");

	fg_clues_weigh(clues, audit, best->name, &evidence);
	if (best == &fg_axis_seeds)
		fg_buf_adds(&evidence,
			    ". That points at map order or randomness that no seed sets");
	fg_json_set_text(suspected, "axis", best->name);
	set_redacted(suspected, "why", evidence.data, MESSAGE_LIMIT);
	fg_json_set_text(suspected, "advice", best->advice);
	fg_buf_release(&evidence);
}

static void explain_no_cause(struct fg_buf *why, const struct fg_audit *audit, const cJSON *object)
{
	const struct fg_tally *all = &audit->overall;
	const cJSON *entry;
	bool unresolved = false;

	cJSON_ArrayForEach (entry, fg_json_get(object, "axes"))
		unresolved |= !fg_json_is(entry, "result", "clean");
	if (audit->plain.executions && all->failures == all->executions) {
		fg_buf_adds(why, "It never passed: it looks broken here, not flaky.");
		return;
	}
	fg_buf_addf(why, "No axis is implicated%s.",
		    unresolved ? ", but not all are ruled out" : "");
	if (all->failures && fg_audit_failures_sought(&audit->failures))
		fg_buf_addf(
			why,
			" It failed %ld of %ld runs, with no proven difference between the conditions.",
			all->failures, all->executions);
	else if (fg_audit_failures_sought(&audit->failures))
		fg_buf_adds(why, " Its known failure was not seen.");
	if (fg_json_get(object, "suspected"))
		fg_buf_addf(why, " Suspected, but not proven: %s, since %s.",
			    fg_json_text(object, "suspected.axis"),
			    fg_json_text(object, "suspected.why"));
}

static fg_text_list list_of(char *const *words, size_t count)
{
	return (fg_text_list){ .items = (const char **)words, .count = count };
}

/* Fills in what the audit was given, and then stores the finding and adds it to the record. */
static void keep_finding(const struct fg_audit *audit, struct fg_finding *finding, cJSON *record)
{
	const struct fg_launcher *launcher = audit->launcher;
	struct fg_git git = { .folder = "." };
	struct fg_arena arena = { 0 };
	char *commit = fg_git_resolve_commit("HEAD");
	size_t words = 0;

	while (launcher->command && launcher->command[words])
		words++;
	finding->test = audit->test;
	finding->file = audit->file;
	finding->by = "fg-audit";
	finding->commit = commit;
	finding->dirty = commit &&
			 fg_git(&git, "status", "--porcelain", "--untracked-files=no", NULL) &&
			 git.out.length;
	finding->runner = launcher->runner_path ? launcher->runner : NULL;
	finding->runner_command = finding->runner ? getenv("FLAKEGUARD_RUNNER_COMMAND") : NULL;
	finding->arguments = list_of(launcher->command, words);
	fg_findings_save(audit->store, finding, 1);
	/* The stored one has been cleared of secrets. */
	if (fg_finding_load(audit->store, audit->test, finding, &arena))
		fg_schema_write(&fg_finding_schema, finding,
				fg_json_set_object(record, FG_FINDING_KEY));
	fg_arena_release(&arena);
	fg_git_release(&git);
	free(commit);
}

/* `cause` may be NULL, for a test that fails by itself. */
static void make_finding(const struct fg_audit *audit, const char *axis,
			 const struct fg_axis_finding *cause, cJSON *record)
{
	const struct fg_audit_failure *failure = cause ? &audit->failures.list.items[cause->failure]
						       : fg_audit_failures_sought(&audit->failures);
	struct fg_signature signature = fg_signature(
		*failure->message ? failure->message : failure->headline, failure->detail);
	struct fg_tally with = cause ? cause->with : audit->overall;
	struct fg_finding finding = { .axis = axis,
				      .detail = cause ? cause->why
						      : fg_json_text(record, "audit.why"),
				      .failures = with.failures,
				      .runs = with.executions,
				      .message = failure->headline,
				      .signature = signature.text };
	fg_strings polluters = { 0 };
	const cJSON *polluter;

	if (cause) {
		cJSON_ArrayForEach (polluter, fg_json_get(cause->details, "polluters"))
			fg_strings_add(&polluters, fg_json_string(polluter));
		finding.under = list_of(cause->under.items, cause->under.count);
		finding.polluters = list_of(polluters.items, polluters.count);
		finding.control_failures = cause->without.failures;
		finding.control_runs = cause->without.executions;
	}
	keep_finding(audit, &finding, record);
	fg_strings_release(&polluters);
}

static void save(const struct fg_audit *audit, const struct fg_audit_results *results,
		 cJSON *record)
{
	const char *first = fg_json_string(fg_json_get(record, "audit.causes")->child);

	for (size_t i = 0; i < FG_AXIS_COUNT; i++)
		if (fg_equal(fg_axes[i]->name, first))
			make_finding(audit, first, &results->of[i], record);
	/* An earlier finding that has a cause is worth more than one that has none. */
	if (!*first && !*results->clues.found_axis && audit->overall.failures &&
	    audit->overall.failures < audit->overall.executions &&
	    fg_audit_failures_sought(&audit->failures))
		make_finding(audit, "", NULL, record);
}

int fg_audit_conclude(const struct fg_audit *audit, struct fg_audit_results *results, cJSON *record)
{
	cJSON *object = fg_json_set_object(record, "audit");
	cJSON *entries = fg_json_set_array(object, "axes"),
	      *causes = fg_json_set_array(object, "causes");
	const cJSON *entry;
	struct fg_buf why = { 0 };
	bool clean = false;

	for (size_t i = 0; i < FG_AXIS_COUNT; i++)
		if (results->entries[i])
			fg_json_set(entries, NULL, results->entries[i]);
	set_tally(object, "plain", audit->plain);
	set_failures(object, &audit->failures);
	list_causes(causes, entries);
	cJSON_ArrayForEach (entry, causes)
		fg_buf_addf(&why, "%s%s%s",
			    why.length ? ", " : "Implicated: ", fg_json_string(entry),
			    entry->next ? "" : ".");
	cJSON_ArrayForEach (entry, entries)
		clean |= fg_json_is(entry, "result", "clean") &&
			 (!fg_json_is(entry, "axis", "output") || entries->child == entry);
	if (results->problem) {
		fg_buf_adds(&why, results->problem);
	} else if (!causes->child) {
		set_suspicion(object, audit, results);
		explain_no_cause(&why, audit, object);
	}
	fg_json_set_count(object, "runs", audit->total_runs);
	fg_json_set_text(object, "why", why.data);
	fg_warn("%s: %s (%ld run%s)", audit->test, why.data, audit->total_runs,
		fg_plural(audit->total_runs));
	fg_buf_release(&why);
	save(audit, results, record);
	if (causes->child)
		return FG_EXIT_NO;
	return clean && audit->passed_run.tail ? FG_EXIT_OK : FG_EXIT_TROUBLE;
}
