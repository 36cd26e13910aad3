/*
 * The weekly digest as lines of text, before any format. digest.c words it, and each format of
 * fg-compare lays the same lines out: Markdown without tables, which also reads well as plain mail,
 * and the JSON payloads of Slack and Teams.
 */
#ifndef FG_RENDER_DIGEST_DIGEST_H
#define FG_RENDER_DIGEST_DIGEST_H

#include "render/digest/changes.h"

enum fg_digest_style {
	FG_SPAN_PLAIN, /* our own words, as are the next two */
	FG_SPAN_BOLD,
	FG_SPAN_LINK,
	FG_SPAN_QUOTED, /* untrusted, so redacted and shortened, but not yet escaped */
	FG_SPAN_NAME,	/* a test's, and untrusted in the same way */
};

/* A stretch of text in one style. It owns its strings. */
struct fg_digest_span {
	enum fg_digest_style style;
	char *text;
	char *url; /* of a link: a web address that holds no secret */
};

typedef FG_ARRAY(struct fg_digest_span) fg_digest_line;
typedef FG_ARRAY(fg_digest_line) fg_digest_lines;

struct fg_digest_list {
	char *heading;
	size_t total;	       /* 0 if there is no such list this week */
	fg_digest_lines lines; /* of the first few entries */
};

struct fg_digest {
	char *title;
	char *headline; /* the week in one line of our own words, for a notification */
	fg_digest_lines opening;
	struct fg_digest_list lists[FG_DIGEST_KINDS];
	const char *closing; /* "" unless the week was quiet */
};

/* Words the changes that have been found. */
void fg_digest_make(struct fg_digest *digest, const struct fg_digest_changes *changes);
void fg_digest_release(struct fg_digest *digest);

/* The formats. Each appends to `out`. The last two show fewer entries if the service needs it. */
void fg_digest_markdown(struct fg_buf *out, const struct fg_digest *digest);
void fg_digest_slack(struct fg_buf *out, const struct fg_digest *digest);
void fg_digest_teams(struct fg_buf *out, const struct fg_digest *digest);

#endif
