#include "stats/history/failure_modes.h"

#include "base/text.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

enum { FAULT_LIMIT = 1 << 22, MESSAGE_LIMIT = 500, DETAIL_LIMIT = 2000, KNOWN_BYTES = 1 << 22 };

/* An example is kept this much too long until it is cleared, since half a secret has no shape. */
enum { MARGIN = 700 };

static void forget(struct fg_fault_sorter *sorter)
{
	fg_map_release(&sorter->texts);
	sorter->lists.count = sorter->bytes = 0;
}

static uint32_t keep_list(struct fg_history *history, const fg_signed_failures *failures)
{
	return fg_map_add(&history->failure_lists, failures->items,
			  failures->count * sizeof(*failures->items));
}

/* The number in `history->failure_lists` for the row. */
static uint32_t list_of(struct fg_fault_sorter *sorter, struct fg_history *history,
			const struct fg_field *message, const struct fg_field *detail)
{
	if (sorter->bytes > KNOWN_BYTES)
		forget(sorter);
	fg_buf_cut(&sorter->text, 0);
	fg_buf_add(&sorter->text, message->text, message->length + 1);
	fg_buf_add(&sorter->text, detail->text, detail->length);
	uint32_t number = fg_map_add(&sorter->texts, sorter->text.data, sorter->text.length);

	if (number == sorter->lists.count) {
		sorter->bytes += sorter->text.length;
		sorter->failures.count = 0;
		fg_sign_failures(&sorter->failures, message->text, detail->text);
		FG_PUSH(sorter->lists, keep_list(history, &sorter->failures));
	}
	return sorter->lists.items[number];
}

const struct fg_signatures *fg_fault_failures(const struct fg_history *history,
					      const struct fg_fault *fault, size_t *count)
{
	const struct fg_map_key *list = &history->failure_lists.keys.items[fault->failures];

	*count = list->length / sizeof(struct fg_signatures);
	return (const struct fg_signatures *)list->bytes;
}

int fg_compare_faults(const struct fg_history *history, const struct fg_fault *a,
		      const struct fg_fault *b)
{
	size_t in_a, in_b;
	const struct fg_signatures *of_a = fg_fault_failures(history, a, &in_a);
	const struct fg_signatures *of_b = fg_fault_failures(history, b, &in_b);
	int order = strcmp(of_a->of[FG_SIGNATURE_V1].text, of_b->of[FG_SIGNATURE_V1].text);

	if (!order)
		order = memcmp(of_a, of_b, FG_MIN(in_a, in_b) * sizeof(*of_a));
	return order ? order : FG_COMPARE(in_a, in_b);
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

static uint32_t find_fault(struct fg_history *history, uint32_t test, uint32_t list,
			   const char *branch)
{
	const uintptr_t key[] = { test, list, (uintptr_t)branch };
	uint32_t number = fg_map_add(&history->fault_keys, key, sizeof(key));

	if (number == FAULT_LIMIT)
		fg_die("more than %d different failures; split the input by test, as in "
		       "flakeguard-scale(7)",
		       FAULT_LIMIT);
	if (number < history->faults.count)
		return number;
	struct fg_fault fault = { .test = test, .failures = list, .branch = branch };
	size_t count;

	fault.signature =
		fg_map_adds(&history->signatures,
			    fg_fault_failures(history, &fault, &count)->of[FG_SIGNATURE_V1].text);
	FG_PUSH(history->faults, fault);
	return number;
}

uint32_t fg_add_fault(struct fg_fault_sorter *sorter, struct fg_history *history,
		      const struct fg_table *row, uint32_t test, uint32_t job, fg_time time)
{
	uint32_t list =
		list_of(sorter, history, &row->values[FG_COL_MESSAGE], &row->values[FG_COL_DETAIL]);
	uint32_t number =
		find_fault(history, test, list, history->jobs.items[job].text[FG_COL_BRANCH]);

	keep_better_example(&history->faults.items[number],
			    clipped(row->values[FG_COL_MESSAGE], MESSAGE_LIMIT + MARGIN),
			    clipped(row->values[FG_COL_DETAIL], DETAIL_LIMIT + MARGIN), time);
	return number;
}

uint32_t fg_merge_fault(struct fg_history *history, const struct fg_fault *fault,
			const fg_signed_failures *failures)
{
	uint32_t number =
		find_fault(history, fault->test, keep_list(history, failures), fault->branch);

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
	forget(sorter);
	free(sorter->lists.items);
	free(sorter->failures.items);
	fg_buf_release(&sorter->text);
}
