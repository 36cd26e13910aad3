#include "review/reruns.h"

#include "base/map.h"
#include "run/repeat.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_QUOTED_CHARACTERS = 200 };

struct origin {
	const char *file, *test;
	long line;
};

/* The `rerun` object of fg-rerun. */
struct result {
	enum fg_repeat_result result;
	const char *why, *stopped, *message, *output;
	long runs, failures;
};

/* One test of the plan, and what became of it. */
struct rerun {
	struct origin origin;
	enum fg_severity severity; /* of its gravest finding */
	bool flagged;		   /* it has a finding */
	struct result result;
	cJSON *json; /* the `rerun` object */
};

/* The reruns, by number in `keys`. */
struct reruns {
	struct fg_map keys;
	FG_ARRAY(struct rerun) list;
	struct fg_arena arena;
};

/* clang-format off */
static const struct fg_schema origin_schema = FG_SCHEMA(
	struct origin,
	{ FG_KEY(struct origin, file, TEXT, REQUIRED) },
	{ FG_KEY(struct origin, line, COUNT, REQUIRED) },
	{ FG_KEY(struct origin, test, TEXT, REQUIRED) });

static const struct fg_schema result_schema = FG_SCHEMA(
	struct result,
	{ FG_KEY(struct result, result, ENUM, REQUIRED), .names = fg_repeat_result_names },
	{ FG_KEY(struct result, stopped, TEXT, OPTIONAL) },
	{ FG_KEY(struct result, why, TEXT, REQUIRED) },
	{ FG_KEY(struct result, runs, COUNT, OPTIONAL) },
	{ FG_KEY(struct result, failures, COUNT, OPTIONAL) },
	{ FG_KEY(struct result, message, TEXT, OPTIONAL) },
	{ FG_KEY(struct result, output, TEXT, OPTIONAL) });
/* clang-format on */

/* For each result, the rule and the suggestion of a finding that it gives rise to. */
static const struct {
	const char *rule, *suggestion;
} new_findings[] = {
	[FG_REPEAT_FLAKY] = { "flaky",
			      "Find what differs between runs: time, order, randomness or shared state." },
	[FG_REPEAT_FAILING] = { "failing",
				"Fix the test or the code. If it passes in your checkout, "
				"it needs other tests or something untracked." },
	[FG_REPEAT_ERROR] = { "not-run", "Run it yourself, or give the worktree what it lacks with "
					 "--setup, --link or --rerun-budget." },
};

/* Adds the test if it is new. The pointer lasts until the next call. */
static struct rerun *rerun_of(struct reruns *reruns, struct origin origin)
{
	char *key = fg_format("%zu:%s%s", strlen(origin.file), origin.file, origin.test);
	uint32_t number = fg_map_adds(&reruns->keys, key);

	if (number == reruns->list.count)
		FG_PUSH(reruns->list, (struct rerun){ .origin = origin });
	free(key);
	return &reruns->list.items[number];
}

static void release(struct reruns *reruns)
{
	for (size_t i = 0; i < reruns->list.count; i++)
		cJSON_Delete(reruns->list.items[i].json);
	free(reruns->list.items);
	fg_map_release(&reruns->keys);
	fg_arena_release(&reruns->arena);
}

static void parse_or_die(struct reruns *reruns, const struct fg_jsonl *in,
			 const struct fg_schema *schema, const cJSON *object, void *value)
{
	const char *problem = fg_schema_read(schema, object, value, &reruns->arena);

	if (problem)
		fg_lines_die(&in->lines, "%s", problem);
}

static int compare_urgency(const void *left, const void *right)
{
	const struct rerun *a = left, *b = right;
	int order = strcmp(a->origin.file, b->origin.file);

	if (a->flagged != b->flagged)
		return FG_COMPARE(b->flagged, a->flagged);
	if (a->severity != b->severity)
		return FG_COMPARE(b->severity, a->severity);
	return order ? order : strcmp(a->origin.test, b->origin.test);
}

static void print_planned(const struct origin *origin, const char *folder)
{
	cJSON *record = fg_record_new("test");

	fg_json_set_text(record, "test", origin->test);
	fg_json_set_text(record, "file",
			 origin->file +
				 (fg_starts_with(origin->file, folder) ? strlen(folder) : 0));
	fg_schema_write(&origin_schema, origin, fg_json_set_object(record, "origin"));
	fg_jsonl_print(record);
	cJSON_Delete(record);
}

void fg_review_plan_reruns(const struct fg_review *review, const char *const *paths,
			   const char *folder)
{
	struct reruns reruns = { 0 };
	struct fg_jsonl in;

	for (size_t i = 0; i < review->findings.count; i++) {
		const struct fg_review_finding *finding = &review->findings.items[i];

		if (!*finding->test)
			continue;
		struct rerun *rerun = rerun_of(
			&reruns, (struct origin){ finding->file, finding->test, finding->line });

		rerun->flagged = true;
		rerun->severity = FG_MAX(rerun->severity, finding->severity);
	}
	fg_jsonl_open(&in, paths);
	for (cJSON *record; (record = fg_jsonl_next(&in)); cJSON_Delete(record)) {
		struct origin origin;

		parse_or_die(&reruns, &in, &origin_schema, record, &origin);
		rerun_of(&reruns, origin);
	}
	FG_SORT(reruns.list, compare_urgency);
	for (size_t i = 0; i < reruns.list.count; i++)
		print_planned(&reruns.list.items[i].origin, folder);
	release(&reruns);
}

static void set_not_run(struct rerun *rerun, const char *why)
{
	rerun->result = (struct result){ FG_REPEAT_ERROR, why, "could_not_run", .message = "",
					 .output = "" };
	rerun->json = fg_json_object();
	fg_schema_write(&result_schema, &rerun->result, rerun->json);
}

static void read_results(struct reruns *reruns, const char *const *paths)
{
	struct fg_jsonl in;

	fg_jsonl_open(&in, paths);
	for (cJSON *record; (record = fg_jsonl_next(&in)); cJSON_Delete(record)) {
		struct origin origin;

		parse_or_die(reruns, &in, &origin_schema, fg_json_get(record, "origin"), &origin);
		struct rerun *rerun = rerun_of(reruns, origin);

		if (rerun->json || !fg_json_get(record, "rerun"))
			continue;
		rerun->json = cJSON_DetachItemFromObjectCaseSensitive(record, "rerun");
		parse_or_die(reruns, &in, &result_schema, rerun->json, &rerun->result);
	}
}

/* Appends the start of the failure's message, or else of its last line of output, in brackets. */
static void add_quote(struct fg_buf *out, const struct result *result)
{
	const char *last = strrchr(result->output, '\n');
	const char *text = *result->message ? result->message : last ? last + 1 : result->output;
	size_t length = 0, total = strlen(text);

	for (int i = 0; i < MAX_QUOTED_CHARACTERS; i++)
		length += fg_utf8_char(text + length, total - length);
	if (length)
		fg_buf_addf(out, " (%.*s)", (int)length, text);
}

static void describe(struct fg_buf *out, const struct result *result)
{
	bool cut_short = result->result == FG_REPEAT_FAILING && *result->stopped;

	if (result->result == FG_REPEAT_TRANSIENT) {
		fg_buf_addf(out, "Not reproduced. %s", result->why);
		return;
	}
	if (result->result == FG_REPEAT_ERROR)
		fg_buf_addf(out, "Not checked by a rerun. %.*s",
			    (int)strlen(result->why) - fg_ends_with(result->why, "."), result->why);
	else
		fg_buf_addf(out, "%s, the test failed %ld of %ld run%s",
			    result->result == FG_REPEAT_FLAKY ? "A confirmed flake: alone"
			    : cut_short			      ? "Alone"
					: "A real failure, not a flake: alone",
			    result->failures, result->runs, fg_plural(result->runs));
	add_quote(out, result);
	fg_buf_adds(out, cut_short ? ", and the rest could not be made." : ".");
}

static enum fg_severity severity_after(const struct result *result, enum fg_severity before)
{
	switch (result->result) {
	case FG_REPEAT_TRANSIENT:
		return FG_SEVERITY_INFO;
	case FG_REPEAT_FLAKY:
		return before >= FG_SEVERITY_HIGH ? FG_SEVERITY_CRITICAL : FG_SEVERITY_HIGH;
	case FG_REPEAT_FAILING:
		/* If the runs were cut short, it may yet have turned out to be a flake. */
		return *result->stopped ? FG_SEVERITY_HIGH : FG_SEVERITY_CRITICAL;
	default:
		return before;
	}
}

static void apply(struct fg_review_finding *finding, const struct rerun *rerun)
{
	struct fg_buf sentence = { 0 };

	describe(&sentence, &rerun->result);
	fg_review_say(finding, "%s", sentence.data);
	fg_review_set_severity(finding, severity_after(&rerun->result, finding->severity));
	fg_json_set(finding->json, "rerun", cJSON_Duplicate(rerun->json, true));
	fg_buf_release(&sentence);
}

/* For a new or edited test that nothing flagged. */
static void add_finding(struct fg_review *review, const struct rerun *rerun)
{
	cJSON *json = fg_record_new("finding");

	fg_json_set_text(json, "rule", new_findings[rerun->result.result].rule);
	fg_json_set_text(json, "severity", fg_severity_names[FG_SEVERITY_LOW]);
	fg_schema_write(&origin_schema, &rerun->origin, json);
	fg_json_set_text(json, "message", "");
	fg_json_set_text(json, "suggestion", new_findings[rerun->result.result].suggestion);
	fg_json_set_text(json, "source", "rerun");
	fg_review_add(review, json);
	apply(&review->findings.items[review->findings.count - 1], rerun);
}

void fg_review_add_reruns(struct fg_review *review, const char *const *paths)
{
	static const char not_made[] = "The reruns could not be made.";
	struct reruns reruns = { 0 };

	read_results(&reruns, paths);
	for (size_t i = 0; i < review->findings.count; i++) {
		struct fg_review_finding *finding = &review->findings.items[i];
		struct rerun *rerun = rerun_of(
			&reruns, (struct origin){ finding->file, finding->test, finding->line });

		if (!rerun->json)
			set_not_run(rerun,
				    *finding->test ? not_made : "The line is in no single test.");
		rerun->flagged = true;
		apply(finding, rerun);
	}
	for (size_t i = 0; i < reruns.list.count; i++) {
		struct rerun *rerun = &reruns.list.items[i];

		if (!rerun->json)
			set_not_run(rerun, not_made);
		if (!rerun->flagged && rerun->result.result != FG_REPEAT_TRANSIENT)
			add_finding(review, rerun);
	}
	release(&reruns);
}

void fg_review_print_rerun_counts(const char *const *paths)
{
	static const struct {
		enum fg_repeat_result result;
		const char *word;
	} columns[] = { { FG_REPEAT_FAILING, "failing" },
			{ FG_REPEAT_FLAKY, "flaky" },
			{ FG_REPEAT_ERROR, "not run" },
			{ FG_REPEAT_TRANSIENT, "passed" } };
	struct reruns reruns = { 0 };
	const char *separator = " ";

	read_results(&reruns, paths);
	fputs("tests rerun alone:", stdout);
	for (size_t column = 0; column < FG_LENGTH(columns); column++) {
		long count = 0;

		for (size_t i = 0; i < reruns.list.count; i++)
			count += reruns.list.items[i].json &&
				 reruns.list.items[i].result.result == columns[column].result;
		if (count)
			printf("%s%ld %s", separator, count, columns[column].word);
		separator = count ? ", " : separator;
	}
	putchar('\n');
	release(&reruns);
}
