#include "stats/study.h"

#include "io/jsonl.h"
#include "stats/evidence/evidence.h"
#include "stats/history/unstable.h"

#include <stdlib.h>
#include <string.h>

void fg_arrange_with_manifests(struct fg_history *history, const struct fg_stats_settings *settings)
{
	for (size_t i = 0; i < settings->manifests.count; i++)
		fg_history_read_manifest(history, settings->manifests.items[i]);
	fg_history_arrange(history);
}

void fg_add_quarantined(struct fg_history *history, const struct fg_stats_settings *settings)
{
	for (uint32_t i = 0; i < fg_map_count(settings->quarantined); i++) {
		const char *name = fg_map_key(settings->quarantined, i);

		fg_history_test(history, name, strlen(name));
	}
}

void fg_study_start(struct fg_study *study, struct fg_history *history,
		    const struct fg_stats_settings *settings)
{
	struct fg_model model = { .rise_rate = settings->rise_rate,
				  .rise_factor = settings->rise_factor };

	*study = (struct fg_study){
		.history = history,
		.settings = settings,
		.crew = fg_crew_new(history->threads, model),
		.order = fg_map_sorted(&history->test_names),
		.last_runs = fg_last_runs(history),
		.subjects = fg_alloc(history->tests.count, sizeof(*study->subjects)),
		.involvements = fg_alloc(history->tests.count, sizeof(*study->involvements)),
		.failed_jobs = fg_alloc(history->tests.count, sizeof(*study->failed_jobs)),
		.run_sizes = fg_alloc(history->runs.count, sizeof(*study->run_sizes)),
		.axes = fg_axes_new(history),
	};
	fg_summary_count_input(&study->summary, history);
}

void fg_study_each(struct fg_study *study, fg_test_step *step)
{
	fg_crew_run(&study->crew, study->order, study->history->tests.count, step, study);
}

void fg_study_release(struct fg_study *study)
{
	for (size_t test = 0; test < study->history->tests.count; test++) {
		struct fg_subject *subject = &study->subjects[test];

		if (subject->assessment)
			fg_assessment_release(subject->assessment);
		free(subject->assessment);
		free(subject->group);
		free(subject->likeness);
		free(study->failed_jobs[test].items);
		free(study->involvements[test].onsets.items);
		free(study->involvements[test].casualties.items);
	}
	free(study->order);
	free(study->last_runs);
	free(study->run_sizes);
	free(study->subjects);
	free(study->involvements);
	free(study->failed_jobs);
	fg_axes_release(&study->axes);
	fg_bursts_release(&study->bursts);
	fg_groups_release(&study->groups);
	fg_crew_release(&study->crew);
}

static const char *name_of(const struct fg_study *study, uint32_t test)
{
	return fg_map_key(&study->history->test_names, test);
}

static bool is_quarantined(const struct fg_study *study, uint32_t test)
{
	return fg_map_finds(study->settings->quarantined, name_of(study, test)) != FG_NONE;
}

/* A quarantined test's failures are excused, so a green job says nothing about it. */
static void follow(const struct fg_study *study, struct fg_desk *desk, uint32_t test)
{
	fg_track_build(&desk->track, study->history, test, !is_quarantined(study, test));
}

void fg_survey_test(void *context, struct fg_desk *desk, uint32_t test)
{
	struct fg_study *study = context;
	struct fg_test *subject = &study->history->tests.items[test];

	subject->sighting = fg_sight(study->history, subject, study->last_runs);
	/* Only a quarantined test is looked at for a successor. */
	if (fg_map_count(study->settings->quarantined))
		subject->first_run = fg_first_mainline_run(study->history, subject);
	if (!subject->failed || !study->settings->incident_size)
		return;
	fg_track_outline(&desk->track, study->history, test, false);
	fg_find_onsets(&study->involvements[test], &desk->track);
}

void fg_study_bursts(struct fg_study *study)
{
	fg_find_bursts(&study->bursts, study->history, study->order, study->involvements,
		       study->settings->incident_size);
}

void fg_assess_test(void *context, struct fg_desk *desk, uint32_t test)
{
	struct fg_study *study = context;
	struct fg_subject *subject = &study->subjects[test];
	const struct fg_track *track = &desk->track;
	bool all = study->settings->all, quarantined = is_quarantined(study, test);

	fg_run_sizes_count(&desk->run_sizes, study->history, test);
	if (fg_is_in_burst(&study->bursts, study->history, &study->involvements[test])) {
		fg_track_outline(&desk->track, study->history, test, false);
		fg_mark_bursts(&study->bursts, &desk->track, &study->involvements[test]);
	}
	if (all || quarantined || fg_fails_in_window(study->history, test))
		follow(study, desk, test);
	else if (fg_summary_add_if_plain(&desk->summary, study->history, test))
		return;
	else
		fg_track_outline(&desk->track, study->history, test, true);
	bool failed = fg_summary_add(&desk->summary, track) || track->proofs.count;

	if (!failed && !quarantined && !(all && track->window < track->slots.count))
		return;
	fg_list_failed_jobs(&study->failed_jobs[test], track);
	subject->assessment = fg_alloc(1, sizeof(*subject->assessment));
	*subject->assessment = fg_assess(&desk->assessor, track);
	subject->group = fg_group_key(name_of(study, test), track, subject->assessment);
	subject->failing_since = fg_failing_since(track);
	if (!all && !quarantined)
		subject->likeness = fg_likeness(track, subject->assessment);
}

void fg_study_pool(struct fg_study *study)
{
	for (size_t i = 0; i < study->crew.desk_count; i++) {
		const struct fg_desk *desk = &study->crew.desks[i];

		fg_summary_pool(&study->summary, study->history, &desk->summary);
		for (size_t run = 0; desk->run_sizes.tests && run < study->history->runs.count;
		     run++)
			study->run_sizes[run] += desk->run_sizes.tests[run];
	}
}

void fg_study_groups(struct fg_study *study)
{
	for (size_t test = 0; test < study->history->tests.count; test++)
		if (study->subjects[test].group)
			fg_groups_add(&study->groups, study->subjects[test].group);
}

cJSON *fg_test_record(const struct fg_study *study, const struct fg_desk *desk, uint32_t test)
{
	const struct fg_track *track = &desk->track;
	cJSON *record = fg_record_new("test");

	fg_json_set_text(record, "test", name_of(study, test));
	fg_json_set_time(record, "as_of", study->history->window.as_of);
	fg_json_set_nonempty(record, "file", track->test->file);
	fg_set_counts(record, track);
	fg_set_signatures(record, track);
	fg_set_readings(record, track, study->subjects[test].assessment);
	fg_set_presence(record, track, name_of(study, test), is_quarantined(study, test));
	fg_set_test_charts(record, &study->axes, track, &study->failed_jobs[test]);
	return record;
}

void fg_hand_in(const struct fg_study *study, struct fg_desk *desk, uint32_t test, cJSON *record)
{
	const char *key = study->subjects[test].group;
	long size = key ? fg_group_size(&study->groups, key) : 0;

	if (size > 1) {
		cJSON *together = fg_json_set_object(record, "together");

		fg_json_set_textf(together, "by", "%.*s", (int)strcspn(key, " "), key);
		fg_json_set_text(together, "key", key);
		fg_json_set_count(together, "tests", size);
	}
	if (study->subjects[test].alike)
		fg_json_set_text(record, "alike", study->subjects[test].alike);
	if (study->subjects[test].more_tests)
		fg_json_set_count(record, "more_tests", study->subjects[test].more_tests);
	fg_buf_add_json(&desk->out, record);
	fg_buf_addc(&desk->out, '\n');
	cJSON_Delete(record);
}

void fg_print_test(void *context, struct fg_desk *desk, uint32_t test)
{
	const struct fg_study *study = context;

	if (!study->subjects[test].assessment || study->subjects[test].omitted)
		return;
	follow(study, desk, test);
	fg_hand_in(study, desk, test, fg_test_record(study, desk, test));
}

static void print_and_delete(cJSON *record)
{
	fg_jsonl_print(record);
	cJSON_Delete(record);
}

_Noreturn static void refuse_empty(const struct fg_history *history, const long *counts)
{
	if (!counts[FG_ROWS])
		fg_die("no observations in the input, so nothing can be said of any test");
	if (counts[FG_BRANCH_ROWS])
		fg_die("no results on branch '%s' in the window; name the mainline with --branch",
		       history->window.branch);
	if (counts[FG_EARLIER_ROWS])
		fg_die("no results in the %ld days before %s; change --days or --as-of",
		       history->window.days, fg_time_text(history->window.as_of).text);
	if (counts[FG_LATER_ROWS])
		fg_die("every result is later than --as-of %s",
		       fg_time_text(history->window.as_of).text);
	if (counts[FG_WRONG_CLOCK_ROWS])
		fg_die("no result counts: all are dated by a wrong clock");
	fg_die("no result counts: all are cached or from forks");
}

bool fg_print_overview(struct fg_study *study)
{
	const struct fg_history *history = study->history;
	const long *counts = study->summary.counts;
	fg_incident_list incidents = { 0 };

	if (!counts[FG_TESTS] && !counts[FG_ISOLATED_ROWS]) {
		if (study->settings->allow_empty)
			return false;
		refuse_empty(history, counts);
	}
	cJSON *summary = fg_summary_record(&study->summary, history);

	fg_study_failed_runs(study, summary);
	fg_set_suite_charts(summary, &study->axes, history, study->order, study->failed_jobs);
	print_and_delete(summary);
	fg_list_incidents(&incidents, history, study->order, study->involvements);
	for (size_t i = 0; i < incidents.count; i++)
		if (incidents.items[i].last_run >= history->first_run)
			print_and_delete(fg_incident_record(&incidents.items[i], history));
	fg_incident_list_release(&incidents);
	return true;
}

void fg_print_stats(struct fg_history *history, const struct fg_stats_settings *settings)
{
	struct fg_study study;

	fg_arrange_with_manifests(history, settings);
	fg_add_quarantined(history, settings);
	fg_study_start(&study, history, settings);
	fg_study_each(&study, fg_survey_test);
	fg_study_bursts(&study);
	fg_study_each(&study, fg_assess_test);
	fg_study_pool(&study);
	fg_study_groups(&study);
	if (fg_print_overview(&study))
		fg_study_each(&study, fg_print_test);
	fg_study_release(&study);
}
