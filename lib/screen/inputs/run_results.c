#include "screen/inputs/run_results.h"

#include "formats/go_output.h"
#include "formats/junit_dialect.h"
#include "io/files.h"
#include "io/tsv.h"
#include "records/mainline.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void note_job(struct fg_run_results *run, const struct fg_table *row)
{
	fg_time time = fg_row_time(row);
	long attempt = fg_row_ordinal(row, FG_COL_ATTEMPT);

	for (size_t column = 0; column < FG_JOB_COLUMNS; column++) {
		const char *text = row->values[column].text;

		if (!run->job[column] && *text)
			run->job[column] = fg_strdup(
				column == FG_COL_BRANCH ? fg_branch_short_name(text) : text);
	}
	run->time = run->attempt ? FG_MAX(run->time, time) : time;
	run->attempt = FG_MAX(run->attempt, attempt);
	run->fork |= fg_row_fork(row);
	fg_map_adds(&run->runs, row->values[FG_COL_RUN].text);
}

/* The caller frees it. `unplaced` is set if the id is shared and the row does not say by whom. */
static char *test_of(const struct fg_run_results *run, const struct fg_table *row, bool *unplaced)
{
	char *test = fg_redacted_test_id(row->values[FG_COL_TEST].text);
	const char *package = fg_row_package(row);
	bool shared = run->is_shared && run->is_shared(run->context, test, package);

	*unplaced = shared && !*package;
	if (!shared || !*package)
		return test;
	char *placed = fg_test_in_package(test, package);

	free(test);
	return placed;
}

static uint32_t outcome_of(struct fg_run_results *run, const struct fg_table *row)
{
	const char *id = row->values[FG_COL_TEST].text;
	bool unplaced;
	char *redacted = test_of(run, row, &unplaced);
	const uint32_t pair[] = { fg_map_adds(&run->tests, redacted),
				  fg_map_adds(&run->cells, row->values[FG_COL_CELL].text) };
	uint32_t number = fg_map_add(&run->pairs, pair, sizeof(pair));

	if (number >= run->outcomes.count)
		FG_PUSH(run->outcomes,
			(struct fg_run_outcome){ .test = fg_map_key(&run->tests, pair[0]),
						 .cell = fg_map_key(&run->cells, pair[1]) });
	struct fg_run_outcome *outcome = &run->outcomes.items[number];

	outcome->several_files |= unplaced;
	if (!outcome->raw_id && !fg_equal(id, redacted))
		outcome->raw_id = fg_strdup(id);
	free(redacted);
	return number;
}

/* Most tests have one try, so the array starts with room for just that. */
static void add_try(struct fg_run_outcome *outcome, struct fg_run_try try)
{
	if (!outcome->tries.items) {
		outcome->tries.items = fg_alloc(1, sizeof(try));
		outcome->tries.room = 1;
	}
	FG_PUSH(outcome->tries, try);
}

/* The reported id may differ between attempts. Two ids within one attempt are two tests. */
static void note_reported_id(struct fg_run_outcome *outcome, const char *id, long attempt)
{
	size_t count = outcome->tries.count;

	if (count && outcome->tries.items[count - 1].attempt == attempt)
		outcome->merged |= !fg_equal(id, outcome->reported ? outcome->reported : "");
	if (!*id)
		return;
	free(outcome->reported);
	outcome->reported = fg_strdup(id);
}

static void note_incomplete(struct fg_run_results *run, const char *detail)
{
	if (run->incomplete || !fg_starts_with(detail, FG_INCOMPLETE_MARK))
		return;
	detail += strlen(FG_INCOMPLETE_MARK);
	run->incomplete = fg_strndup(detail, strcspn(detail, "\n"));
}

static void note_skip(struct fg_run_results *run, const struct fg_table *row)
{
	bool unplaced;
	char *test = test_of(run, row, &unplaced);
	char *key = fg_format("%s\t%s", row->values[FG_COL_CELL].text, test);

	if (fg_map_adds(&run->skipped, key) == run->skips.count)
		FG_PUSH(run->skips, (struct fg_run_skip){ run->outcomes.count });
	free(key);
	free(test);
}

static void note_package(struct fg_run_results *run, struct fg_run_outcome *outcome,
			 const char *package, bool passed)
{
	if (!*package)
		return;
	package = fg_map_key(&run->packages, fg_map_adds(&run->packages, package));
	if (!outcome->package)
		outcome->package = package;
	else if (passed != outcome->passed)
		outcome->several_files |= !fg_equal(package, outcome->package);
}

static void note_file_and_order(struct fg_run_outcome *outcome, const char *file, bool passed)
{
	bool only_failed = !outcome->passed;

	outcome->ends_in_pass = passed && only_failed;
	outcome->passed |= passed;
	if (*file && !outcome->file)
		outcome->file = fg_strdup(file);
	else if (*file && passed == only_failed)
		outcome->several_files |= !fg_equal(file, outcome->file);
}

static void add_row(struct fg_run_results *run, const struct fg_table *row)
{
	enum fg_source source = fg_row_source(row);
	struct fg_run_try try = { .attempt = fg_row_ordinal(row, FG_COL_ATTEMPT),
				  .number = fg_row_ordinal(row, FG_COL_TRY),
				  .status = fg_row_status(row),
				  .cached = source == FG_CACHED };

	note_job(run, row);
	note_incomplete(run, row->values[FG_COL_DETAIL].text);
	if (try.status == FG_SKIP)
		note_skip(run, row);
	/*
	 * An isolated pass counts for nothing: whoever made it could have tried until one passed.
	 */
	if (try.status == FG_SKIP || (source == FG_ISOLATED && try.status == FG_PASS))
		return;
	run->last = outcome_of(run, row);
	struct fg_run_outcome *outcome = &run->outcomes.items[run->last];

	note_reported_id(outcome, row->values[FG_COL_REPORTED_AS].text, try.attempt);
	if (try.status != FG_PASS) {
		try.message = fg_strdup(row->values[FG_COL_MESSAGE].text);
		try.detail = fg_strdup(row->values[FG_COL_DETAIL].text);
		fg_sign_reported_failures(&try.failures, try.message, try.detail);
	}
	note_package(run, outcome, fg_row_package(row), try.status == FG_PASS);
	note_file_and_order(outcome, row->values[FG_COL_FILE].text, try.status == FG_PASS);
	add_try(outcome, try);
}

void fg_run_results_read(struct fg_run_results *run, const char *path)
{
	struct fg_table table;
	bool converted = false;

	fg_table_open(&table, path, fg_renamed_columns);
	while (fg_table_next(&table)) {
		add_row(run, &table);
		for (size_t column = 0; column < FG_RENAMED_COLUMNS; column++) {
			fg_tsv_escape(&run->rows, table.values[column].text);
			fg_buf_addc(&run->rows, column + 1 < FG_RENAMED_COLUMNS ? '\t' : '\n');
		}
		converted |= table.values[FG_COL_REPORT].length > 0;
		run->cut_off |= table.lines.unfinished && fg_table_row_is_short(&table);
	}
	/*
	 * fg-junit2tsv ends with an empty line if it failed, since a pipe carries no exit status.
	 */
	if (table.empty_lines && converted && !run->incomplete)
		run->incomplete = fg_strdup("fg-junit2tsv could not read all of it");
	fg_table_close(&table);
}

static int compare_try_numbers(const struct fg_run_try *a, const struct fg_run_try *b)
{
	return a->attempt != b->attempt ? FG_COMPARE(a->attempt, b->attempt)
					: FG_COMPARE(a->number, b->number);
}

/* Among rows with the same try number passes sort first, so the last try fails if any does. */
static int compare_tries(const void *left, const void *right)
{
	const struct fg_run_try *a = left, *b = right;
	int order = compare_try_numbers(a, b);

	if (!order)
		order = FG_COMPARE(a->status, b->status);
	return order || a->status == FG_PASS ? order : strcmp(a->message, b->message);
}

/* A failure beside an error is one test and its teardown, as pytest reports them. */
static bool are_duplicates(const struct fg_run_try *a, const struct fg_run_try *b)
{
	return !compare_try_numbers(a, b) && !(a->status == FG_FAIL && b->status == FG_ERROR);
}

/* Returns whether any try was really run. */
static bool finish_outcome(struct fg_run_outcome *outcome)
{
	bool fresh = false;

	FG_SORT(outcome->tries, compare_tries);
	for (size_t i = 0; i < outcome->tries.count; i++) {
		const struct fg_run_try *try = &outcome->tries.items[i];

		if (try->status != FG_PASS)
			outcome->failure = try;
		if (try->status != FG_PASS || !try->cached)
			outcome->recovered = outcome->failure && try->status == FG_PASS;
		outcome->duplicate_id |= i && are_duplicates(try - 1, try);
		fresh |= !try->cached;
	}
	outcome->duplicate_id |= outcome->several_files;
	outcome->recovered &= !outcome->several_files;
	return fresh;
}

static void pass_silent_tries(struct fg_run_outcome *parent, long attempt)
{
	for (size_t i = 0; i < parent->tries.count; i++) {
		struct fg_run_try *try = &parent->tries.items[i];

		if (try->status == FG_FAIL && try->attempt == attempt &&
		    fg_equal(try->message, "Failed") && fg_go_failure_is_silent(try->detail))
			try->status = FG_PASS;
	}
}

/* A subtest's own name may hold slashes, so not every prefix of its id is a test. */
static void pass_parents_of(struct fg_run_results *run, const struct fg_run_outcome *subtest,
			    long attempt)
{
	const char *name = strstr(subtest->test, "::");

	if (!name || !FG_STARTS_WITH_ANY(name, "::Test", "::Fuzz"))
		return;
	for (const char *slash = name; (slash = strchr(slash + 1, '/'));) {
		char *id = fg_strndup(subtest->test, (size_t)(slash - subtest->test));
		const uint32_t pair[] = { fg_map_finds(&run->tests, id),
					  fg_map_finds(&run->cells, subtest->cell) };
		uint32_t parent = fg_map_find(&run->pairs, pair, sizeof(pair));

		if (parent != FG_NONE)
			pass_silent_tries(&run->outcomes.items[parent], attempt);
		free(id);
	}
}

/*
 * Go fails a test whenever one of its subtests fails. That is one failure, and it is the subtest's.
 */
static void pass_go_parents(struct fg_run_results *run)
{
	for (size_t i = 0; i < run->outcomes.count; i++) {
		const struct fg_run_outcome *outcome = &run->outcomes.items[i];

		for (size_t j = 0; j < outcome->tries.count; j++)
			if (outcome->tries.items[j].status != FG_PASS)
				pass_parents_of(run, outcome, outcome->tries.items[j].attempt);
	}
}

void fg_run_results_finish(struct fg_run_results *run)
{
	pass_go_parents(run);
	if (!run->attempt)
		run->time = FG_NO_TIME;
	for (size_t column = 0; column < FG_JOB_COLUMNS; column++)
		if (!run->job[column])
			run->job[column] = fg_strdup("");
	for (size_t i = 0; i < run->outcomes.count; i++) {
		run->fresh += finish_outcome(&run->outcomes.items[i]);
		run->failures += run->outcomes.items[i].failure != NULL;
	}
}

static bool has_shared_id(const struct fg_run_results *run)
{
	for (size_t i = 0; i < run->outcomes.count; i++) {
		const struct fg_run_outcome *outcome = &run->outcomes.items[i];

		if (run->is_shared(run->context, outcome->test, ""))
			return true;
		for (uint32_t k = 0; outcome->failure && k < fg_map_count(&run->packages); k++)
			if (run->is_shared(run->context, outcome->test,
					   fg_map_key(&run->packages, k)))
				return true;
	}
	return false;
}

void fg_run_results_tell_packages_apart(struct fg_run_results *run, fg_shared_id_test *is_shared,
					const void *context)
{
	struct fg_run_results again = { is_shared, context, .cut_off = run->cut_off };
	struct fg_buf table = { 0 };

	run->is_shared = is_shared;
	run->context = context;
	if (!has_shared_id(run))
		return;
	fg_table_header(&table, fg_renamed_columns);
	fg_buf_add(&table, run->rows.data, run->rows.length);
	char *path = fg_temporary_file(&table);

	again.incomplete = run->incomplete ? fg_strdup(run->incomplete) : NULL;
	fg_run_results_read(&again, path);
	fg_run_results_finish(&again);
	again.time = run->time;
	unlink(path);
	free(path);
	fg_buf_release(&table);
	fg_run_results_release(run);
	*run = again;
}

static bool may_be_retry(const struct fg_run_outcome *outcome)
{
	return outcome->duplicate_id && outcome->ends_in_pass && !outcome->several_files;
}

void fg_run_results_accept_retries(struct fg_run_results *run)
{
	/* Beside any other failure, the status only shows that the command ignores failures. */
	for (size_t i = 0; i < run->outcomes.count; i++) {
		const struct fg_run_outcome *outcome = &run->outcomes.items[i];

		if (fg_run_outcome_stayed_failed(outcome) && !may_be_retry(outcome))
			return;
	}
	for (size_t i = 0; i < run->outcomes.count; i++) {
		struct fg_run_outcome *outcome = &run->outcomes.items[i];

		if (outcome->failure && may_be_retry(outcome)) {
			outcome->duplicate_id = false;
			outcome->recovered = true;
		}
	}
}

bool fg_run_outcome_stayed_failed(const struct fg_run_outcome *outcome)
{
	return outcome && outcome->failure && !outcome->recovered;
}

/* An id does not label its parts, so the last two are taken for the class and the name. */
bool fg_run_outcome_is_load_error(const struct fg_run_outcome *outcome)
{
	char *id = fg_strdup(outcome->test), *name = id;
	const char *classname = "";

	for (char *gap; (gap = strstr(name, "::")); name = gap + 2) {
		*gap = '\0';
		classname = name;
	}
	bool from_python =
		outcome->failure->status == FG_ERROR && strstr(outcome->failure->detail, ".py");
	bool missing = fg_stands_for_missing_tests(classname, name, FG_GO) ||
		       (from_python && fg_stands_for_missing_tests(classname, name, FG_PYTEST));

	free(id);
	return missing;
}

long fg_run_outcome_failures(const struct fg_run_outcome *outcome)
{
	long failures = 0;

	for (size_t i = 0; i < outcome->tries.count; i++)
		failures += outcome->tries.items[i].status != FG_PASS;
	return failures;
}

bool fg_run_same_group(const char *a, const char *b)
{
	const char *end = strstr(a, "::");

	return end ? !strncmp(a, b, (size_t)(end - a) + 2) : !strstr(b, "::");
}

const struct fg_run_skip *fg_run_results_find_skip(const struct fg_run_results *run,
						   const char *test, const char *cell)
{
	char *key = fg_format("%s\t%s", cell, test);
	uint32_t number = fg_map_finds(&run->skipped, key);

	free(key);
	return number == FG_NONE ? NULL : &run->skips.items[number];
}

bool fg_run_results_has(const struct fg_run_results *run, const char *test, const char *cell)
{
	const uint32_t pair[] = { fg_map_finds(&run->tests, test),
				  fg_map_finds(&run->cells, cell) };

	return fg_map_find(&run->pairs, pair, sizeof(pair)) != FG_NONE;
}

void fg_run_results_release(struct fg_run_results *run)
{
	for (size_t i = 0; i < run->outcomes.count; i++) {
		struct fg_run_outcome *outcome = &run->outcomes.items[i];

		for (size_t j = 0; j < outcome->tries.count; j++) {
			free(outcome->tries.items[j].message);
			free(outcome->tries.items[j].detail);
			free(outcome->tries.items[j].failures.items);
		}
		free(outcome->tries.items);
		free(outcome->file);
		free(outcome->reported);
		free(outcome->raw_id);
	}
	for (size_t column = 0; column < FG_JOB_COLUMNS; column++)
		free(run->job[column]);
	free(run->incomplete);
	free(run->skips.items);
	fg_map_release(&run->skipped);
	free(run->outcomes.items);
	fg_map_release(&run->tests);
	fg_map_release(&run->cells);
	fg_map_release(&run->runs);
	fg_map_release(&run->packages);
	fg_buf_release(&run->rows);
	fg_map_release(&run->pairs);
}
