/* The weekly digest's one issue, which is edited in place. */
#include "act/plan/parts.h"

#include "base/sha256.h"

#include <string.h>

void fg_plan_digest(struct fg_plan *plan, const cJSON *record)
{
	const char *markdown = fg_json_text(record, "markdown");
	struct fg_sha256 hash = fg_sha256(markdown, strlen(markdown), 16);
	cJSON *issue = fg_plan_standing_issue(plan, "digest");

	plan->as_of = fg_json_time(record, "as_of");
	if (!*markdown)
		fg_die("the digest's record has no 'markdown'; give the output of fg-compare --json");
	if (fg_json_is(issue, "state", "closed")) {
		fg_warn("the digest's issue #%ld was closed, so it is left alone; reopen it to resume",
			fg_json_count(issue, "number"));
		return;
	}
	struct fg_step *step = issue ? fg_step_on(plan, issue, FG_DEED_REFRESH)
				     : fg_step_open(plan, "digest", NULL);
	bool current = fg_step_is_current(plan, step);
	bool due = current && !fg_json_is(step->marker, "digest", hash.hex);

	if (!current)
		fg_warn("the digest's issue #%ld tells of a later week, so it is left alone; see --as-of",
			fg_json_count(issue, "number"));
	FG_PUSH(step->subjects, record);
	fg_json_set_text(step->marker, "digest", hash.hex);
	if (issue && due)
		fg_step_keep(plan, step);
	else if (issue)
		fg_step_free(step);
}
