/*
 * The sentences that a report opens and closes with, about the suite as a whole: pass rates, counts
 * of breaks and flakes, and notes on what was left out. All three formats of fg-report lay out the
 * same ones. They are raw text, which each must escape.
 */
#ifndef FG_RENDER_REPORT_HEADLINE_H
#define FG_RENDER_REPORT_HEADLINE_H

#include "base/text.h"
#include "render/report/report.h"

struct fg_headline {
	struct fg_buf notice;	  /* what the reader must know first; may be empty */
	struct fg_buf findings;	  /* "2 breaks and 41 flakes among 4012 tests." */
	struct fg_buf pass_rates; /* one job beside a whole run; may be empty */
	struct fg_buf scope;	  /* repository, branch and dates; may be empty */
	fg_strings notes;	  /* incidents, what was left out, missing columns */
	fg_strings brief_notes;	  /* the same in a few short lines */
	struct fg_buf unstable;	  /* of ids that change from run to run; may be empty */
	fg_strings id_rules;	  /* lines for the settings, which must not be cut or wrapped */
};

void fg_headline_make(struct fg_headline *headline, const struct fg_report *report);
void fg_headline_release(struct fg_headline *headline);

const char *fg_headline_section_title(enum fg_report_section section);

/* Adds "Not shown: 1 break, 30 flakes." for the entries from `shown` on; nothing if none. */
void fg_headline_add_not_shown(struct fg_buf *out, const struct fg_report *report, size_t shown);

#endif
