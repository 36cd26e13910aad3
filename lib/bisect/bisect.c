#include "bisect/bisect.h"

#include "base/number.h"
#include "base/sha256.h"
#include "bisect/findings.h"
#include "bisect/log.h"
#include "git/git.h"
#include "worktree/scripts.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { TRIAL_DIGITS = 32, USUAL_COLUMNS = 80 };

struct bisection {
	struct fg_findings findings;
	struct fg_builds builds;
	struct fg_probe_log log;
	struct fg_errand *errands; /* those asked for and not yet answered */
	size_t errand_count;
};

static void add_part(struct fg_buf *identity, char sort, const char *text)
{
	fg_buf_addf(identity, "%c%s%c", sort, text ? text : "", '\0');
}

/* All that decides how a run ends, but for the commit and the machine. */
static struct fg_sha256 trial_of(const struct fg_bisect_plan *plan, struct fg_buf *identity)
{
	char *folder = fg_git_rev_parse("--show-prefix");

	add_part(identity, 'f', folder);
	add_part(identity, 't', plan->test);
	add_part(identity, 'r', plan->launcher.runner_path ? plan->launcher.runner : "");
	add_part(identity, 's', plan->supplies.setup);
	for (char **word = plan->launcher.command; word && *word; word++)
		add_part(identity, 'c', *word);
	for (size_t i = 0; i < plan->supplies.links.count; i++)
		add_part(identity, 'l', plan->supplies.links.items[i]);
	for (size_t i = 0; i < plan->supplies.passed.count; i++)
		add_part(identity, 'e', plan->supplies.passed.items[i]);
	for (size_t i = 0; i < plan->wanted.count; i++)
		add_part(identity, 'w', plan->wanted.items[i]);
	fg_buf_addf(identity, "%ld", plan->launcher.timeout);
	free(folder);
	return fg_sha256(identity->data, identity->length, TRIAL_DIGITS);
}

/* The earlier probes are printed again, so that the output is whole by itself. */
static void resume(struct bisection *bisection, const char *trial)
{
	struct fg_findings *findings = &bisection->findings;
	fg_record_list probes = { 0 };

	fg_probe_log_open(&bisection->log, findings->plan->log, &findings->span, trial,
			  findings->plan->fresh, &probes);
	for (size_t i = 0; i < probes.count; i++) {
		fg_json_set_flag(probes.items[i], "resumed", true);
		fg_findings_replay(findings, probes.items[i]);
		fg_jsonl_print(probes.items[i]);
	}
	if (probes.count)
		fg_warn("resuming with %ld earlier run%s from %s; --fresh starts again",
			findings->runs, fg_plural(findings->runs), bisection->log.path);
	free(probes.items);
}

/* The cursor stays at the start of the line, where any message will write over it. */
static void show_progress(const struct bisection *bisection)
{
	const struct fg_findings *findings = &bisection->findings;
	struct winsize size = { 0 };

	if (!isatty(STDERR_FILENO))
		return;
	struct fg_search_state state = fg_search_state(findings->search);
	char *line =
		fg_format("run %ld: %s %.7s; %ld failed; likeliest %.7s (%s), no change %s",
			  findings->runs + findings->others + 1,
			  bisection->errands[0].probe.level ? "confirming" : "trying",
			  bisection->errands[0].hash, findings->failures,
			  findings->span.commits.items[state.leader].hash,
			  fg_percent(fg_search_probability(findings->search, state.leader)).text,
			  fg_percent(state.unchanged).text);

	ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
	fprintf(stderr, "\033[K%.*s\r", (size.ws_col ? size.ws_col : USUAL_COLUMNS) - 1, line);
	free(line);
}

static void clear_progress(void)
{
	if (isatty(STDERR_FILENO))
		fputs("\033[K", stderr);
}

static void add_errand(struct bisection *bisection, struct fg_probe probe)
{
	bisection->errands[bisection->errand_count++] = (struct fg_errand){
		.probe = probe, .hash = bisection->findings.span.commits.items[probe.commit].hash
	};
}

/*
 * While nothing has run, the command itself is in doubt, and the ends of the range settle that
 * sooner than stepping round every commit. False if neither end can run.
 */
static bool try_an_end(struct bisection *bisection)
{
	const struct fg_findings *findings = &bisection->findings;
	const size_t ends[] = { findings->span.commits.count - 1, findings->span.good_end };

	for (size_t i = 0; i < FG_LENGTH(ends); i++)
		if (!findings->commits[ends[i]].untestable) {
			add_errand(bisection, (struct fg_probe){ .commit = ends[i] });
			return true;
		}
	return false;
}

/* False when the search is over. Failures without the signature spend the budget too. */
static bool plan_round(struct bisection *bisection)
{
	struct fg_findings *findings = &bisection->findings;
	long left = findings->plan->terms.max_runs - findings->runs - findings->others;
	size_t room = (size_t)FG_MAX(FG_MIN(findings->plan->jobs, left), 0);
	struct fg_probe probe;

	if (room && findings->skip && !findings->runs) {
		findings->hopeless = !bisection->errand_count && !try_an_end(bisection);
	} else {
		while (bisection->errand_count < room && fg_search_next(findings->search, &probe))
			add_errand(bisection, probe);
	}
	bisection->errand_count = FG_MIN(bisection->errand_count, room);
	return bisection->errand_count;
}

/* Returns whether the search has had its answer. */
static bool record(struct bisection *bisection, const struct fg_errand *errand)
{
	struct fg_findings *findings = &bisection->findings;
	const struct fg_commit_findings *commit = &findings->commits[errand->probe.commit];

	if (commit->untestable && !errand->one.test) {
		fg_search_tell(findings->search, errand->probe.commit, FG_PROBE_UNTESTABLE);
		return true;
	}
	const cJSON *probe = fg_findings_add(findings, errand);

	fg_probe_log_add(&bisection->log, probe);
	fg_jsonl_print(probe);
	return commit->untestable || !fg_json_flag(probe, "other_failure");
}

static void run_round(struct bisection *bisection)
{
	size_t count = bisection->errand_count;
	bool interrupted = false;

	show_progress(bisection);
	fg_round_run(&bisection->builds, bisection->errands, count);
	clear_progress();
	bisection->errand_count = 0;
	for (size_t i = 0; i < count; i++) {
		struct fg_errand *errand = &bisection->errands[i];
		bool cut_off = errand->one.process.ending == FG_PROCESS_INTERRUPTED;
		bool answered = cut_off || record(bisection, errand);

		interrupted |= cut_off;
		fg_single_run_release(&errand->one);
		if (!answered)
			add_errand(bisection, errand->probe);
	}
	fg_finish(FG_EXIT_OK);
	if (interrupted && bisection->log.fd >= 0)
		fg_warn("interrupted; the same command%s goes on from here",
			bisection->findings.plan->fresh ? " without --fresh" : "");
	fg_process_exit_if_interrupted();
}

static int conclude(struct bisection *bisection)
{
	struct fg_findings *findings = &bisection->findings;
	struct fg_search_state state = fg_search_state(findings->search);
	cJSON *conclusion = fg_findings_conclude(findings);
	bool undecided = fg_json_is(conclusion, "result", "undecided");

	fg_jsonl_print(conclusion);
	fg_finish(FG_EXIT_OK);
	fg_findings_tell(findings, conclusion);
	cJSON_Delete(conclusion);
	fg_probe_log_close(&bisection->log,
			   state.result != FG_SEARCH_UNDECIDED || state.blocked || !findings->runs);
	if (undecided)
		return FG_EXIT_TROUBLE;
	return state.result == FG_SEARCH_CULPRIT ? FG_EXIT_OK : FG_EXIT_NO;
}

int fg_bisect(struct fg_bisect_plan *plan)
{
	struct bisection bisection = { .builds.plan = plan };
	const struct fg_span *span = &bisection.findings.span;
	struct fg_buf identity = { 0 };
	fg_strings kept = { 0 };

	plan->terms.slow_builds = plan->supplies.setup && *plan->supplies.setup;
	fg_scripts_find(&plan->supplies, plan->launcher.command, &identity, &kept);
	fg_findings_open(&bisection.findings, plan);
	fg_warn("searching %ld commit%s, %.10s..%.10s", span->suspects, fg_plural(span->suspects),
		span->good, span->bad);
	for (size_t i = 0; i < plan->supplies.scripts.count; i++)
		fg_warn("each commit runs its own %s, or else a copy of yours",
			plan->supplies.scripts.items[i]);
	resume(&bisection, trial_of(plan, &identity).hex);
	bisection.errands = fg_alloc((size_t)plan->jobs, sizeof(*bisection.errands));
	while (plan_round(&bisection))
		run_round(&bisection);
	int status = conclude(&bisection);

	free(bisection.errands);
	fg_builds_release(&bisection.builds);
	fg_findings_release(&bisection.findings);
	fg_strings_release(&plan->supplies.scripts);
	fg_strings_release(&kept);
	fg_buf_release(&identity);
	return status;
}
