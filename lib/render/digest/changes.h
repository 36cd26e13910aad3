/*
 * What changed in a week: which tests are newly failing, have relapsed, are fixed, were released,
 * still need a person, or have been in quarantine too long. It compares the reports at the week's
 * two ends, and reads the tickets. fg-compare prints the result; see digest.h and fg-digest(1).
 */
#ifndef FG_RENDER_DIGEST_CHANGES_H
#define FG_RENDER_DIGEST_CHANGES_H

#include "quarantine/list.h"
#include "render/report/report.h"
#include "tickets/index.h"

/* In the order of the digest. */
enum fg_digest_kind {
	FG_DIGEST_NEW,
	FG_DIGEST_RELAPSED,
	FG_DIGEST_WAITING, /* for a person, and neither new nor relapsed */
	FG_DIGEST_FIXED,
	FG_DIGEST_RELEASED,
	FG_DIGEST_OVERDUE,
	FG_DIGEST_KINDS
};

/* One line of the digest. The pointers lead into the inputs. */
struct fg_digest_item {
	const char *test;
	const struct fg_report_test *now; /* NULL if it has no record now */
	size_t others;			  /* more tests of its group that changed in the same way */
	fg_time time; /* of the release or close; if overdue, when its quarantine began */
};

struct fg_digest_changes {
	/* Inputs, set by the caller. `before` is zeroed if there was no history then. */
	struct fg_report before, now;
	struct fg_ticket_index tickets;
	fg_record_list tallies; /* `summary` records, each of one week alone */
	struct fg_quarantine list;
	long overdue_days;

	/* Results, which start zeroed. */
	fg_time from, to;
	FG_ARRAY(struct fg_digest_item) found[FG_DIGEST_KINDS]; /* each ranked */
};

/* Fills in the results. Dies if the reports have no dates, or are in the wrong order. */
void fg_digest_find_changes(struct fg_digest_changes *changes);

/* What a person should do about the test, in a sentence that the caller frees; or NULL. */
char *fg_digest_task(const struct fg_digest_changes *changes, const struct fg_report_test *test);

/* Releases the inputs too. */
void fg_digest_changes_release(struct fg_digest_changes *changes);

#endif
