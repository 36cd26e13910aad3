/* Learns where reports are. Nothing is saved: the saved runs teach it all again. */
#include "base/glob.h"
#include "fetch/fetcher.h"

#include <stdlib.h>

enum { LOOKS = 3, DAYS_BETWEEN_LOOKS = 7 };

struct fg_lesson *fg_fetch_lesson(struct fg_fetcher *fetcher, const struct fg_ci_run *run,
				  enum fg_lesson_subject subject, const char *name)
{
	/* A fork chooses its own names, so what it teaches applies only to forks. */
	char *key = fg_format("%d%d%s\n%s", run->untrusted, subject, run->workflow, name);
	uint32_t number = fg_map_adds(&fetcher->subjects, key);

	if (number == fetcher->lessons.count)
		FG_PUSH(fetcher->lessons, (struct fg_lesson){ 0 });
	free(key);
	return &fetcher->lessons.items[number];
}

void fg_lesson_miss(struct fg_lesson *lesson, const struct fg_ci_run *run, bool green)
{
	lesson->misses++;
	lesson->green_misses += green;
	lesson->missed = FG_MAX(lesson->missed, run->created);
}

bool fg_lesson_is_worth_a_look(const struct fg_lesson *lesson, const struct fg_ci_run *run)
{
	return lesson->has_reports || lesson->misses < LOOKS ||
	       run->created - lesson->missed > DAYS_BETWEEN_LOOKS * FG_DAY;
}

static void note_reports(struct fg_fetcher *fetcher, struct fg_lesson *lesson)
{
	fetcher->learnt |= !lesson->has_reports;
	lesson->has_reports = true;
}

void fg_fetch_learn(struct fg_fetcher *fetcher, const struct fg_ci_run *run,
		    const struct fg_ci_artifact *artifact)
{
	const struct fg_ci_job *job = artifact->job;
	enum fg_copy state = artifact->copy.state;

	if (!job || state == FG_COPY_UNTRIED || state == FG_COPY_GONE)
		return;
	struct fg_lesson *family = fg_fetch_lesson(fetcher, run, FG_OF_FAMILY, artifact->family);

	if (state != FG_COPY_TAKEN) {
		fg_lesson_miss(family, run, job->green && state == FG_COPY_NO_REPORT);
		return;
	}
	note_reports(fetcher, family);
	note_reports(fetcher, fg_fetch_lesson(fetcher, run, FG_OF_CELL, job->name.cell));
	note_reports(fetcher, fg_fetch_lesson(fetcher, run, FG_OF_WORKFLOW, ""));
}

bool fg_fetch_wants_job(const struct fg_fetcher *fetcher, const struct fg_ci_job *job)
{
	const fg_strings *globs = &fetcher->settings->jobs;

	return !globs->count || fg_glob_find(globs, job->title);
}

bool fg_fetch_is_cell(struct fg_fetcher *fetcher, const struct fg_ci_run *run,
		      const struct fg_ci_job *job)
{
	if (fetcher->settings->jobs.count)
		return fg_fetch_wants_job(fetcher, job);
	return fg_fetch_lesson(fetcher, run, FG_OF_CELL, job->name.cell)->has_reports;
}
