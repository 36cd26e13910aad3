#include "bisect/bisect.h"

#include "base/number.h"
#include "base/sha256.h"
#include "bisect/conclusion.h"
#include "bisect/probe_log.h"
#include "git/git.h"
#include "worktree/scripts.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { FINGERPRINT_DIGITS = 32, DEFAULT_COLUMNS = 80 };

struct bisection {
	struct fg_probes probes;
	struct fg_bisect_runner runner;
	struct fg_probe_log log;
	struct fg_bisect_job *jobs; /* those asked for and not yet answered */
	size_t job_count;
};

static void add_part(struct fg_buf *identity, char kind, const char *text)
{
	fg_buf_addf(identity, "%c%s%c", kind, text ? text : "", '\0');
}

/* A hash of all that decides how a run ends, except the commit and the machine. */
static struct fg_sha256 fingerprint_of(const struct fg_bisect_settings *settings,
				       struct fg_buf *identity)
{
	char *folder = fg_git_rev_parse("--show-prefix");

	add_part(identity, 'f', folder);
	add_part(identity, 't', settings->test);
	add_part(identity, 'r', settings->launcher.runner_path ? settings->launcher.runner : "");
	add_part(identity, 's', settings->worktree.setup);
	for (char **word = settings->launcher.command; word && *word; word++)
		add_part(identity, 'c', *word);
	for (size_t i = 0; i < settings->worktree.links.count; i++)
		add_part(identity, 'l', settings->worktree.links.items[i]);
	for (size_t i = 0; i < settings->worktree.passed.count; i++)
		add_part(identity, 'e', settings->worktree.passed.items[i]);
	for (size_t i = 0; i < settings->filter.count; i++)
		add_part(identity, 'w', settings->filter.items[i]);
	fg_condition_add_flags(identity, &settings->launcher.under);
	fg_buf_addf(identity, "%ld", settings->launcher.timeout);
	free(folder);
	return fg_sha256(identity->data, identity->length, FINGERPRINT_DIGITS);
}

/* The earlier probes are printed again, so that this run's output is complete by itself. */
static void resume(struct bisection *bisection, const char *fingerprint)
{
	struct fg_probes *probes = &bisection->probes;
	fg_record_list records = { 0 };

	fg_probe_log_open(&bisection->log, probes->settings->log, &probes->range, fingerprint,
			  probes->settings->fresh, &records);
	for (size_t i = 0; i < records.count; i++) {
		fg_json_set_flag(records.items[i], "resumed", true);
		fg_probes_replay(probes, records.items[i]);
		fg_jsonl_print(records.items[i]);
	}
	if (records.count)
		fg_warn("resuming with %ld earlier run%s from %s; --fresh starts again",
			probes->runs, fg_plural(probes->runs), bisection->log.path);
	free(records.items);
}

/* The cursor stays at the start of the line, where any message will write over it. */
static void show_progress(const struct bisection *bisection)
{
	const struct fg_probes *probes = &bisection->probes;
	struct winsize size = { 0 };

	if (!isatty(STDERR_FILENO))
		return;
	struct fg_search_state state = fg_search_state(probes->search);
	char *line = fg_format(
		"run %ld: %s %.7s; %ld failed; likeliest %.7s (%s), no change %s",
		probes->runs + probes->other_failures + 1,
		bisection->jobs[0].probe.level ? "confirming" : "trying", bisection->jobs[0].hash,
		probes->failures, probes->range.commits.items[state.likeliest].hash,
		fg_percent(fg_search_probability(probes->search, state.likeliest)).text,
		fg_percent(state.unchanged).text);

	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	fprintf(stderr, "\033[K%.*s\r", (size.ws_col ? size.ws_col : DEFAULT_COLUMNS) - 1, line);
	free(line);
}

static void clear_progress(void)
{
	if (isatty(STDERR_FILENO))
		fputs("\033[K", stderr);
}

static void add_job(struct bisection *bisection, struct fg_search_probe probe)
{
	bisection->jobs[bisection->job_count++] = (struct fg_bisect_job){
		.probe = probe, .hash = bisection->probes.range.commits.items[probe.commit].hash
	};
}

/*
 * While no run has worked, the command itself may be wrong. Trying the ends of the range shows that
 * sooner than skipping one commit after another. False if neither end can be tested.
 */
static bool try_an_end(struct bisection *bisection)
{
	const struct fg_probes *probes = &bisection->probes;
	const size_t ends[] = { probes->range.commits.count - 1, probes->range.good_end };

	for (size_t i = 0; i < FG_LENGTH(ends); i++)
		if (!probes->commits[ends[i]].untestable) {
			add_job(bisection, (struct fg_search_probe){ .commit = ends[i] });
			return true;
		}
	return false;
}

/* Filtered failures use up the budget too. */
static long runs_left(const struct fg_probes *probes)
{
	return probes->settings->search_options.max_runs - probes->runs - probes->other_failures;
}

/* Chooses the next jobs; false when the search is over. */
static bool plan_round(struct bisection *bisection)
{
	struct fg_probes *probes = &bisection->probes;
	size_t room = (size_t)FG_MAX(FG_MIN(probes->settings->jobs, runs_left(probes)), 0);
	struct fg_search_probe probe;

	if (room && probes->skip && !probes->runs) {
		probes->gave_up = !bisection->job_count && !try_an_end(bisection);
	} else {
		while (bisection->job_count < room && fg_search_next(probes->search, &probe))
			add_job(bisection, probe);
	}
	bisection->job_count = FG_MIN(bisection->job_count, room);
	return bisection->job_count;
}

/* Records a job's result. False if the filter rejected its failure, so that it must run again. */
static bool record(struct bisection *bisection, const struct fg_bisect_job *job)
{
	struct fg_probes *probes = &bisection->probes;
	const struct fg_probed_commit *commit = &probes->commits[job->probe.commit];

	if (commit->untestable && !job->run.test) {
		fg_search_report(probes->search, job->probe.commit, FG_PROBE_UNTESTABLE);
		return true;
	}
	const cJSON *probe = fg_probes_add(probes, job);

	fg_probe_log_add(&bisection->log, probe);
	fg_jsonl_print(probe);
	return commit->untestable || !fg_json_flag(probe, "other_failure");
}

static void run_round(struct bisection *bisection)
{
	size_t count = bisection->job_count;
	bool interrupted = false;

	show_progress(bisection);
	fg_bisect_runner_run(&bisection->runner, bisection->jobs, count);
	clear_progress();
	bisection->job_count = 0;
	for (size_t i = 0; i < count; i++) {
		struct fg_bisect_job *job = &bisection->jobs[i];
		bool cut_off = job->run.process.ending == FG_PROCESS_INTERRUPTED;
		bool answered = cut_off || record(bisection, job);

		interrupted |= cut_off;
		fg_single_run_release(&job->run);
		if (!answered)
			add_job(bisection, job->probe);
	}
	fg_finish(FG_EXIT_OK);
	if (interrupted && bisection->log.fd >= 0)
		fg_warn("interrupted; the same command%s goes on from here",
			bisection->probes.settings->fresh ? " without --fresh" : "");
	fg_process_exit_if_interrupted();
}

/* The jobs that are to be repeated wait meanwhile. */
static void rerun_bad_end(struct bisection *bisection)
{
	struct fg_bisect_job job, *waiting = bisection->jobs;
	size_t count = bisection->job_count;
	const struct fg_probes *probes = &bisection->probes;

	bisection->jobs = &job;
	while (fg_probes_doubt_sought(probes) && runs_left(probes) > 0) {
		bisection->job_count = 0;
		add_job(bisection,
			(struct fg_search_probe){ .commit = probes->range.commits.count - 1 });
		run_round(bisection);
	}
	bisection->jobs = waiting;
	bisection->job_count = count;
}

static int conclude(struct bisection *bisection)
{
	struct fg_probes *probes = &bisection->probes;
	struct fg_search_state state = fg_search_state(probes->search);
	cJSON *conclusion = fg_bisect_conclude(probes);
	bool undecided = fg_json_is(conclusion, "result", "undecided");

	fg_jsonl_print(conclusion);
	fg_finish(FG_EXIT_OK);
	fg_bisect_print_conclusion(probes, conclusion);
	cJSON_Delete(conclusion);
	fg_probe_log_close(&bisection->log,
			   state.result != FG_SEARCH_UNDECIDED || state.blocked || !probes->runs);
	if (undecided)
		return FG_EXIT_TROUBLE;
	return state.result == FG_SEARCH_CULPRIT ? FG_EXIT_OK : FG_EXIT_NO;
}

int fg_bisect(struct fg_bisect_settings *settings)
{
	struct bisection bisection = { .runner.settings = settings };
	const struct fg_bisect_range *range = &bisection.probes.range;
	struct fg_buf identity = { 0 };
	fg_strings kept = { 0 };

	settings->search_options.slow_builds =
		settings->worktree.setup && *settings->worktree.setup;
	settings->search_options.bad_end_first = !settings->filter.count;
	fg_scripts_find(&settings->worktree, settings->launcher.command, &identity, &kept);
	fg_probes_open(&bisection.probes, settings);
	fg_warn("searching %ld commit%s, %.10s..%.10s", range->suspects, fg_plural(range->suspects),
		range->good, range->bad);
	for (size_t i = 0; i < settings->worktree.scripts.count; i++)
		fg_warn("each commit runs its own %s, or else a copy of yours",
			settings->worktree.scripts.items[i]);
	resume(&bisection, fingerprint_of(settings, &identity).hex);
	bisection.jobs = fg_alloc((size_t)settings->jobs, sizeof(*bisection.jobs));
	while (plan_round(&bisection)) {
		run_round(&bisection);
		rerun_bad_end(&bisection);
	}
	int status = conclude(&bisection);

	free(bisection.jobs);
	fg_bisect_runner_release(&bisection.runner);
	fg_probes_release(&bisection.probes);
	fg_strings_release(&settings->worktree.scripts);
	fg_strings_release(&kept);
	fg_buf_release(&identity);
	return status;
}
