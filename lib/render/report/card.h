/* What a report says of one entry. It is raw text, which each format must escape. */
#ifndef FG_RENDER_REPORT_CARD_H
#define FG_RENDER_REPORT_CARD_H

#include "render/report/report.h"

enum { FG_CARD_PLACES = 3 };

/* The pointers lead into the report's records. */
struct fg_card {
	const struct fg_entry *entry;
	enum fg_section section;
	long red_runs;
	size_t others; /* the group's size less one */
	const char *name, *verdict, *why, *message, *strip;
	const char *step;		     /* what to do, in a word */
	const char *decision;		     /* the gate's reason in a sentence, or "" */
	const char *ticket;		     /* a web address, or "" */
	struct fg_buf advice;		     /* what to do, in a sentence */
	struct fg_buf suspect;		     /* 1a2b3c4d (1 of 3) "Round up"; see cart.py */
	const char *suspect_url;	     /* its pull request's web address, or "" */
	struct fg_buf hold, notes;	     /* a model's objection, and all that it wrote */
	struct fg_buf cause;		     /* "timeout. It ran out of time.", or empty */
	const char *mitigation;		     /* of the cause, or "" */
	struct fg_buf failing;		     /* "31 of 740 (4.2%) in linux" */
	struct fg_buf cost;		     /* "31 red runs, 4 in the last 14 days" */
	const cJSON *places[FG_CARD_PLACES]; /* failed runs, newest first */
	size_t place_count;
};

void fg_card_make(struct fg_card *card, const struct fg_entry *entry);
void fg_card_release(struct fg_card *card);

/* A test's verdict as people write it: "environment break". */
const char *fg_verdict_words(const cJSON *test);

/* Whether the record has a cause that says more than its message does. */
bool fg_cause_is_worth_telling(const cJSON *record);
bool fg_cause_name_is_worth_telling(const char *name);

/* A strip of only its last `runs` runs, and with "?" for anything that is not a mark. */
struct fg_strip_text {
	char text[61];
};
struct fg_strip_text fg_strip_text(const char *strip, size_t runs);

#endif
