#include "cause/similar/tfidf.h"

#include "base/buf.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MESSAGE_BYTES = 500, CONTEXT_BYTES = 2000, MESSAGE_WEIGHT = 3 };

/* The distinct terms of one text, of which the message's come first. */
struct terms {
	struct fg_map all;
	uint32_t of_message;
};

static bool is_word_byte(char byte)
{
	return isalnum((unsigned char)byte) || (unsigned char)byte >= 0x80;
}

/* Ports, durations, hashes and temporary names all hold digits. */
static bool take_word(struct fg_buf *word, const char **at, const char *end)
{
	bool steady = true;

	fg_buf_cut(word, 0);
	for (; *at < end && is_word_byte(**at); ++*at) {
		steady &= !isdigit((unsigned char)**at);
		fg_buf_addc(word, (char)tolower((unsigned char)**at));
	}
	return steady;
}

static void add_terms(struct fg_map *terms, const char *text, size_t limit)
{
	struct fg_buf word = { 0 }, pair = { 0 };

	for (const char *at = text, *end = text + strnlen(text, limit); at < end;) {
		if (!is_word_byte(*at)) {
			if (*at++ == '\n')
				fg_buf_cut(&pair, 0);
			continue;
		}
		if (!take_word(&word, &at, end))
			continue;
		fg_map_add(terms, word.data, word.length);
		if (pair.length) {
			fg_buf_addc(&pair, ' ');
			fg_buf_add(&pair, word.data, word.length);
			fg_map_add(terms, pair.data, pair.length);
			fg_buf_cut(&pair, 0);
		}
		fg_buf_add(&pair, word.data, word.length);
	}
	fg_buf_release(&word);
	fg_buf_release(&pair);
}

static struct terms terms_of(const char *message, const char *context)
{
	struct terms terms = { 0 };

	add_terms(&terms.all, message, MESSAGE_BYTES);
	terms.of_message = fg_map_count(&terms.all);
	add_terms(&terms.all, context, CONTEXT_BYTES);
	return terms;
}

void fg_tfidf_add(struct fg_tfidf *index, const char *message, const char *context)
{
	struct terms terms = terms_of(message, context);

	for (uint32_t i = 0; i < fg_map_count(&terms.all); i++) {
		uint32_t term = fg_map_adds(&index->terms, fg_map_key(&terms.all, i));

		if (term >= index->postings.count)
			FG_PUSH(index->postings, (struct fg_postings){ 0 });
		FG_PUSH(index->postings.items[term].list,
			(struct fg_posting){ index->count, i < terms.of_message });
	}
	index->count++;
	free(index->lengths);
	index->lengths = NULL;
	fg_map_release(&terms.all);
}

/* Smoothed, so that a word still counts in a store whose every failure has it. */
static double rarity(const struct fg_tfidf *index, size_t texts)
{
	return 1 + log((1.0 + index->count) / (1.0 + (double)texts));
}

static double weight(double rare, bool in_message)
{
	return in_message ? rare * MESSAGE_WEIGHT : rare;
}

static void measure(struct fg_tfidf *index)
{
	index->lengths = fg_alloc(index->count + 1, sizeof(*index->lengths));
	for (size_t term = 0; term < index->postings.count; term++) {
		const struct fg_postings *postings = &index->postings.items[term];
		double rare = rarity(index, postings->list.count);

		for (size_t i = 0; i < postings->list.count; i++) {
			double size = weight(rare, postings->list.items[i].in_message);

			index->lengths[postings->list.items[i].text] += size * size;
		}
	}
}

double *fg_tfidf_scores(struct fg_tfidf *index, const char *message, const char *context)
{
	double *scores = fg_alloc(index->count + 1, sizeof(*scores)), length = 0;
	struct terms terms = terms_of(message, context);

	if (!index->lengths)
		measure(index);
	for (uint32_t i = 0; i < fg_map_count(&terms.all); i++) {
		uint32_t term = fg_map_finds(&index->terms, fg_map_key(&terms.all, i));
		size_t count = term == FG_NONE ? 0 : index->postings.items[term].list.count;
		double rare = rarity(index, FG_MAX(count, 1));
		double size = weight(rare, i < terms.of_message);

		length += size * size;
		for (size_t k = 0; k < count; k++) {
			const struct fg_posting *posting =
				&index->postings.items[term].list.items[k];

			scores[posting->text] += size * weight(rare, posting->in_message);
		}
	}
	for (uint32_t i = 0; i < index->count; i++)
		if (scores[i] > 0)
			scores[i] = fmin(1, scores[i] / sqrt(length * index->lengths[i]));
	fg_map_release(&terms.all);
	return scores;
}

void fg_tfidf_release(struct fg_tfidf *index)
{
	for (size_t i = 0; i < index->postings.count; i++)
		free(index->postings.items[i].list.items);
	free(index->postings.items);
	free(index->lengths);
	fg_map_release(&index->terms);
}
