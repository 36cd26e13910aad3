#include "history/faults.h"

#include "base/redact.h"
#include "base/text.h"
#include "history/signature.h"

#include <stdlib.h>
#include <string.h>

enum { FAULT_LIMIT = 1 << 22, MESSAGE_LIMIT = 500, DETAIL_LIMIT = 2000, KNOWN_LIMIT = 1 << 12 };

/* An example is kept this much too long until it is cleared, since half a secret has no shape. */
enum { MARGIN = 700 };

static void forget(struct fg_known_texts *known)
{
	fg_map_release(&known->texts);
	free(known->signatures.items);
	*known = (struct fg_known_texts){ 0 };
}

/* Where the text's signature is kept; it is FG_NONE if the text is new. */
static uint32_t *recall(struct fg_known_texts *known, const char *text, size_t length)
{
	if (known->signatures.count == KNOWN_LIMIT)
		forget(known);
	uint32_t number = fg_map_add(&known->texts, text, length);

	if (number >= known->signatures.count)
		FG_PUSH(known->signatures, FG_NONE);
	return &known->signatures.items[number];
}

static uint32_t signature_of(struct fg_fault_sorter *sorter, struct fg_history *history,
			     const struct fg_field *message)
{
	struct fg_buf masked = { 0 };
	uint32_t unkept = FG_NONE, *signature = &unkept;

	if (message->length <= DETAIL_LIMIT)
		signature = recall(&sorter->messages, message->text, message->length);
	if (*signature != FG_NONE)
		return *signature;
	fg_buf_add_masked(&masked, message->text);
	uint32_t *of_masked = recall(&sorter->masked, fg_buf_text(&masked), masked.length);

	if (*of_masked == FG_NONE)
		*of_masked = fg_map_adds(&history->signatures, fg_masked_signature(&masked).text);
	fg_buf_release(&masked);
	return *signature = *of_masked;
}

static struct fg_field clipped(struct fg_field field, size_t limit)
{
	return (struct fg_field){ field.text, fg_utf8_clip(field.text, field.length, limit) };
}

static int compare_text(struct fg_field new, const char *old)
{
	int order = strncmp(new.text, old, new.length);

	return order ? order : -(old[new.length] != '\0');
}

static void keep_better_example(struct fg_fault *fault, struct fg_field message,
				struct fg_field detail, fg_time time)
{
	int order = fault->message ? FG_COMPARE(time, fault->time) : 1;

	if (!order)
		order = compare_text(message, fault->message);
	if ((order ? order : compare_text(detail, fault->detail)) <= 0)
		return;
	free(fault->message);
	free(fault->detail);
	fault->time = time;
	fault->message = fg_strndup(message.text, message.length);
	fault->detail = fg_strndup(detail.text, detail.length);
}

static uint32_t find_fault(struct fg_history *history, uint32_t test, uint32_t signature,
			   const char *branch)
{
	const uintptr_t key[] = { test, signature, (uintptr_t)branch };
	uint32_t number = fg_map_add(&history->fault_keys, key, sizeof(key));

	if (number == FAULT_LIMIT)
		fg_die("more than %d different failures; split the input by test, as in "
		       "flakeguard-scale(7)",
		       FAULT_LIMIT);
	if (number == history->faults.count)
		FG_PUSH(history->faults, (struct fg_fault){ .test = test,
							    .signature = signature,
							    .branch = branch });
	return number;
}

uint32_t fg_add_fault(struct fg_fault_sorter *sorter, struct fg_history *history,
		      const struct fg_table *row, uint32_t test, uint32_t job, fg_time time)
{
	uint32_t signature = signature_of(sorter, history, &row->values[FG_COL_MESSAGE]);
	uint32_t number =
		find_fault(history, test, signature, history->jobs.items[job].text[FG_COL_BRANCH]);

	keep_better_example(&history->faults.items[number],
			    clipped(row->values[FG_COL_MESSAGE], MESSAGE_LIMIT + MARGIN),
			    clipped(row->values[FG_COL_DETAIL], DETAIL_LIMIT + MARGIN), time);
	return number;
}

uint32_t fg_merge_fault(struct fg_history *history, const struct fg_fault *fault)
{
	uint32_t number = find_fault(history, fault->test, fault->signature, fault->branch);

	keep_better_example(&history->faults.items[number],
			    (struct fg_field){ fault->message, strlen(fault->message) },
			    (struct fg_field){ fault->detail, strlen(fault->detail) }, fault->time);
	return number;
}

static void clear_and_clip(char **text, size_t limit)
{
	struct fg_buf cleared = { 0 };
	size_t length = strlen(*text);

	fg_buf_add_redacted(&cleared, *text);
	/* Clearing shortens the text, which must not bring its cut end into view. */
	if (length > limit + MARGIN / 2 && cleared.length < length)
		limit = FG_MIN(limit, cleared.length - FG_MIN(cleared.length / 2, MARGIN / 2));
	free(*text);
	*text = fg_strndup(fg_buf_text(&cleared),
			   fg_utf8_clip(fg_buf_text(&cleared), cleared.length, limit));
	fg_buf_release(&cleared);
}

void fg_clear_faults(struct fg_history *history)
{
	for (size_t i = 0; i < history->faults.count; i++) {
		clear_and_clip(&history->faults.items[i].message, MESSAGE_LIMIT);
		clear_and_clip(&history->faults.items[i].detail, DETAIL_LIMIT);
	}
}

void fg_fault_sorter_release(struct fg_fault_sorter *sorter)
{
	forget(&sorter->messages);
	forget(&sorter->masked);
}
