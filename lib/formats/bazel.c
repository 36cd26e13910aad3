/*
 * Bazel's build events, from --build_event_json_file. They give a result for each attempt at each
 * shard of each run of a test target. A target becomes one test, and its shards are folded into one
 * outcome: a shard that passes is no retry of one that fails.
 */
#include "base/map.h"
#include "base/text.h"
#include "formats/common/format.h"
#include "formats/common/json_report.h"
#include "formats/common/line_reader.h"
#include "formats/common/result_builder.h"
#include "reports/retries.h"

#include <stdlib.h>
#include <string.h>

struct attempt {
	long run, number;
	int64_t microseconds;
	const struct fg_status_word *outcome;
	bool cached;
	bool final; /* no attempt at its shard follows */
	long shard;
};

struct target {
	FG_ARRAY(struct attempt) attempts;
	long announced; /* its shards times its runs, or 0 if unknown */
	bool summarized, flaky, failed;
};

struct bazel {
	struct fg_results *report;
	struct fg_result_builder builder;
	struct fg_map keys; /* a label, a tab and a configuration */
	FG_ARRAY(struct target) targets;
	size_t attempts;
	bool finished, tests_failed;
};

/* The skips are attempts that were stopped or never began. They give no row. */
static const struct fg_status_word outcomes[] = {
	{ "PASSED", FG_PASS },
	{ "FLAKY", FG_PASS },
	{ "FAILED", FG_FAIL },
	{ "TIMEOUT", FG_FAIL },
	{ "REMOTE_FAILURE", FG_ERROR },
	{ "", FG_SKIP },
	{ "NO_STATUS", FG_SKIP },
	{ "INCOMPLETE", FG_SKIP },
	{ "FAILED_TO_BUILD", FG_SKIP },
	{ "TOOL_HALTED_BEFORE_TESTING", FG_SKIP },
	{ NULL, FG_ERROR },
};

static const struct fg_status_word *outcome_of(const char *word)
{
	const struct fg_status_word *outcome = outcomes;

	while (outcome->word && !fg_equal(outcome->word, word))
		outcome++;
	return outcome;
}

/* Protocol buffers write a 64-bit number as a string, and a duration as "1.5s". */
static double number_at(const cJSON *object, const char *key)
{
	const char *text = fg_json_text(object, key);

	return *text ? strtod(text, NULL) : fg_json_real(object, key);
}

static int64_t duration_of(const cJSON *result)
{
	double microseconds = fg_json_get(result, "testAttemptDurationMillis")
				      ? number_at(result, "testAttemptDurationMillis") * 1e3
				      : number_at(result, "testAttemptDuration") * 1e6;

	return microseconds > 0 && microseconds < 1e15 ? (int64_t)(microseconds + 0.5)
						       : FG_NO_DURATION;
}

static struct target *target_of(struct bazel *bazel, const cJSON *id)
{
	uint32_t number = fg_map_addf(&bazel->keys, "%s\t%s", fg_json_text(id, "label"),
				      fg_json_text(id, "configuration.id"));

	if (number == bazel->targets.count)
		FG_PUSH(bazel->targets, (struct target){ 0 });
	fg_results_check_names(bazel->report, bazel->targets.count);
	return &bazel->targets.items[number];
}

static void on_result(struct bazel *bazel, const cJSON *id, const cJSON *result)
{
	struct target *target = target_of(bazel, id);
	struct attempt attempt = {
		.run = FG_MAX(fg_json_count(id, "run"), 1),
		.number = FG_MAX(fg_json_count(id, "attempt"), 1),
		.shard = fg_json_count(id, "shard"),
		.microseconds = duration_of(result),
		.outcome = outcome_of(fg_json_text(result, "status")),
		.cached = fg_json_flag(result, "cachedLocally") ||
			  fg_json_flag(result, "executionInfo.cachedRemotely") ||
			  fg_ends_with(fg_json_text(result, "executionInfo.strategy"), "cache hit"),
	};

	if (attempt.outcome->status == FG_SKIP)
		fg_warn_did_not_run(bazel->report, fg_json_text(id, "label"));
	FG_PUSH(target->attempts, attempt);
	fg_results_check_names(bazel->report, ++bazel->attempts);
}

static void on_summary(struct bazel *bazel, const cJSON *id, const cJSON *summary)
{
	struct target *target = target_of(bazel, id);
	enum fg_status status = outcome_of(fg_json_text(summary, "overallStatus"))->status;

	target->summarized = status != FG_SKIP;
	target->flaky = fg_json_is(summary, "overallStatus", "FLAKY");
	target->failed = status == FG_FAIL || status == FG_ERROR;
	if (status == FG_SKIP || (target->failed && !target->attempts.count))
		fg_warn_did_not_run(bazel->report, fg_json_text(id, "label"));
}

static void on_finished(struct bazel *bazel, const cJSON *finished)
{
	const char *name = fg_json_text(finished, "exitCode.name");

	bazel->finished = true;
	bazel->tests_failed |= fg_equal(name, "TESTS_FAILED");
	if (!FG_EQUALS_ANY(name, "", "SUCCESS", "TESTS_FAILED", "NO_TESTS_FOUND"))
		fg_warn_outside_tests(bazel->report, name);
}

static void on_event(struct bazel *bazel, const cJSON *event)
{
	const cJSON *children = fg_json_get(event, "children"), *child, *payload;

	if ((payload = fg_json_get(event, "testResult"))) {
		on_result(bazel, fg_json_get(event, "id.testResult"), payload);
	} else if ((payload = fg_json_get(event, "testSummary"))) {
		on_summary(bazel, fg_json_get(event, "id.testSummary"), payload);
	} else if ((payload = fg_json_get(event, "finished"))) {
		on_finished(bazel, payload);
	} else if ((payload = fg_json_get(event, "started"))) {
		/* A cached result has the time of its first run, so only this one counts. */
		fg_saw_milliseconds(bazel->report, number_at(payload, "startTimeMillis"));
		fg_results_saw_time(bazel->report, fg_json_text(payload, "startTime"));
	} else if (fg_json_get(event, "id.targetCompleted")) {
		cJSON_ArrayForEach (child, children)
			if (fg_json_get(child, "testResult"))
				target_of(bazel, fg_json_get(child, "testResult"))->announced++;
	}
}

static int by_shard(const void *left, const void *right)
{
	const struct attempt *a = left, *b = right;

	if (a->run != b->run)
		return FG_COMPARE(a->run, b->run);
	return a->shard != b->shard ? FG_COMPARE(a->shard, b->shard)
				    : FG_COMPARE(a->number, b->number);
}

static int by_number(const void *left, const void *right)
{
	const struct attempt *a = left, *b = right;

	if (a->run == b->run && a->number != b->number)
		return FG_COMPARE(a->number, b->number);
	return by_shard(a, b);
}

/* Marks each shard's last attempt, and says whether every shard of every run came to an end. */
static bool has_every_shard(struct target *target)
{
	long ended = 0, stopped = 0;

	FG_SORT(target->attempts, by_shard);
	for (size_t i = 0; i < target->attempts.count; i++) {
		struct attempt *attempt = &target->attempts.items[i];

		attempt->final = i + 1 == target->attempts.count ||
				 attempt[1].run != attempt->run ||
				 attempt[1].shard != attempt->shard;
		ended += attempt->final;
		stopped += attempt->outcome->status == FG_SKIP;
	}
	return !stopped && (target->summarized || ended >= target->announced);
}

static bool has_failed(const struct attempt *attempt)
{
	return attempt && attempt->outcome->status != FG_PASS &&
	       attempt->outcome->status != FG_SKIP;
}

static void add_try(struct bazel *bazel, const struct attempt *failure, int64_t microseconds,
		    bool cached)
{
	struct fg_result_builder *builder = &bazel->builder;

	if (failure)
		fg_buf_addf(&builder->message, "Bazel reports %s",
			    failure->outcome->word ? failure->outcome->word : "an unknown status");
	builder->result.source = cached ? FG_CACHED : FG_FROM_SUITE;
	fg_result_builder_emit_try(builder, bazel->report,
				   failure ? failure->outcome->status : FG_PASS, microseconds);
}

/* The same attempt at all shards is one try. A shard that failed for good fails the later ones. */
static void add_tries(struct bazel *bazel, struct target *target, bool whole)
{
	const struct attempt *given_up = NULL;

	FG_SORT(target->attempts, by_number);
	const struct attempt *all = target->attempts.items;

	for (size_t first = 0, end; first < target->attempts.count; first = end) {
		int64_t longest = FG_NO_DURATION;
		bool cached = true;

		if (given_up && given_up->run != all[first].run)
			given_up = NULL;
		const struct attempt *failure = given_up;

		for (end = first; end < target->attempts.count && all[end].run == all[first].run &&
				  all[end].number == all[first].number;
		     end++) {
			longest = FG_MAX(longest, all[end].microseconds);
			cached &= all[end].cached;
			if (has_failed(&all[end]) && !failure)
				failure = &all[end];
			if (has_failed(&all[end]) && all[end].final)
				given_up = &all[end];
		}
		if (failure || whole)
			add_try(bazel, failure, longest, cached);
	}
}

static void add_target(struct bazel *bazel, uint32_t number)
{
	struct target *target = &bazel->targets.items[number];
	const char *key = fg_map_key(&bazel->keys, number);
	size_t first = bazel->report->results.count;
	bool whole = has_every_shard(target), any_gave_up = false;

	/* With bzlmod a label of the main repository may start with "@@". */
	if (fg_starts_with(key + strspn(key, "@"), "//"))
		key += strspn(key, "@");
	char *label = fg_strndup(key, strcspn(key, "\t"));

	fg_result_builder_start(&bazel->builder, FG_PASS, FG_NO_DURATION);
	fg_result_builder_set_id(&bazel->builder, bazel->report, "", label);
	add_tries(bazel, target, whole);
	for (size_t i = 0; i < target->attempts.count; i++)
		any_gave_up |=
			target->attempts.items[i].final && has_failed(&target->attempts.items[i]);
	/* One failed run of --runs_per_test fails the target, unless Bazel is told to allow it. */
	if (any_gave_up && !target->flaky)
		fg_retries_end_in_failure(bazel->report, first);
	else if (target->failed)
		fg_results_warn(bazel->report, "%.200s failed, but none of its attempts did",
				label);
	free(label);
}

/* Lines that list files or hold output may be longer than is read of them, and are not needed. */
static bool may_matter(const char *line)
{
	return strstr(line, "\"test") || strstr(line, "\"started\"") ||
	       strstr(line, "\"finished\"");
}

static void on_line(struct bazel *bazel, struct fg_line_reader *lines)
{
	const char *line = fg_buf_text(&lines->line);
	const char *mark = strstr(line, "\"testResult\"");
	bool is_result = mark && mark - line < (long)sizeof("{ \"id\": { ");
	cJSON *event = may_matter(line) ? fg_json_parse_valid(&lines->line) : NULL;

	if (event)
		on_event(bazel, event);
	else if (is_result && !lines->unended)
		fg_results_warn(bazel->report,
				"line %ld is a damaged event; a result may be missing",
				lines->number);
	cJSON_Delete(event);
}

static void read_bazel(struct fg_stream *in, struct fg_results *report)
{
	struct bazel bazel = { .report = report };
	struct fg_line_reader lines = { .in = in };

	while (!report->problem && fg_line_reader_next(&lines))
		on_line(&bazel, &lines);
	fg_line_reader_release(&lines);
	if (!bazel.finished)
		fg_results_warn(report, "the build events are cut short; did Bazel finish?");
	for (uint32_t i = 0; i < bazel.targets.count; i++) {
		if (!report->problem && bazel.targets.items[i].attempts.count)
			add_target(&bazel, i);
		free(bazel.targets.items[i].attempts.items);
	}
	fg_check_totals(report, 0, 0, bazel.tests_failed);
	free(bazel.targets.items);
	fg_map_release(&bazel.keys);
	fg_result_builder_release(&bazel.builder);
}

/* The events of `bazel build` are no test report. */
static bool is_bazel(const struct fg_stream *in)
{
	struct fg_stream view = fg_stream_view(in);
	struct fg_line_reader head = { .in = &view };
	bool found = false, is_event = *in->next == '{' && strstr(in->next, "\"id\"");

	while (is_event && !found && fg_line_reader_next(&head)) {
		cJSON *event = fg_json_parse_valid(&head.line);

		is_event = cJSON_IsObject(fg_json_get(event, "id"));
		found = is_event && (FG_EQUALS_ANY(fg_json_text(event, "started.command"), "test",
						   "coverage") ||
				     fg_json_get(event, "id.testResult") ||
				     fg_json_get(event, "id.testSummary"));
		cJSON_Delete(event);
	}
	fg_line_reader_release(&head);
	return found;
}

const struct fg_report_format fg_bazel_format = {
	.name = "bazel",
	.recognises = is_bazel,
	.read = read_bazel,
};
