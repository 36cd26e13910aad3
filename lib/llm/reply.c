#include "llm/reply.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { ENOUGH_ERROR_TEXT = 4000 };

static bool contains(const char *text, const char *part)
{
	return strstr(text, part) != NULL;
}

/* Every word must be harmless, so that "eos_token" passes and "stopped_by_policy" does not. */
static bool is_normal_stop(char *reason)
{
	bool ends = false;
	char *rest;

	for (char *word = strtok_r(reason, "_-. ", &rest); word;
	     word = strtok_r(NULL, "_-. ", &rest)) {
		if (FG_EQUALS_ANY(word, "stop", "end", "eos", "eot", "complete", "completed",
				  "finish", "finished", "done", "normal"))
			ends = true;
		else if (!FG_EQUALS_ANY(word, "of", "turn", "text", "token", "sequence", "reason"))
			return false;
	}
	return ends;
}

enum fg_llm_answer_status fg_llm_stop_status(const char *reason)
{
	char *lower = fg_lowercase(fg_strdup(reason));
	enum fg_llm_answer_status status = FG_LLM_INVALID;

	if (fg_any(contains, lower,
		   FG_WORDS("refus", "filter", "guardrail", "safety", "block", "prohibit", "recit",
			    "sensitive")))
		status = FG_LLM_REFUSED;
	else if (fg_any(contains, lower, FG_WORDS("length", "max", "limit", "context", "truncat")))
		status = FG_LLM_CUT_OFF;
	else if (fg_any(contains, lower, FG_WORDS("error", "abort", "cancel", "resource")))
		status = FG_LLM_REJECTED; /* the server's own trouble, which must not be cached */
	else if (is_normal_stop(lower))
		status = FG_LLM_ANSWERED;
	free(lower);
	return status;
}

/* NULL for a part that holds the model's thinking, or anything else that is not its answer. */
static const char *text_of(const cJSON *part)
{
	if (cJSON_IsString(part))
		return part->valuestring;
	if (!FG_EQUALS_ANY(fg_json_text(part, "type"), "", "text", "output_text") ||
	    fg_json_flag(part, "thought"))
		return NULL;
	return cJSON_GetStringValue(fg_json_get(part, "text"));
}

struct fg_llm_answer fg_llm_content_answer(const cJSON *content, const cJSON *schema)
{
	struct fg_buf joined = { 0 };
	const cJSON *part;
	size_t last = 0;

	if (!cJSON_IsArray(content))
		return fg_llm_answer_parse(text_of(content) ? text_of(content) : "", schema);
	cJSON_ArrayForEach (part, content) {
		const char *text = text_of(part);

		if (text && *text) {
			last = joined.length;
			fg_buf_adds(&joined, text);
		}
	}
	struct fg_llm_answer answer = fg_llm_answer_parse(fg_buf_text(&joined), schema);

	/* The parts are either pieces of one text, or remarks and then the answer. */
	if (answer.status != FG_LLM_ANSWERED && last) {
		fg_llm_answer_release(&answer);
		answer = fg_llm_answer_parse(joined.data + last, schema);
	}
	fg_buf_release(&joined);
	return answer;
}

/* Other keys are passed over: a validator's error repeats our whole question under "input". */
void fg_llm_add_error_text(struct fg_buf *out, const cJSON *error)
{
	static const char *const keys[] = { "error", "errors", "message", "Message",  "detail",
					    "msg",   "loc",    "param",	  "metadata", "raw" };
	const cJSON *item;

	if (out->length > ENOUGH_ERROR_TEXT)
		return;
	if (cJSON_IsArray(error)) {
		cJSON_ArrayForEach (item, error)
			fg_llm_add_error_text(out, item);
	} else if (cJSON_IsObject(error)) {
		for (size_t i = 0; i < FG_LENGTH(keys); i++)
			fg_llm_add_error_text(out, fg_json_get(error, keys[i]));
	} else if (!contains(fg_buf_text(out), fg_json_string(error))) {
		fg_buf_addf(out, "%s%s", out->length ? ": " : "", fg_json_string(error));
	}
}

static int is_letter(int byte)
{
	return byte >= 0x80 || isalpha(byte);
}

static size_t span(const char *text, int (*belongs)(int))
{
	size_t length = 0;

	while (belongs((unsigned char)text[length]))
		length++;
	return length;
}

/*
 * Tokenizers split text into words, groups of up to three digits and runs of punctuation, and
 * spend at least one token on each. A single mark may share the token of the word after it.
 * Counting bytes instead would take indented code for a prompt that was cut.
 */
static long fewest_tokens(const char *text)
{
	enum { LONGEST_WORD = 16, MOST_DIGITS = 3 };
	size_t tokens = 0, length;

	for (; *text; text += FG_MAX(length, 1)) {
		if ((length = span(text, is_letter)))
			tokens += 1 + length / LONGEST_WORD;
		else if ((length = span(text, isdigit)))
			tokens += (length + MOST_DIGITS - 1) / MOST_DIGITS;
		else if ((length = span(text, ispunct)))
			tokens += length > 1 || !is_letter((unsigned char)text[1]);
	}
	return (long)tokens;
}

/* A prompt is cut to the size of the context or to half of it, give or take a few tokens. */
static bool is_round(long tokens)
{
	enum { SLACK = 4 };

	return (tokens + SLACK) % 512 <= 2L * SLACK || (tokens + SLACK) % 500 <= 2L * SLACK;
}

bool fg_llm_prompt_was_cut(const char *system, const char *user, long tokens)
{
	enum { HALF_THE_SMALLEST_CONTEXT = 256 };
	long evidence = fewest_tokens(user), whole = evidence + fewest_tokens(system);

	/*
	 * Some servers leave out of the count what they had cached, and do not say so. That is our
	 * instructions, or nearly everything if the question was asked before.
	 */
	if (tokens < HALF_THE_SMALLEST_CONTEXT || tokens >= evidence)
		return false;
	/* The margin is for a tokenizer that joins words. */
	return is_round(tokens) || tokens < whole / 2;
}
