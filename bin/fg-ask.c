/* Adds a language model's notes to records, reviews a diff or proposes a patch; see fg-ask(1). */
#include "io/jsonl.h"
#include "llm/tasks/holds.h"
#include "llm/tasks/patch.h"
#include "llm/tasks/review.h"
#include "llm/tasks/task.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static struct fg_llm_settings settings = FG_LLM_DEFAULTS;
static struct fg_llm_session session;
static long hold_days = 3;
static struct fg_llm_patch_request patch = { .revision = "HEAD", .attempts = 3 };
static const char *default_tasks = "opinion,cause,suspect,prose", *earlier, *log_path;
static bool every_record, show, export;

static const struct fg_option options[] = {
	FG_LLM_OPTIONS(&settings),
	FG_SETTING(TEXT, "model-tasks", &default_tasks, "LIST", "what the task 'notes' stands for"),
	FG_SETTING(COUNT, "hold-days", &hold_days, "N",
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
		"The task patch reads the records of fg-bisect or fg-audit, and proposes a fix.",
	.example = "fg-ask opinion --config .flakeguard/config gate.jsonl | fg-gate",
	.options = options,
};

#define SEPARATORS ",; \t"
#define EXPECTED "expected opinion, cause, suspect or prose"

static size_t find_task(const char *name, size_t length)
{
	for (size_t i = 0; i < FG_LLM_TASK_COUNT; i++)
		if (strlen(fg_llm_tasks[i].name) == length &&
		    strncasecmp(name, fg_llm_tasks[i].name, length) == 0)
			return i;
	fg_usage_error("unknown task '%.*s': " EXPECTED, (int)length, name);
}

/* Marks the tasks in a list such as "opinion, prose". */
static void choose_tasks(const char *names, bool chosen[FG_LLM_TASK_COUNT])
{
	if (!names[strspn(names, SEPARATORS)])
		fg_usage_error("no task is named: " EXPECTED);
	while (*(names += strspn(names, SEPARATORS))) {
		size_t length = strcspn(names, SEPARATORS);

		chosen[find_task(names, length)] = true;
		names += length;
	}
}

static struct fg_record_set input;

/* No action can come of what a model is shown, so only the decision has to be well formed. */
static void read_records(const char *const *paths)
{
	struct fg_jsonl in;

	fg_jsonl_open(&in, paths);
	for (cJSON *json; (json = fg_jsonl_next(&in));) {
		fg_record_set_add(&input, json, FG_AFTER_GATE);
		struct fg_record *record = input.list.items[input.list.count - 1];
		const char *problem = record->decision ? fg_decision_read(record->decision, json,
									  false, &input.arena)
						       : NULL;

		if (record->kind == FG_RECORD_TEST)
			fg_jsonl_require(&in, json, "verdict", "fg-classify");
		if (fg_json_get(json, "verdict") && !every_record && !export)
			fg_jsonl_require(&in, json, "action", "fg-gate");
		if (problem)
			fg_lines_die(&in.lines, "%s", problem);
	}
}

static void warn_of_ungated_logs(void)
{
	bool any_log = false, any_gated = false;

	for (size_t i = 0; i < input.list.count; i++) {
		const struct fg_record *record = input.list.items[i];

		any_log |= record->kind == FG_RECORD_LOG;
		any_gated |= record->decision && record->decision->has_action;
	}
	if (any_log && !any_gated)
		fg_warn("warning: these logs have not been through fg-gate; --all asks anyway");
}

/* Each chosen task is a step. Unexplained logs come last, and get what is left of the budget. */
struct step {
	const struct fg_llm_task *task;
	fg_llm_groups groups;
};
static FG_ARRAY(struct step) steps;

static void plan_steps(const bool *chosen)
{
	bool all = every_record || export;

	for (size_t i = 0; i < FG_LLM_TASK_COUNT; i++)
		if (chosen[i] && (!export || fg_llm_tasks[i].label))
			FG_PUSH(steps,
				(struct step){ &fg_llm_tasks[i], fg_llm_groups_find(&input, all) });
	if (all)
		return;
	if (chosen[FG_LLM_TASK_CAUSE])
		FG_PUSH(steps, (struct step){ &fg_llm_tasks[FG_LLM_TASK_CAUSE],
					      fg_llm_groups_unexplained(&input) });
	warn_of_ungated_logs();
}

static int print_chats(void)
{
	long printed = 0;

	for (size_t i = 0; i < steps.count; i++)
		printed +=
			fg_llm_print_questions(steps.items[i].task, &steps.items[i].groups, export);
	if (printed || !export)
		return FG_EXIT_OK;
	fg_warn("no example: opinion needs records from fg-classify, cause needs known causes from "
		"fg-cause, and the other tasks have no labels");
	return FG_EXIT_NO;
}

static int finish_asking(void)
{
	bool unfinished =
		fg_json_get(session.dropped, fg_llm_answer_status_names[FG_LLM_UNAVAILABLE]) ||
		fg_json_get(session.dropped, fg_llm_answer_status_names[FG_LLM_OVER_BUDGET]);

	fg_llm_print_usage(session.llm);
	cJSON_Delete(session.dropped);
	return unfinished ? FG_EXIT_AGAIN : FG_EXIT_OK;
}

static int annotate(void)
{
	session.dropped = fg_json_object();
	fg_llm_holds_carry(&session, earlier, &input);
	for (size_t i = 0; i < steps.count; i++)
		fg_llm_annotate(&session, steps.items[i].task, &steps.items[i].groups, hold_days);
	for (size_t i = 0; i < input.list.count; i++) {
		const struct fg_record *record = input.list.items[i];

		if (record->kind == FG_RECORD_SUMMARY || record->kind == FG_RECORD_TRIAGE) {
			fg_llm_add_totals(&session, record->json);
			break;
		}
	}
	return finish_asking();
}

static int print_with_notes(void)
{
	int status = FG_EXIT_OK;

	session.llm = fg_llm_open(&settings);
	if (session.llm)
		status = annotate();
	else
		fg_warn("warning: no model is configured, so nothing is added; set model-provider "
			"and model");
	fg_record_set_print(&input);
	fg_llm_close(session.llm);
	return status;
}

static void review_file(const char *path)
{
	struct fg_buf text = { 0 };
	fg_diff diff = { 0 };

	fg_diff_read(&diff, &text, path);
	fg_llm_review_diff(show ? NULL : &session, &diff);
	fg_diff_release(&diff);
	fg_buf_release(&text);
}

static int review(const char *const *paths)
{
	if (export)
		fg_usage_error("the task review has no labels to export");
	session.llm = show ? NULL : fg_llm_open(&settings);
	if (!show && !session.llm)
		fg_die("no model is configured, so nothing is reviewed; set model-provider and model");
	session.dropped = show ? NULL : fg_json_object();
	for (; *paths; paths++)
		review_file(*paths);
	int status = show ? FG_EXIT_OK : finish_asking();

	fg_llm_close(session.llm);
	return status;
}

static int propose_patch(const char *const *paths)
{
	if (export)
		fg_usage_error("the task patch has no labels to export");
	struct fg_jsonl in;

	patch.show = show;
	fg_jsonl_open(&in, paths);
	/* A test's record may come from an audit, and then has no verdict and no action. */
	for (cJSON *json; (json = fg_jsonl_next(&in));)
		fg_record_set_add(&input, json, FG_AFTER_STATS);
	return fg_llm_patch_propose(&patch, settings, &input);
}

static int add_notes(const char *tasks, struct fg_args *files)
{
	bool chosen[FG_LLM_TASK_COUNT] = { false };

	if (patch.mock_answers)
		fg_usage_error("--mock-answers is only for the task patch");
	choose_tasks(strcasecmp(tasks, "notes") == 0 ? default_tasks : tasks, chosen);
	if (show && export)
		fg_usage_error("give --show or --export, not both");
	read_records(fg_input_paths(files));
	plan_steps(chosen);
	int status = show || export ? print_chats() : print_with_notes();

	for (size_t i = 0; i < steps.count; i++)
		fg_llm_groups_release(&steps.items[i].groups);
	free(steps.items);
	return status;
}

int main(int argc, char **argv)
{
	struct fg_args args = fg_parse_command(&command, argc, argv);
	const char *task = "";
	int status;

	fg_log_messages_to(log_path);
	if (args.count) {
		task = *args.operands++;
		args.count--;
	}
	if (strcasecmp(task, "review") == 0)
		status = review(fg_input_paths(&args));
	else if (strcasecmp(task, "patch") == 0)
		status = propose_patch(fg_input_paths(&args));
	else
		status = add_notes(task, &args);
	fg_record_set_release(&input);
	return fg_finish(status);
}
