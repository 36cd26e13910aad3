#include "stats/history/failure_modes.h"

#include "base/text.h"
#include "secrets/redact.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MODE_LIMIT = 1 << FG_RESULT_MODE_BITS, MESSAGE_LIMIT = 500, DETAIL_LIMIT = 2000 };

/* The reader forgets its messages when they take more memory than this. */
enum { KNOWN_BYTES = 1 << 22 };

/* An example keeps this many extra bytes until it is redacted: half a secret is not recognised. */
enum { MARGIN = 700 };

static void forget(struct fg_failure_mode_reader *reader)
{
	fg_map_release(&reader->texts);
	reader->lists.count = reader->bytes = 0;
}

static uint32_t intern_list(struct fg_history *history, const fg_signed_failures *failures)
{
	return fg_map_add(&history->signature_lists, failures->items,
			  failures->count * sizeof(*failures->items));
}

/* The number in the history's `signature_lists` for this message and detail. */
static uint32_t list_of(struct fg_failure_mode_reader *reader, struct fg_history *history,
			const struct fg_field *message, const struct fg_field *detail)
{
	if (reader->bytes > KNOWN_BYTES)
		forget(reader);
	fg_buf_cut(&reader->text, 0);
	fg_buf_add(&reader->text, message->text, message->length + 1);
	fg_buf_add(&reader->text, detail->text, detail->length);
	uint32_t number = fg_map_add(&reader->texts, reader->text.data, reader->text.length);

	if (number == reader->lists.count) {
		reader->bytes += reader->text.length;
		reader->failures.count = 0;
		fg_sign_failures(&reader->failures, message->text, detail->text);
		FG_PUSH(reader->lists, intern_list(history, &reader->failures));
	}
	return reader->lists.items[number];
}

const struct fg_signatures *fg_failure_mode_signatures(const struct fg_history *history,
						       const struct fg_failure_mode *mode,
						       size_t *count)
{
	const struct fg_map_key *list = &history->signature_lists.keys.items[mode->signature_list];

	*count = list->length / sizeof(struct fg_signatures);
	return (const struct fg_signatures *)list->bytes;
}

int fg_failure_mode_compare(const struct fg_history *history, const struct fg_failure_mode *a,
			    const struct fg_failure_mode *b)
{
	size_t in_a, in_b;
	const struct fg_signatures *of_a = fg_failure_mode_signatures(history, a, &in_a);
	const struct fg_signatures *of_b = fg_failure_mode_signatures(history, b, &in_b);
	int order = strcmp(of_a->of[FG_SIGNATURE_V1].text, of_b->of[FG_SIGNATURE_V1].text);

	if (!order)
		order = memcmp(of_a, of_b, FG_MIN(in_a, in_b) * sizeof(*of_a));
	return order ? order : FG_COMPARE(in_a, in_b);
}

/* Digits within a word, as in an address, a port, a path or "12ms", vary from run to run. */
static void add_numbers(struct fg_buf *numbers, const char *text)
{
	static const char gaps[] = " \t\n,;=()[]{}<>'\"";
	const char *at = text;

	while (*(at += strspn(at, gaps))) {
		size_t length = strcspn(at, gaps);

		/* Every example is kept whole at least this far. */
		if (at + length - text > MESSAGE_LIMIT / 2)
			return;
		if (strspn(at, "0123456789.-") == length && isdigit((unsigned char)at[*at == '-']))
			fg_buf_addf(numbers, "%.*s ", (int)length, at);
		at += length;
	}
}

struct fg_failure_numbers fg_failure_numbers(const char *message)
{
	enum { DIGITS = 8 };
	struct fg_failure_numbers hash = { "-" };

	if (*message == '-' && strlen(message + 1) == DIGITS &&
	    strspn(message + 1, "0123456789abcdef") == DIGITS) {
		memcpy(hash.text + 1, message + 1, DIGITS);
		return hash;
	}
	struct fg_buf numbers = { 0 };
	char *redacted = fg_redacted(message);

	add_numbers(&numbers, redacted);
	memcpy(hash.text + 1, fg_sha256(fg_buf_text(&numbers), numbers.length, DIGITS).hex, DIGITS);
	fg_buf_release(&numbers);
	free(redacted);
	return hash;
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

/* Between examples of the same time the greater text wins, so that their order does not matter. */
static void keep_latest_example(struct fg_failure_mode *mode, struct fg_field message,
				struct fg_field detail, fg_time time)
{
	int order = mode->message ? FG_COMPARE(time, mode->time) : 1;

	if (!order)
		order = compare_text(message, mode->message);
	if ((order ? order : compare_text(detail, mode->detail)) <= 0)
		return;
	free(mode->message);
	free(mode->detail);
	mode->time = time;
	mode->message = fg_strndup(message.text, message.length);
	mode->detail = fg_strndup(detail.text, detail.length);
}

static uint32_t find_mode(struct fg_history *history, uint32_t test, uint32_t list,
			  const char *branch, uint32_t package)
{
	const uintptr_t key[] = { test, list, (uintptr_t)branch, package };
	uint32_t number = fg_map_add(&history->failure_mode_keys, key, sizeof(key));

	if (number == MODE_LIMIT)
		fg_die("more than %d different failures; split the input by test, as in "
		       "flakeguard-scale(7)",
		       MODE_LIMIT);
	if (number < history->failure_modes.count)
		return number;
	struct fg_failure_mode mode = {
		.test = test, .signature_list = list, .branch = branch, .package = package
	};
	size_t count;

	mode.signature = fg_map_adds(
		&history->signatures,
		fg_failure_mode_signatures(history, &mode, &count)->of[FG_SIGNATURE_V1].text);
	FG_PUSH(history->failure_modes, mode);
	return number;
}

uint32_t fg_failure_mode_read(struct fg_failure_mode_reader *reader, struct fg_history *history,
			      const struct fg_table *row, uint32_t test, uint32_t job, fg_time time)
{
	uint32_t list =
		list_of(reader, history, &row->values[FG_COL_MESSAGE], &row->values[FG_COL_DETAIL]);
	uint32_t number = find_mode(history, test, list,
				    history->jobs.items[job].text[FG_COL_BRANCH], reader->package);

	keep_latest_example(&history->failure_modes.items[number],
			    clipped(row->values[FG_COL_MESSAGE], MESSAGE_LIMIT + MARGIN),
			    clipped(row->values[FG_COL_DETAIL], DETAIL_LIMIT + MARGIN), time);
	return number;
}

uint32_t fg_failure_mode_merge(struct fg_history *history, const struct fg_failure_mode *mode,
			       const fg_signed_failures *failures)
{
	uint32_t number = find_mode(history, mode->test, intern_list(history, failures),
				    mode->branch, mode->package);

	keep_latest_example(&history->failure_modes.items[number],
			    (struct fg_field){ mode->message, strlen(mode->message) },
			    (struct fg_field){ mode->detail, strlen(mode->detail) }, mode->time);
	return number;
}

static void redact_and_clip(char **text, size_t limit)
{
	struct fg_buf redacted = { 0 };
	size_t length = strlen(*text);

	fg_buf_add_redacted(&redacted, *text);
	/* Redaction shortens the text, which must not bring half a secret at its end into view. */
	if (length > limit + MARGIN / 2 && redacted.length < length)
		limit = FG_MIN(limit, redacted.length - FG_MIN(redacted.length / 2, MARGIN / 2));
	free(*text);
	*text = fg_strndup(fg_buf_text(&redacted),
			   fg_utf8_clip(fg_buf_text(&redacted), redacted.length, limit));
	fg_buf_release(&redacted);
}

void fg_failure_modes_redact(struct fg_history *history)
{
	for (size_t i = 0; i < history->failure_modes.count; i++) {
		redact_and_clip(&history->failure_modes.items[i].message, MESSAGE_LIMIT);
		redact_and_clip(&history->failure_modes.items[i].detail, DETAIL_LIMIT);
	}
}

void fg_failure_mode_reader_release(struct fg_failure_mode_reader *reader)
{
	forget(reader);
	free(reader->lists.items);
	free(reader->failures.items);
	fg_buf_release(&reader->text);
}
