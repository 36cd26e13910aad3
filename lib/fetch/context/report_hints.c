#include "fetch/context/report_hints.h"

enum { FIRST_CHECKS = 3, DAYS_BETWEEN_CHECKS = 7 };

/* A fork chooses its own names, so untrusted runs have hints of their own. */
#define KEY(run, scope, name) "%d%d%s\n%s", (run)->untrusted, scope, (run)->workflow, name

struct fg_fetch_hint fg_fetch_hint(const struct fg_fetch_hints *hints, const struct fg_ci_run *run,
				   enum fg_fetch_hint_scope scope, const char *name)
{
	uint32_t number = fg_map_findf(&hints->keys, KEY(run, scope, name));

	return number == FG_NONE ? (struct fg_fetch_hint){ 0 } : hints->values.items[number];
}

bool fg_fetch_hint_is_worth_checking(struct fg_fetch_hint hint, const struct fg_ci_run *run)
{
	return hint.has_reports || hint.misses < FIRST_CHECKS ||
	       run->created - hint.last_miss > DAYS_BETWEEN_CHECKS * FG_DAY;
}

/* The pointer is valid until the next call. */
static struct fg_fetch_hint *find_or_add(struct fg_fetch_hints *hints, const struct fg_ci_run *run,
					 enum fg_fetch_hint_scope scope, const char *name)
{
	uint32_t number = fg_map_addf(&hints->keys, KEY(run, scope, name));

	if (number == hints->values.count)
		FG_PUSH(hints->values, (struct fg_fetch_hint){ 0 });
	return &hints->values.items[number];
}

static void add_miss(struct fg_fetch_hint *hint, const struct fg_ci_run *run, bool green)
{
	hint->misses++;
	hint->green_misses += green;
	hint->last_miss = FG_MAX(hint->last_miss, run->created);
}

static void add_hit(struct fg_fetch_hints *hints, struct fg_fetch_hint *hint)
{
	hints->changed |= !hint->has_reports;
	hint->has_reports = true;
}

void fg_fetch_hints_note_job_list(struct fg_fetch_hints *hints, const struct fg_ci_run *run)
{
	if (run->green)
		add_miss(find_or_add(hints, run, FG_HINT_WORKFLOW, ""), run, true);
}

void fg_fetch_hints_note_artifact_list(struct fg_fetch_hints *hints, const struct fg_ci_run *run)
{
	for (size_t i = 0; i < run->jobs.count; i++)
		if (run->jobs.items[i].green)
			add_miss(find_or_add(hints, run, FG_HINT_CELL, run->jobs.items[i].cell),
				 run, true);
}

void fg_fetch_hints_note_artifact(struct fg_fetch_hints *hints, const struct fg_ci_run *run,
				  const struct fg_ci_artifact *artifact)
{
	const struct fg_ci_job *job = artifact->job;
	enum fg_ci_download_state state = artifact->download.state;

	if (!job || state == FG_CI_NOT_TRIED || state == FG_CI_UNAVAILABLE)
		return;
	struct fg_fetch_hint *kind = find_or_add(hints, run, FG_HINT_ARTIFACT_KIND, artifact->kind);

	if (state != FG_CI_DOWNLOADED) {
		add_miss(kind, run, job->green && state == FG_CI_NO_REPORT);
		return;
	}
	add_hit(hints, kind);
	add_hit(hints, find_or_add(hints, run, FG_HINT_CELL, job->cell));
	add_hit(hints, find_or_add(hints, run, FG_HINT_WORKFLOW, ""));
}
