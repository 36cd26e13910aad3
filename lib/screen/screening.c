#include "screen/screening.h"

#include "screen/missing.h"
#include "screen/suite_run.h"

#include <stdlib.h>

void fg_screening_add_place(const struct fg_screening *screening, cJSON *screen, const char *cell)
{
	static const size_t columns[] = { FG_COL_REPO,	 FG_COL_WORKFLOW, FG_COL_RUN, FG_COL_EVENT,
					  FG_COL_BRANCH, FG_COL_COMMIT,	  FG_COL_URL };
	const struct fg_screened_run *run = &screening->run;
	const char *suite = screening->suite ? screening->suite : run->job[FG_COL_WORKFLOW];

	fg_json_set_text(screen, "suite", *suite ? suite : "default");
	for (size_t i = 0; i < FG_LENGTH(columns); i++)
		fg_json_set_nonempty(screen, fg_observation_columns[columns[i]].name,
				     run->job[columns[i]]);
	fg_json_set_count(screen, "attempt", FG_MAX(run->attempt, 1));
	fg_json_set_nonempty(screen, "cell", cell);
	fg_json_set_flag(screen, "fork", run->fork);
}

struct counts {
	long to_fix, excused, tracked, flakes;
};

static void add_to_fix(cJSON *to_fix, struct fg_map *listed, const char *test)
{
	uint32_t before = fg_map_count(listed);

	if (fg_map_adds(listed, test) == before)
		fg_json_set_text(to_fix, NULL, test);
}

static struct counts list_to_fix(const struct fg_screening *screening, cJSON *to_fix)
{
	const fg_record_list *records = &screening->records;
	const cJSON *entry;
	struct counts counts = { 0 };
	struct fg_map red = { 0 };

	for (size_t i = 1; i < records->count; i++) {
		const cJSON *record = records->items[i];
		const char *test = fg_json_text(record, "test");

		if (fg_json_flag(record, "screen.red")) {
			add_to_fix(to_fix, &red, test);
		} else if (fg_json_is(record, "screen.result", "excused")) {
			counts.excused++;
			counts.tracked += *fg_json_text(record, "screen.issue") != '\0';
		} else {
			counts.flakes++;
		}
	}
	cJSON_ArrayForEach (entry, screening->missing)
		if (screening->settings.fail_on_missing)
			add_to_fix(to_fix, &red, fg_json_text(entry, "test"));
	counts.to_fix = fg_map_count(&red);
	fg_map_release(&red);
	return counts;
}

/* Those that really ran, and failed in no cell. */
static void list_passed(const struct fg_screened_run *run, cJSON *passed)
{
	uint32_t count = fg_map_count(&run->tests), *order = fg_map_sorted(&run->tests);
	struct {
		bool ran, failed;
	} *seen = fg_alloc(count, sizeof(*seen));

	for (size_t i = 0; i < run->outcomes.count; i++) {
		const struct fg_outcome *outcome = &run->outcomes.items[i];
		uint32_t test = fg_map_finds(&run->tests, outcome->test);

		seen[test].failed |= outcome->failure != NULL;
		seen[test].ran |=
			!outcome->tries.items[0].cached && outcome->tries.items[0].number == 1;
	}
	for (uint32_t i = 0; i < count; i++)
		if (seen[order[i]].ran && !seen[order[i]].failed)
			fg_json_set_text(passed, NULL, fg_map_key(&run->tests, order[i]));
	free(seen);
	free(order);
}

static void set_line(cJSON *screen, struct counts counts, const cJSON *problem)
{
	struct fg_buf line = { 0 };
	const char *joint = ", with ";

	if (counts.to_fix) {
		fg_buf_addf(&line, "failed, with %ld to fix", counts.to_fix);
		joint = ", ";
	} else if (problem) {
		fg_buf_addf(&line, "could not tell: %s", fg_json_text(problem, "text"));
		counts = (struct counts){ 0 };
	} else {
		fg_buf_adds(&line, "succeeded");
	}
	if (counts.excused) {
		fg_buf_addf(&line, "%s%ld quarantined", joint, counts.excused);
		if (counts.tracked == counts.excused)
			fg_buf_adds(&line, " and tracked");
		else if (counts.tracked)
			fg_buf_addf(&line, " (%ld tracked)", counts.tracked);
		joint = ", ";
	}
	if (counts.flakes)
		fg_buf_addf(&line, "%s%ld flake%s", joint, counts.flakes, fg_plural(counts.flakes));
	fg_json_set_text(screen, "line", line.data);
	fg_buf_release(&line);
}

static int compare_records(const void *left, const void *right)
{
	const cJSON *a = *(cJSON *const *)left, *b = *(cJSON *const *)right;
	int order = fg_natural_compare(fg_json_text(a, "test"), fg_json_text(b, "test"));

	return order ? order
		     : fg_natural_compare(fg_json_text(a, "screen.cell"),
					  fg_json_text(b, "screen.cell"));
}

static void judge_failures(struct fg_screening *screening)
{
	const struct fg_screened_run *run = &screening->run;

	for (size_t i = 0; i < run->outcomes.count; i++) {
		const struct fg_outcome *outcome = &run->outcomes.items[i];

		if (!outcome->failure)
			continue;
		cJSON *record = fg_screening_judge(screening, outcome);

		FG_PUSH(screening->records, record);
		if (i == run->last)
			screening->last_row_forgiven =
				!outcome->recovered && !fg_json_flag(record, "screen.red");
	}
	fg_sort((void *)(screening->records.items + 1), screening->records.count - 1,
		sizeof(cJSON *), compare_records);
}

int fg_screening_decide(struct fg_screening *screening)
{
	static const char *const verdicts[] = { "green", "red", "unknown" };
	const struct fg_screened_run *run = &screening->run;
	cJSON *summary = fg_record_new("summary");

	FG_PUSH(screening->records, summary);
	fg_json_set_time(summary, "as_of", run->time);
	cJSON *screen = fg_json_set_object(summary, "screen");

	judge_failures(screening);
	screening->needs_suite |= screening->suite_run && fg_skipped_behind_failure(screening);
	screening->problems = fg_allocated(cJSON_CreateArray());
	screening->missing = fg_allocated(cJSON_CreateArray());
	if (screening->suite_run)
		fg_screening_account(screening);
	else
		fg_screening_find_problems(screening);
	cJSON *to_fix = fg_allocated(cJSON_CreateArray());
	struct counts counts = list_to_fix(screening, to_fix);
	int status = counts.to_fix		  ? FG_EXIT_NO
		     : screening->problems->child ? FG_EXIT_TROUBLE
						  : FG_EXIT_OK;

	fg_json_set_text(screen, "verdict", verdicts[status]);
	set_line(screen, counts, screening->problems->child);
	fg_screening_add_place(screening, screen,
			       fg_map_count(&run->cells) == 1 ? fg_map_key(&run->cells, 0) : "");
	fg_json_set_count(screen, "tests", fg_map_count(&run->tests));
	fg_json_set(screen, "to_fix", to_fix);
	fg_json_set(screen, "problems", screening->problems);
	fg_json_set(screen, "missing", screening->missing);
	list_passed(run, fg_json_set_array(screen, "passed"));
	return status;
}

void fg_screening_release(struct fg_screening *screening)
{
	fg_record_list_release(&screening->records);
	fg_launcher_release(&screening->settings.launcher);
	fg_work_release(&screening->work);
	fg_history_release(&screening->earlier.history);
	fg_terms_release(&screening->terms);
	fg_changeset_release(&screening->change);
	fg_screened_run_release(&screening->run);
}
