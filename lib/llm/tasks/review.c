#include "llm/tasks/review.h"

#include "io/jsonl.h"
#include "lint/linter.h"
#include "lint/project.h"
#include "render/text/sanitize.h"

#include <stdlib.h>
#include <string.h>

enum { CONTEXT = 20, MOST_LINES = 400, LONGEST_LINE = 400 };

#include "llm/prompts/review.json.inc"
#include "llm/prompts/review.txt.inc"

struct review {
	struct fg_llm_session *session;
	struct fg_llm_prompt prompt;
	struct fg_linter *linter;

	const struct fg_diff_file *file;
	fg_lint_tests tests; /* the file's */
};

struct question_line {
	size_t at; /* among the lines of the file's diff */
	char *text;
	bool flagged;
};

struct question {
	struct question_line lines[MOST_LINES];
	size_t count;
};

static const struct fg_diff_line *line_at(const struct review *review, size_t at)
{
	return &review->file->lines.items[at];
}

static bool line_holds(const struct fg_diff_line *line, const char *part)
{
	char *text = fg_strndup(line->text, line->length);
	bool found = strstr(text, part) != NULL;

	free(text);
	return found;
}

/* Ids are taken only from a diff that shows the file from its first line on, without a gap. */
static void find_tests(struct review *review)
{
	struct fg_buf text = { 0 };
	fg_lint_findings unused = { 0 };

	review->tests.count = 0;
	for (size_t at = 0; at < review->file->lines.count; at++) {
		if (line_at(review, at)->number != (long)at + 1)
			break;
		fg_buf_add_utf8(&text, line_at(review, at)->text, line_at(review, at)->length);
		fg_buf_addc(&text, '\n');
	}
	fg_linter_check(review->linter, review->file->path, fg_buf_text(&text), text.length,
			&unused, &review->tests);
	free(unused.items);
	fg_buf_release(&text);
}

static const char *test_around(const struct review *review, long line)
{
	const char *innermost = "";

	for (size_t i = 0; i < review->tests.count; i++)
		if (review->tests.items[i].first_line <= line &&
		    line <= review->tests.items[i].last_line)
			innermost = review->tests.items[i].id;
	return innermost;
}

static bool is_suppressed(const struct review *review, size_t at, const char *rule)
{
	static const char mark[] = "flakeguard: ignore";
	bool found = false;

	for (size_t i = at - (at > 0); !found && i <= at; i++) {
		char *text = fg_strndup(line_at(review, i)->text, line_at(review, i)->length);
		const char *comment = strstr(text, mark);

		found = comment && (comment[strlen(mark)] != '[' || strstr(comment, rule));
		free(text);
	}
	return found;
}

static void print_finding(const struct review *review, long line, const cJSON *note)
{
	cJSON *record = fg_record_new("finding");

	fg_json_copy(record, "rule", note, "rule");
	fg_json_copy(record, "severity", note, "severity");
	fg_json_set_text(record, "file", review->file->path);
	fg_json_set_count(record, "line", line);
	fg_json_set_nonempty(record, "test", test_around(review, line));
	fg_json_copy(record, "message", note, "message");
	fg_json_copy(record, "suggestion", note, "suggestion");
	fg_json_set_text(record, "source", "model");
	fg_json_set_count(fg_llm_notes_of(review->session, record), "prompt",
			  review->prompt.version);
	fg_jsonl_print(record);
	cJSON_Delete(record);
}

static struct question_line *added_line(const struct review *review, struct question *question,
					long number)
{
	for (size_t i = 0; i < question->count; i++) {
		const struct fg_diff_line *line = line_at(review, question->lines[i].at);

		if (line->number == number && line->added)
			return &question->lines[i];
	}
	return NULL;
}

/* `code` lacks the lines' numbers, which would let any small number pass for evidence. */
static void take_finding(const struct review *review, struct question *question, const cJSON *code,
			 cJSON *finding)
{
	long number = fg_json_count(finding, "line");
	struct question_line *line = added_line(review, question, number);
	cJSON *note = fg_json_object();

	cJSON_DeleteItemFromObjectCaseSensitive(finding, "line");
	if (!line) {
		fg_llm_count_dropped(review->session, "finding", "invalid",
				     "it named a line that the change did not add");
	} else if (!fg_llm_accept_answer(note, finding, code)) {
		fg_llm_count_dropped(review->session, "finding", fg_json_text(note, "dropped"),
				     fg_json_text(note, "why"));
	} else if (!line->flagged && !is_suppressed(review, line->at, fg_json_text(note, "rule"))) {
		line->flagged = true;
		print_finding(review, number, note);
	}
	cJSON_Delete(note);
}

static void ask(const struct review *review, struct question *question, const cJSON *evidence,
		const cJSON *code)
{
	struct fg_llm_answer answer = fg_llm_ask_prompt(
		review->session->llm, "review", &review->prompt, evidence, "{\"findings\":[]}");
	cJSON *finding;

	if (answer.status != FG_LLM_ANSWERED)
		fg_llm_count_dropped(review->session, "review",
				     fg_llm_answer_status_names[answer.status], answer.why);
	else
		cJSON_ArrayForEach (finding, fg_json_get(answer.object, "findings"))
			take_finding(review, question, code, finding);
	fg_llm_answer_release(&answer);
}

/* Asks or prints the question, if it has an added line, and then empties it. */
static void flush_question(const struct review *review, struct question *question)
{
	cJSON *evidence = fg_json_object(), *code = fg_allocated(cJSON_CreateArray());
	bool anything_added = false;

	fg_json_set_text(evidence, "file", review->file->path);
	fg_json_set_text(code, NULL, review->file->path);
	cJSON *lines = fg_json_set_array(evidence, "lines");

	for (size_t i = 0; i < question->count; i++) {
		const struct fg_diff_line *line = line_at(review, question->lines[i].at);
		cJSON *entry = fg_json_set_object(lines, NULL);

		fg_json_set_count(entry, "line", line->number);
		fg_json_set_text(entry, "text", question->lines[i].text);
		fg_json_set_text(code, NULL, question->lines[i].text);
		free(question->lines[i].text);
		if (line->added)
			fg_json_set_flag(entry, "added", true);
		anything_added |= line->added;
	}
	if (anything_added && review->session)
		ask(review, question, evidence, code);
	else if (anything_added)
		fg_llm_print_chat(&review->prompt, evidence, NULL);
	question->count = 0;
	cJSON_Delete(code);
	cJSON_Delete(evidence);
}

static bool is_near_the_change(const struct review *review, size_t at)
{
	size_t end = FG_MIN(at + CONTEXT + 1, review->file->lines.count);

	for (size_t i = at - FG_MIN(at, (size_t)CONTEXT); i < end; i++)
		if (line_at(review, i)->added)
			return true;
	return false;
}

static char *sanitize_line(const struct fg_diff_line *line)
{
	char *text = fg_strndup(line->text, line->length), *clean = fg_sanitize(text, LONGEST_LINE);

	free(text);
	return clean;
}

static void review_file(struct review *review, const struct fg_diff_file *file)
{
	struct question question = { 0 };
	bool in_key = false; /* redaction cannot recognize a private key's lines one by one */

	review->file = file;
	find_tests(review);
	for (size_t at = 0; at < file->lines.count; at++) {
		const struct fg_diff_line *line = line_at(review, at);

		in_key |= line_holds(line, "-----BEGIN") && line_holds(line, "PRIVATE KEY");
		if (line->number && !in_key && is_near_the_change(review, at))
			question.lines[question.count++] =
				(struct question_line){ .at = at, .text = sanitize_line(line) };
		in_key &= !line_holds(line, "-----END");
		if (question.count == MOST_LINES)
			flush_question(review, &question);
	}
	flush_question(review, &question);
}

/* Test files go first, in case the budget of calls runs out. */
void fg_llm_review_diff(struct fg_llm_session *session, const fg_diff *diff)
{
	struct review review = { .session = session,
				 .prompt = fg_llm_prompt_load(review_txt, review_json),
				 .linter = fg_linter_new(".") };
	const struct fg_project usual = { 0 };

	for (int tests = 1; tests >= 0; tests--)
		for (size_t i = 0; i < diff->count; i++)
			if (fg_language_of_path(diff->items[i].path) &&
			    fg_project_is_test_file(&usual, diff->items[i].path) == tests)
				review_file(&review, &diff->items[i]);
	free(review.tests.items);
	fg_linter_free(review.linter);
	fg_llm_prompt_release(&review.prompt);
}
