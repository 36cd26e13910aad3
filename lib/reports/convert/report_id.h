/*
 * A report's fingerprint, which is the column `report`. By it a store recognises a report that
 * comes again under another path, run or cell. Its text is a stored format; see
 * flakeguard-observations(5).
 */
#ifndef FG_REPORTS_CONVERT_REPORT_ID_H
#define FG_REPORTS_CONVERT_REPORT_ID_H

#include "base/text.h"
#include "reports/results.h"

/* Where the name of the report's run came from. Each value is its letter in the id's text. */
enum fg_run_origin {
	FG_RUN_GIVEN = 'r', /* --run or a manifest */
	FG_RUN_FROM_LAYOUT = 'l',
	FG_RUN_FROM_CI = 'e', /* the environment */
	FG_RUN_GUESSED = 'g',
};

struct fg_report_id {
	uint64_t hash; /* of its time and its results, however they are packed or spelt */
	enum fg_run_origin origin;
	unsigned rules; /* a hash of the layout and the id rules with which it was read */
	bool dated; /* it has a time, or durations that tell one execution from another as surely */
	bool cell_guessed;		    /* as well as the run; the letter is then 'c' */
	char package[FG_PACKAGE_LIMIT + 1]; /* see package.h; it may be empty */

	/* Two runs can write the same undated bytes. These tell them apart, or are 0. */
	unsigned tail;	  /* a hash of the last two names in its path */
	uint64_t written; /* when its file was written, in microseconds */
};

/* `rules` comes from fg_report_rules_hash(), whose `layout` may be NULL. */
struct fg_report_id fg_report_id_of(const struct fg_results *report, const char *path,
				    enum fg_run_origin origin, unsigned rules);
unsigned fg_report_rules_hash(const char *layout, const fg_strings *id_rules);

struct fg_report_id_text {
	char text[48 + FG_PACKAGE_LIMIT];
};
struct fg_report_id_text fg_report_id_text(const struct fg_report_id *id);

/* Returns the length of the id at the start of `text`, or 0 if there is none. */
size_t fg_report_id_parse(const char *text, struct fg_report_id *id);

#endif
