/*
 * The words of the one comment that fg-act keeps on a pull request; see fg-comment(1). All that
 * comes from tests, jobs and logs is redacted and escaped, since a fork may have written it.
 */
#ifndef FG_RENDER_COMMENT_COMMENT_H
#define FG_RENDER_COMMENT_COMMENT_H

#include "render/comment/findings.h"

struct fg_comment_content {
	const struct fg_findings *findings;
	const char *reproduce; /* the setting, or "" */
	fg_change_runs rerun;  /* those whose failed jobs we have just started again */
};

/*
 * Adds Markdown to `out`. Items that would take it past `limit` bytes are only counted; the
 * headline and the warnings always fit in a limit of FG_COMMENT_MIN_LIMIT.
 */
enum { FG_COMMENT_MIN_LIMIT = 4000 };
void fg_comment_render(struct fg_buf *out, const struct fg_comment_content *content, size_t limit);

#endif
