#include "llm/tasks/annotate.h"
#include "llm/tasks/holds.h"
#include "llm/tasks/patch.h"
#include "llm/tasks/review.h"

#include <stdlib.h>
#include <strings.h>

static struct fg_llm_settings settings = FG_LLM_DEFAULTS;
static struct fg_llm_session asking = { .hold_days = 3 };
static struct fg_llm_patch_request patch = { .revision = "HEAD", .attempts = 3 };
static const char *usual_tasks = "opinion,cause,suspect,prose", *earlier, *log_path;
static bool every_record, show, export;

static const struct fg_option options[] = {
	FG_LLM_OPTIONS(&settings),
	FG_SETTING(TEXT, "model-tasks", &usual_tasks, "LIST", "what the task 'notes' stands for"),
	FG_SETTING(COUNT, "hold-days", &asking.hold_days, "N",
		   "how long the model may hold an action back"),
	FG_OPTION(TEXT, "earlier", &earlier, "FILE", "the last output, to date the holds"),
	FG_OPTION(TEXT, "log", &log_path, "FILE", "write messages there, and show only warnings"),
	FG_OPTION(FLAG, "all", &every_record, NULL,
		  "ask about records that the gate did not pass too"),
	FG_OPTION(FLAG, "show", &show, NULL, "print the questions, and ask nothing"),
	FG_OPTION(FLAG, "export", &export, NULL,
		  "print questions with our own answers, to train on"),
	FG_SETTING(COUNT, "patch-attempts", &patch.attempts, "N",
		   "patch: how many to make at most"),
	FG_SETTING(LIST, "stronger-model", &patch.stronger, "ID",
		   "patch: the model for the next attempt"),
	FG_OPTION(TEXT, "revision", &patch.revision, "REV", "patch: the commit to mend"),
	FG_OPTION(FLAG, "allow-test-changes", &patch.may_edit_tests, NULL,
		  "patch: tell the model that it may edit tests"),
	FG_OPTION(TEXT, "save-patch", &patch.save_as, "FILE", "patch: write the diff here"),
	FG_OPTION(TEXT, "mock-answers", &patch.mock_answers, "FILE",
		  "patch: use the mock, with a line of FILE for each attempt"),
	{ 0 }
};

static const struct fg_command command = {
	.name = "fg-ask",
	.operands = "TASK [FILE...]",
	.summary =
		"Add a language model's notes to the records that passed the gate.\n"
		"TASK is opinion, cause, suspect or prose, several with commas, or notes for all.\n"
		"The task review reads a diff instead, and prints findings.\n"
		"The task patch reads the records of fg-bisect, and proposes a fix.",
	.example = "fg-ask opinion --config .flakeguard/config gate.jsonl | fg-gate",
	.options = options,
};

static void read_records(const char *const *paths, fg_record_list *records)
{
	struct fg_jsonl in;
	cJSON *record;

	fg_jsonl_open(&in, paths);
	while ((record = fg_jsonl_next(&in))) {
		if (fg_json_is(record, "kind", "test") && !fg_record_is_screened(record))
			fg_jsonl_require(&in, record, "verdict", "fg-classify");
		if (fg_json_get(record, "verdict") && !every_record && !export)
			fg_jsonl_require(&in, record, "action", "fg-gate");
		FG_PUSH(*records, record);
	}
}

static void warn_of_ungated_logs(const fg_record_list *records)
{
	for (size_t i = 0; i < records->count; i++)
		if (fg_json_get(records->items[i], "action"))
			return;
	for (size_t i = 0; i < records->count; i++)
		if (fg_json_is(records->items[i], "kind", "log")) {
			fg_warn("warning: these logs have not been through fg-gate; --all asks anyway");
			return;
		}
}

/* A task and what it is put to. Each task has one, and unexplained logs get what budget is left. */
struct round {
	const struct fg_llm_task *task;
	fg_llm_groups subjects;
};
static FG_ARRAY(struct round) rounds;

static void plan_rounds(const bool *chosen, const fg_record_list *records)
{
	bool all = every_record || export;

	for (size_t i = 0; i < FG_LLM_TASK_COUNT; i++)
		if (chosen[i] && (!export || fg_llm_tasks[i].label))
			FG_PUSH(rounds, (struct round){ &fg_llm_tasks[i],
							fg_llm_groups_find(records, all) });
	if (all)
		return;
	if (chosen[FG_LLM_TASK_CAUSE])
		FG_PUSH(rounds, (struct round){ &fg_llm_tasks[FG_LLM_TASK_CAUSE],
						fg_llm_groups_unexplained(records) });
	warn_of_ungated_logs(records);
}

static int print_chats(void)
{
	long printed = 0;

	for (size_t i = 0; i < rounds.count; i++)
		printed += fg_llm_print_questions(rounds.items[i].task, &rounds.items[i].subjects,
						  export);
	if (printed || !export)
		return FG_EXIT_OK;
	fg_warn("no example: opinion needs records from fg-classify, cause needs known causes from "
		"fg-cause, and the other tasks have no labels");
	return FG_EXIT_NO;
}

static int finish_asking(void)
{
	bool unfinished =
		fg_json_get(asking.dropped, fg_llm_answer_status_names[FG_LLM_UNAVAILABLE]) ||
		fg_json_get(asking.dropped, fg_llm_answer_status_names[FG_LLM_OVER_BUDGET]);

	fg_llm_print_usage(asking.model);
	cJSON_Delete(asking.earlier);
	cJSON_Delete(asking.dropped);
	return unfinished ? FG_EXIT_AGAIN : FG_EXIT_OK;
}

static int annotate(const fg_record_list *records)
{
	asking.earlier = fg_llm_holds_read(earlier);
	asking.dropped = fg_json_object();
	fg_llm_holds_carry(&asking, records);
	for (size_t i = 0; i < rounds.count; i++)
		fg_llm_annotate(&asking, rounds.items[i].task, &rounds.items[i].subjects);
	fg_llm_add_totals(&asking, records);
	return finish_asking();
}

static int print_with_notes(const fg_record_list *records)
{
	int status = FG_EXIT_OK;

	asking.model = fg_llm_open(&settings);
	if (asking.model)
		status = annotate(records);
	else
		fg_warn("warning: no model is configured, so nothing is added; set model-provider "
			"and model");
	for (size_t i = 0; i < records->count; i++)
		fg_jsonl_print(records->items[i]);
	fg_llm_close(asking.model);
	return status;
}

static void review_file(const char *path)
{
	struct fg_buf text = { 0 };
	fg_diff diff = { 0 };

	fg_diff_read(&diff, &text, path);
	fg_llm_review_diff(show ? NULL : &asking, &diff);
	fg_diff_release(&diff);
	fg_buf_release(&text);
}

static int review(const char *const *paths)
{
	if (export)
		fg_usage_error("the task review has no labels to export");
	asking.model = show ? NULL : fg_llm_open(&settings);
	if (!show && !asking.model)
		fg_die("no model is configured, so nothing is reviewed; set model-provider and model");
	asking.dropped = show ? NULL : fg_json_object();
	for (; *paths; paths++)
		review_file(*paths);
	int status = show ? FG_EXIT_OK : finish_asking();

	fg_llm_close(asking.model);
	return status;
}

static int propose_patch(const char *const *paths)
{
	fg_record_list records = { 0 };

	if (export)
		fg_usage_error("the task patch has no labels to export");
	patch.show = show;
	read_records(paths, &records);
	int status = fg_llm_patch_propose(&patch, settings, &records);

	fg_record_list_release(&records);
	return status;
}

int main(int argc, char **argv)
{
	struct fg_args args = fg_parse_command(&command, argc, argv);
	bool chosen[FG_LLM_TASK_COUNT] = { false };
	fg_record_list records = { 0 };
	const char *task = args.count ? args.operands[0] : "";

	fg_log_messages_to(log_path);
	if (strcasecmp(task, "review") == 0) {
		args.operands++, args.count--;
		return fg_finish(review(fg_input_paths(&args)));
	}
	if (strcasecmp(task, "patch") == 0) {
		args.operands++, args.count--;
		return fg_finish(propose_patch(fg_input_paths(&args)));
	}
	if (patch.mock_answers)
		fg_usage_error("--mock-answers is only for the task patch");
	fg_tasks_choose(strcasecmp(task, "notes") == 0 ? usual_tasks : task, chosen);
	if (show && export)
		fg_usage_error("give --show or --export, not both");
	args.operands++, args.count--;
	read_records(fg_input_paths(&args), &records);
	plan_rounds(chosen, &records);
	int status = show || export ? print_chats() : print_with_notes(&records);

	for (size_t i = 0; i < rounds.count; i++)
		fg_llm_groups_release(&rounds.items[i].subjects);
	free(rounds.items);
	fg_record_list_release(&records);
	return fg_finish(status);
}
