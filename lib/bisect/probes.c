#include "bisect/probes.h"

#include "bisect/failure_filter.h"
#include "process/output.h"
#include "secrets/redact.h"
#include "signature/signature.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/*
 * A commit is given up as untestable after so many failures in a row that the filter rejects. One
 * that has had a run that counted is allowed more.
 */
enum { OTHERS_AT_FIRST = 5, OTHERS_LATER = 20, PROBE_CANDIDATES = 5 };
enum { BAD_END_FAILURES = 5 };

static const double min_candidate_share = 0.001, spread_tail = 0.025;

void fg_probes_open(struct fg_probes *probes, const struct fg_bisect_settings *settings)
{
	*probes = (struct fg_probes){ .settings = settings,
				      .search = fg_search_new(&settings->search_options) };
	fg_bisect_range_read(&probes->range, settings->good, settings->bad, probes->search);
	probes->commits = fg_alloc(probes->range.commits.count, sizeof(*probes->commits));
}

void fg_probes_release(struct fg_probes *probes)
{
	fg_record_list_release(&probes->records);
	free(probes->sought.items);
	free(probes->commits);
	fg_bisect_range_release(&probes->range);
	fg_search_free(probes->search);
}

void fg_probes_replay(struct fg_probes *probes, cJSON *probe)
{
	size_t number = fg_map_finds(&probes->range.hashes, fg_json_text(probe, "commit"));
	struct fg_probed_commit *commit = &probes->commits[number];
	bool failed = fg_json_is(probe, "outcome", "fail");

	FG_PUSH(probes->records, probe);
	if (fg_json_is(probe, "outcome", "skip")) {
		probes->skip = probes->skip ? probes->skip : probe;
		probes->other_failures += fg_json_flag(probe, "other_failure");
		commit->other_failures_in_a_row += fg_json_flag(probe, "other_failure");
		commit->untestable |= fg_json_flag(probe, "untestable");
		if (commit->untestable) {
			probes->untestable = probe;
			fg_search_report(probes->search, number, FG_PROBE_UNTESTABLE);
		}
		return;
	}
	if (fg_json_get(probe, "sought"))
		FG_PUSH(probes->sought, fg_json_get(probe, "sought"));
	probes->incomplete += fg_json_flag(probe, "incomplete");
	probes->runs++;
	probes->failures += failed;
	commit->other_failures_in_a_row = 0;
	if (failed && !commit->failure)
		probes->failure = commit->failure = probe;
	fg_search_report(probes->search, number, failed ? FG_PROBE_FAILED : FG_PROBE_PASSED);
}

bool fg_probes_doubt_sought(const struct fg_probes *probes)
{
	size_t bad_end = probes->range.commits.count - 1;

	return probes->sought.count && probes->other_failures &&
	       !probes->commits[bad_end].untestable &&
	       fg_search_tally(probes->search, bad_end).failures < BAD_END_FAILURES;
}

struct candidate {
	const struct fg_bisect_commit *commit;
	double probability;
};

static int likeliest_first(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return a->probability != b->probability
		       ? FG_COMPARE(b->probability, a->probability)
		       : FG_COMPARE(a->commit->position, b->commit->position);
}

void fg_probes_set_candidates(const struct fg_probes *probes, cJSON *record, size_t most,
			      bool with_subjects)
{
	const struct fg_bisect_range *range = &probes->range;
	struct fg_search_state state = fg_search_state(probes->search);
	cJSON *list = fg_json_set_array(record, "candidates");
	FG_ARRAY(struct candidate) all = { 0 };
	double least = min_candidate_share * fg_search_probability(probes->search, state.likeliest);

	for (size_t i = 0; i < range->commits.count; i++) {
		double probability = fg_search_probability(probes->search, i);

		if (range->commits.items[i].position && probability >= least)
			FG_PUSH(all, (struct candidate){ &range->commits.items[i], probability });
	}
	FG_SORT(all, likeliest_first);
	for (size_t i = 0; i < FG_MIN(all.count, most); i++) {
		cJSON *item = fg_json_set_object(list, NULL);

		fg_json_set_text(item, "commit", all.items[i].commit->hash);
		if (with_subjects)
			fg_json_set_text(item, "subject", all.items[i].commit->subject);
		fg_json_set_count(item, "position", all.items[i].commit->position);
		fg_json_set_real(item, "probability", all.items[i].probability);
	}
	fg_json_set_real(record, "unchanged", state.unchanged);
	free(all.items);
}

/* The positions that hold 95% of the probability, given that something changed. */
static void set_spread(const struct fg_probes *probes, cJSON *probe)
{
	const struct fg_bisect_range *range = &probes->range;
	cJSON *spread = fg_json_set_array(probe, "spread");
	double total = 0, sum = 0;
	long first = 1, last = range->suspects;

	for (size_t i = 0; i < range->commits.count; i++)
		total += fg_search_probability(probes->search, i);
	for (size_t i = 0; i < range->commits.count; i++) {
		long position = range->commits.items[i].position;

		first = position && sum < spread_tail * total ? position : first;
		last = position && sum < (1 - spread_tail) * total ? position : last;
		sum += fg_search_probability(probes->search, i);
	}
	fg_json_set_count(spread, NULL, first);
	fg_json_set_count(spread, NULL, last);
}

static void set_state(const struct fg_probes *probes, size_t number, cJSON *probe)
{
	struct fg_tally tally = fg_search_tally(probes->search, number);
	const char *state = tally.failures == tally.executions ? "fail" : "flaky";

	if (!tally.failures)
		state = tally.executions ? "pass" : "skip";
	fg_json_set_text(probe, "state", state);
	fg_json_set_count(probe, "runs", tally.executions);
	fg_json_set_count(probe, "failures", tally.failures);
}

/* Without a report, the last line of the output stands for the message. */
static void set_failure(cJSON *probe, const char *how, const char *message, const char *detail,
			const char *output, bool with_output)
{
	char *redacted = fg_redacted(output);
	const char *tail = fg_trim(redacted), *line = strrchr(tail, '\n');

	fg_json_set_text(probe, "how", how);
	if (*message)
		fg_output_set_redacted(probe, "message", message);
	else
		fg_json_set_nonempty(probe, "message", line ? line + 1 : tail);
	if (!*message) {
		line = strrchr(output, '\n');
		message = line ? line + 1 : output;
	}
	if (*message)
		fg_json_set_text(probe, "signature", fg_signature(message, detail).text);
	if (with_output)
		fg_json_set_nonempty(probe, "output", tail);
	free(redacted);
}

/* Whether the run's failure counts. One at the bad end may become a failure that is sought. */
static bool failure_counts(const struct fg_probes *probes, const struct fg_bisect_job *job,
			   cJSON *probe)
{
	const struct fg_single_run *run = &job->run;
	struct fg_failure failure = { run->message, run->detail, run->tail };

	if (probes->settings->filter.count)
		return fg_failure_filter_matches(&probes->settings->filter, run->message,
						 run->detail, fg_buf_text(&run->process.out.text));
	if (job->probe.commit != probes->range.commits.count - 1)
		return fg_sought_matches(&probes->sought, failure);
	fg_sought_note(&probes->sought, failure, probe);
	return true;
}

/* A commit from before the polluter was written cannot have the flake, so its pass counts. */
static bool lacks_polluter(const struct fg_probes *probes, const struct fg_bisect_job *job)
{
	return job->run.unapplied && job->run.ordered && probes->failures &&
	       job->probe.commit != probes->range.commits.count - 1;
}

static void set_outcome(const struct fg_probes *probes, const struct fg_bisect_job *job,
			cJSON *probe)
{
	const struct fg_probed_commit *commit = &probes->commits[job->probe.commit];
	const struct fg_single_run *run = &job->run;
	bool has_run = fg_search_tally(probes->search, job->probe.commit).executions;

	fg_json_set_text(probe, "outcome", "skip");
	fg_json_set_real(probe, "seconds", round(run->process.seconds * 1000) / 1000);
	if (!run->test) {
		char *tail = fg_output_tail(&job->checkout->tree.setup_output);

		fg_json_set_flag(probe, "untestable", true);
		set_failure(probe, fg_buf_text(&job->checkout->tree.problem), "", "", tail, true);
		free(tail);
	} else if (run->trial == FG_TRIAL_PASSED) {
		fg_json_set_text(probe, "outcome", "pass");
	} else if (lacks_polluter(probes, job)) {
		fg_json_set_text(probe, "outcome", "pass");
		fg_json_set_flag(probe, "incomplete", true);
	} else if (run->trial == FG_TRIAL_NOT_RUN) {
		fg_json_set_flag(probe, "untestable", true);
		set_failure(probe, run->how, run->message, run->detail, run->tail, true);
	} else if (failure_counts(probes, job, probe)) {
		fg_json_set_text(probe, "outcome", "fail");
		set_failure(probe, run->how, run->message, run->detail, run->tail,
			    !commit->failure);
	} else {
		fg_json_set_flag(probe, "other_failure", true);
		if (commit->other_failures_in_a_row + 1 >=
		    (has_run ? OTHERS_LATER : OTHERS_AT_FIRST))
			fg_json_set_flag(probe, "untestable", true);
		set_failure(probe, run->how, run->message, run->detail, run->tail, !probes->skip);
	}
}

const cJSON *fg_probes_add(struct fg_probes *probes, const struct fg_bisect_job *job)
{
	const struct fg_bisect_commit *commit = &probes->range.commits.items[job->probe.commit];
	cJSON *probe = fg_record_new("probe");

	fg_json_set_count(probe, "number", (long)probes->records.count + 1);
	fg_json_set_text(probe, "commit", commit->hash);
	fg_json_set_text(probe, "subject", commit->subject);
	fg_json_set_count(probe, "position", commit->position);
	fg_json_set_text(probe, "stage", job->probe.level ? "confirm" : "search");
	if (job->probe.level)
		fg_json_set_count(probe, "level", job->probe.level);
	set_outcome(probes, job, probe);
	fg_probes_replay(probes, probe);
	set_state(probes, job->probe.commit, probe);
	fg_probes_set_candidates(probes, probe, PROBE_CANDIDATES, false);
	set_spread(probes, probe);
	return probe;
}
