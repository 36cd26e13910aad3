#include "llm/tasks/patch.h"

#include "io/files.h"
#include "io/jsonl.h"
#include "llm/tasks/patch_files.h"
#include "llm/tasks/session.h"
#include "render/text/sanitize.h"

#include <stdlib.h>
#include <string.h>

#include "llm/prompts/patch.json.inc"
#include "llm/prompts/patch.txt.inc"

enum { LONGEST_DIFF = 30000, LONGEST_EXPLANATION = 2000, ATTEMPTS_SHOWN = 3, WORDS_SHOWN = 10 };

#define MOCK_LABEL "From the mock; no model was asked."
#define UNDO_ANSWER "{\"explanation\":\"It undoes the culprit.\",\"edits\":[]}"

struct attempt {
	const struct fg_llm_patch_request *request;
	const cJSON *bisect, *flake; /* the second is a test with a finding, if there is no first */
	long number;
	struct fg_llm_patch_commits commits;
	fg_llm_patch_files files;
	cJSON *evidence;
};

static void add_verification(cJSON *shown, const cJSON *verify)
{
	const cJSON *stage;

	fg_sanitize_set(shown, "turned_down", fg_json_text(verify, "why"), FG_MAX_PHRASE);
	cJSON_ArrayForEach (stage, fg_json_get(verify, "stages"))
		if (fg_json_is(stage, "status", "failed")) {
			fg_json_copy(shown, "failed_stage", stage, "name");
			fg_sanitize_set(shown, "output", fg_json_text(stage, "output"),
					FG_MAX_TRACEBACK);
		}
}

/* Finds the bisect record and counts the attempts since. Returns the latest few, as evidence. */
static cJSON *read_earlier_attempts(struct attempt *attempt, const struct fg_record_set *records)
{
	cJSON *earlier = fg_allocated(cJSON_CreateArray()), *last = NULL;

	for (size_t i = 0; i < records->list.count; i++) {
		const cJSON *record = records->list.items[i]->json;

		if (fg_json_is(record, "kind", "bisect")) {
			if (attempt->bisect)
				fg_die("the input holds two bisect records; give one hunt");
			attempt->bisect = record;
		} else if (fg_json_get(record, FG_FINDING_KEY)) {
			if (attempt->flake)
				fg_die("the input holds two findings; give one test's record");
			attempt->flake = record;
		} else if (fg_json_is(record, "kind", "patch")) {
			attempt->number++;
			last = fg_json_set_object(earlier, NULL);
			fg_sanitize_set(last, "diff", fg_json_text(record, "diff"), LONGEST_DIFF);
			fg_sanitize_set(last, "turned_down", fg_json_text(record, "problem"),
					FG_MAX_PHRASE);
		} else if (fg_json_is(record, "kind", "verify") && last) {
			add_verification(last, record);
		}
	}
	if (attempt->bisect ? !fg_json_is(attempt->bisect, "result", "culprit") : !attempt->flake)
		fg_die("the input names no culprit and no finding; the task patch reads the records of fg-bisect or fg-audit");
	while (cJSON_GetArraySize(earlier) > ATTEMPTS_SHOWN)
		cJSON_DeleteItemFromArray(earlier, 0);
	return earlier;
}

static void set_list(cJSON *parent, const char *key, fg_text_list list)
{
	cJSON *shown = fg_json_set_array(parent, key);

	for (size_t i = 0; i < FG_MIN(list.count, WORDS_SHOWN); i++)
		fg_sanitize_set(shown, NULL, list.items[i], FG_MAX_PHRASE);
}

static void show_finding(struct attempt *attempt, cJSON *evidence)
{
	cJSON *shown = fg_json_set_object(evidence, "finding");
	cJSON *failure = fg_json_set_object(evidence, "failure");
	const cJSON *in_ci = cJSON_GetArrayItem(fg_json_get(attempt->flake, "signatures"), 0);
	struct fg_arena arena = { 0 };
	struct fg_finding finding;

	if (!fg_finding_of_record(attempt->flake, &finding, &arena))
		fg_die("the record's finding is malformed; run fg-audit again");
	attempt->commits = fg_llm_patch_commits_resolve(NULL, attempt->request->revision);
	fg_sanitize_set(shown, "cause", finding.axis, FG_MAX_PHRASE);
	fg_sanitize_set(shown, "detail", finding.detail, FG_MAX_PHRASE);
	set_list(shown, "under", finding.under);
	set_list(shown, "polluters", finding.polluters);
	fg_json_set_count(shown, "failures", finding.failures);
	fg_json_set_count(shown, "runs", finding.runs);
	fg_json_set_count(shown, "control_failures", finding.control_failures);
	fg_json_set_count(shown, "control_runs", finding.control_runs);
	fg_sanitize_set(failure, "test", finding.test, FG_MAX_PHRASE);
	fg_sanitize_set(failure, "message", finding.message, FG_MAX_TRACEBACK);
	fg_sanitize_set(failure, "output", fg_json_text(in_ci, "detail"), FG_MAX_TRACEBACK);
	struct fg_buf mentions = { 0 };

	fg_buf_addf(&mentions, "%s\n", finding.file);
	fg_buf_add_json(&mentions, evidence);
	attempt->files = fg_llm_patch_files_read(&attempt->commits, mentions.data, &finding);
	fg_buf_release(&mentions);
	fg_arena_release(&arena);
}

static void show_culprit(struct attempt *attempt, cJSON *evidence)
{
	cJSON *culprit = fg_json_set_object(evidence, "culprit");
	cJSON *failure = fg_json_set_object(evidence, "failure");
	const cJSON *bisect = attempt->bisect;
	struct fg_llm_patch_commits *commits = &attempt->commits;

	*commits = fg_llm_patch_commits_resolve(fg_json_text(bisect, "commit"),
						attempt->request->revision);
	char *diff = fg_llm_patch_diff(commits, commits->parent, commits->culprit);

	fg_sanitize_set(culprit, "subject", fg_json_text(bisect, "subject"), FG_MAX_PHRASE);
	fg_sanitize_set(culprit, "diff", diff, LONGEST_DIFF);
	fg_sanitize_set(failure, "test", fg_json_text(bisect, "test"), FG_MAX_PHRASE);
	fg_sanitize_set(failure, "message", fg_json_text(bisect, "message"), FG_MAX_PHRASE);
	fg_sanitize_set(failure, "output", fg_json_text(bisect, "output"), FG_MAX_TRACEBACK);
	fg_json_copy(failure, "before", bisect, "before");
	fg_json_copy(failure, "after", bisect, "after");
	char *failure_text =
		fg_format("%s\n%s\n%s", fg_json_text(failure, "test"),
			  fg_json_text(failure, "message"), fg_json_text(failure, "output"));

	attempt->files = fg_llm_patch_files_read(commits, failure_text, NULL);
	free(failure_text);
	free(diff);
}

static void gather_evidence(struct attempt *attempt, const struct fg_record_set *records)
{
	cJSON *earlier = read_earlier_attempts(attempt, records), *evidence = fg_json_object();

	if (attempt->bisect)
		show_culprit(attempt, evidence);
	else
		show_finding(attempt, evidence);
	fg_llm_patch_files_show(&attempt->files, fg_json_set_array(evidence, "files"));
	fg_json_set_flag(evidence, "may_edit_tests", attempt->request->may_edit_tests);
	fg_json_set(evidence, "earlier_attempts", earlier);
	attempt->evidence = evidence;
}

/*
 * The settings then point into `words`. Naming a provider also resets the URL, so that its key does
 * not go to the first provider's server.
 */
static void use_stronger_model(struct fg_llm_settings *settings, char *words)
{
	char *rest, *first = strtok_r(words, " \t", &rest), *second = strtok_r(NULL, " \t", &rest);

	settings->model = second ? second : first;
	if (second) {
		settings->provider = first;
		settings->url = strtok_r(NULL, " \t", &rest);
	}
	if (!first || strtok_r(NULL, " \t", &rest))
		fg_die("bad value for stronger-model: expected ID, or PROVIDER ID [URL]");
}

/* The mock's answer for this attempt, which the caller frees; NULL when it has run out. */
static char *mock_answer(const struct attempt *attempt)
{
	struct fg_lines in;
	char *answer = NULL;
	long seen = 0;

	if (!attempt->request->mock_answers)
		return attempt->number == 1 && attempt->bisect ? fg_strdup(UNDO_ANSWER) : NULL;
	fg_lines_open(&in, attempt->request->mock_answers);
	while (!answer && fg_lines_next(&in))
		if (*fg_trim(in.text) && ++seen == attempt->number)
			answer = fg_strdup(in.text);
	fg_lines_close(&in);
	return answer;
}

/* The record gets the diff without its secrets, so only the saved one is sure to apply. */
static void add_patch(cJSON *record, const struct attempt *attempt, const cJSON *answer)
{
	const struct fg_llm_patch_commits *commits = &attempt->commits;
	bool mock = fg_json_flag(record, "model.mock");
	char *explanation =
		fg_format("%s%s", mock ? MOCK_LABEL " " : "", fg_json_text(answer, "explanation"));
	char *problem = NULL, *diff;

	if (mock && !attempt->request->mock_answers) {
		diff = fg_llm_patch_diff(commits, commits->culprit, commits->parent);
	} else {
		struct fg_buf made = { 0 };

		problem = fg_llm_patch_from_edits(&made, &attempt->files,
						  fg_json_get(answer, "edits"));
		diff = fg_buf_take(&made);
	}
	fg_sanitize_set(record, "explanation", explanation, LONGEST_EXPLANATION);
	fg_sanitize_set(record, problem ? "problem" : "diff", problem ? problem : diff,
			problem ? FG_MAX_PHRASE : LONGEST_DIFF);
	if (!problem && attempt->request->save_as) {
		char *text = fg_format("%s%s", mock ? MOCK_LABEL "\n\n" : "", diff);

		fg_replace_file(attempt->request->save_as, text, strlen(text));
		free(text);
	}
	free(explanation);
	free(problem);
	free(diff);
}

static void print_outcome(const cJSON *record)
{
	long number = fg_json_count(record, "attempt");
	const char *name = fg_json_text(record, "model.name");

	if (fg_json_get(record, "explanation"))
		fg_warn("attempt %ld (%s): %s", number, name, fg_json_text(record, "explanation"));
	if (fg_json_get(record, "problem"))
		fg_warn("attempt %ld (%s) gave no patch: %s", number, name,
			fg_json_text(record, "problem"));
}

/* Returns whether the model could be asked. */
static bool ask(const struct attempt *attempt, struct fg_llm *llm,
		const struct fg_llm_prompt *prompt, const char *mock)
{
	struct fg_llm_answer answer =
		fg_llm_ask_prompt(llm, "patch", prompt, attempt->evidence, mock);
	bool asked = answer.status != FG_LLM_UNAVAILABLE && answer.status != FG_LLM_OVER_BUDGET;
	cJSON *record = fg_record_new("patch");

	fg_json_set_count(record, "attempt", attempt->number);
	cJSON *notes = fg_json_set_object(record, "model");

	fg_json_set_text(notes, "name", fg_llm_model_id(llm));
	fg_json_set_text(notes, "provider", fg_llm_provider(llm));
	fg_json_set_flag(notes, "mock", mock != NULL);
	fg_json_set_count(record, "prompt", prompt->version);
	fg_json_set_text(record, "commit", attempt->commits.revision);
	if (answer.status == FG_LLM_ANSWERED)
		add_patch(record, attempt, answer.object);
	else
		fg_json_set_textf(record, "problem", "%s: %s",
				  fg_llm_answer_status_names[answer.status], answer.why);
	fg_jsonl_print(record);
	print_outcome(record);
	if (!mock)
		fg_llm_print_usage(llm);
	cJSON_Delete(record);
	fg_llm_answer_release(&answer);
	return asked;
}

static int make_attempt(const struct attempt *attempt, struct fg_llm_settings settings,
			const struct fg_llm_prompt *prompt)
{
	const struct fg_llm_patch_request *request = attempt->request;
	size_t level = FG_MIN((size_t)attempt->number - 1, request->stronger.count);
	char *words = level ? fg_strdup(request->stronger.items[level - 1]) : NULL;
	char *mock = settings.mock ? mock_answer(attempt) : NULL;
	bool last = level == request->stronger.count || attempt->number == request->attempts;
	int status = FG_EXIT_NO;

	if (words)
		use_stronger_model(&settings, words);
	struct fg_llm *llm = fg_llm_open(&settings);

	if (!llm)
		fg_die("no model is configured, so there is no patch; set model-provider and model");
	if (attempt->number > request->attempts)
		fg_warn("patch-attempts (%ld) is spent", request->attempts);
	else if (settings.mock && !mock)
		fg_warn("the mock has no more answers");
	else
		status = ask(attempt, llm, prompt, mock) || !last ? FG_EXIT_OK : FG_EXIT_AGAIN;
	fg_llm_close(llm);
	free(mock);
	free(words);
	return status;
}

int fg_llm_patch_propose(const struct fg_llm_patch_request *request,
			 struct fg_llm_settings settings, const struct fg_record_set *records)
{
	struct fg_llm_prompt prompt = fg_llm_prompt_load(patch_txt, patch_json);
	struct attempt attempt = { .request = request, .number = 1 };
	int status = FG_EXIT_OK;

	settings.mock |= request->mock_answers != NULL;
	gather_evidence(&attempt, records);
	if (request->show)
		fg_llm_print_chat(&prompt, attempt.evidence, NULL);
	else
		status = make_attempt(&attempt, settings, &prompt);
	cJSON_Delete(attempt.evidence);
	fg_llm_patch_files_release(&attempt.files);
	fg_llm_patch_commits_release(&attempt.commits);
	fg_llm_prompt_release(&prompt);
	return status;
}
