/* What changed in a week, by the verdicts at its two ends and the ledger; see fg-digest(1). */
#ifndef FG_RENDER_REPORT_CHANGES_H
#define FG_RENDER_REPORT_CHANGES_H

#include "quarantine/list.h"
#include "render/report/report.h"
#include "tickets/ledger.h"

/* In the order of the digest. */
enum fg_change_kind {
	FG_CHANGE_NEW,
	FG_CHANGE_RELAPSED,
	FG_CHANGE_FIXED,
	FG_CHANGE_RELEASED,
	FG_CHANGE_OVERDUE,
	FG_CHANGE_KINDS
};

/* The pointers lead into the inputs. */
struct fg_news {
	const char *test;
	const cJSON *record; /* as of now, or NULL */
	size_t others;	     /* more tests of its group, with the same news */
	fg_time time;	     /* of the release or close; or since when it is quarantined */
};

struct fg_changes {
	/* Set by the caller. `before` is zero where there was no history yet. */
	struct fg_report before, now;
	struct fg_ledger ledger;
	fg_record_list tallies; /* summaries of single weeks */
	struct fg_quarantine list;
	long overdue_days;

	fg_time from, to;
	FG_ARRAY(struct fg_news) news[FG_CHANGE_KINDS]; /* each ranked */
};

void fg_changes_find(struct fg_changes *changes);
void fg_changes_release(struct fg_changes *changes);

/* Adds the digest, in Markdown. */
void fg_render_digest(struct fg_buf *out, const struct fg_changes *changes);

#endif
