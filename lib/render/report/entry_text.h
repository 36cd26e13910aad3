/*
 * The sentences that describe one entry of a report: what is wrong, what it costs and what to do.
 * All three formats of fg-report lay out the same ones. They are raw text, which each must escape.
 */
#ifndef FG_RENDER_REPORT_ENTRY_TEXT_H
#define FG_RENDER_REPORT_ENTRY_TEXT_H

#include "render/record/finding_text.h"
#include "render/report/report.h"

enum { FG_ENTRY_MAX_PLACES = 3 };

/* The pointers lead into the report. Text is empty where there is nothing to say. */
struct fg_entry_text {
	const struct fg_report_entry *source;
	enum fg_report_section section;
	long red_runs;
	size_t others; /* members besides the first */
	const char *name, *verdict, *why, *strip;
	struct fg_buf message;	   /* of its main failure, redacted */
	const char *step;	   /* what to do, in a word */
	struct fg_buf advice;	   /* what to do, in a sentence */
	const char *decision;	   /* the gate's reason, in a sentence */
	const char *ticket;	   /* a web address */
	struct fg_buf suspect;	   /* 1a2b3c4d (1 of 3) "Round up"; see cart.py */
	const char *suspect_url;   /* the web address of its pull request */
	struct fg_buf hold, notes; /* a language model's objection, and all that it wrote */
	struct fg_buf cause;	   /* "timeout. It ran out of time." */
	const char *mitigation;	   /* of the cause */
	struct fg_buf failing;	   /* "31 of 740 (4.2%) in linux" */
	struct fg_buf cost;	   /* "31 red runs, 4 in the last 14 days" */
	const struct fg_record_place *places; /* failed runs, newest first */
	size_t place_count;
	struct fg_finding_text finding;
};

void fg_entry_text_make(struct fg_entry_text *text, const struct fg_report_entry *entry);
void fg_entry_text_release(struct fg_entry_text *text);

#endif
