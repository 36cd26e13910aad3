#include "bisect/findings.h"

#include "bisect/wanted.h"
#include "process/output.h"
#include "secrets/redact.h"
#include "signature/signature.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A commit that fails only in other ways is stepped round; later, if it has shown that it can run.
 */
enum { OTHERS_AT_FIRST = 5, OTHERS_LATER = 20, PROBE_CANDIDATES = 5 };

static const double least_candidate = 0.001, spread_tail = 0.025;

void fg_findings_open(struct fg_findings *findings, const struct fg_bisect_plan *plan)
{
	*findings = (struct fg_findings){ .plan = plan, .search = fg_search_new(&plan->terms) };
	fg_span_read(&findings->span, plan->good, plan->bad, findings->search);
	findings->commits = fg_alloc(findings->span.commits.count, sizeof(*findings->commits));
}

void fg_findings_release(struct fg_findings *findings)
{
	fg_record_list_release(&findings->probes);
	free(findings->commits);
	fg_span_release(&findings->span);
	fg_search_free(findings->search);
}

void fg_findings_replay(struct fg_findings *findings, cJSON *probe)
{
	size_t number = fg_map_finds(&findings->span.hashes, fg_json_text(probe, "commit"));
	struct fg_commit_findings *commit = &findings->commits[number];
	bool failed = fg_json_is(probe, "outcome", "fail");

	FG_PUSH(findings->probes, probe);
	if (fg_json_is(probe, "outcome", "skip")) {
		findings->skip = findings->skip ? findings->skip : probe;
		findings->others += fg_json_flag(probe, "other_failure");
		commit->others_in_a_row += fg_json_flag(probe, "other_failure");
		commit->untestable |= fg_json_flag(probe, "untestable");
		if (commit->untestable) {
			findings->obstacle = probe;
			fg_search_tell(findings->search, number, FG_PROBE_UNTESTABLE);
		}
		return;
	}
	findings->runs++;
	findings->failures += failed;
	commit->others_in_a_row = 0;
	if (failed && !commit->failure)
		findings->failure = commit->failure = probe;
	fg_search_tell(findings->search, number, failed ? FG_PROBE_FAILED : FG_PROBE_PASSED);
}

struct candidate {
	const struct fg_span_commit *commit;
	double probability;
};

static int likeliest_first(const void *left, const void *right)
{
	const struct candidate *a = left, *b = right;

	return a->probability != b->probability
		       ? FG_COMPARE(b->probability, a->probability)
		       : FG_COMPARE(a->commit->position, b->commit->position);
}

void fg_findings_set_candidates(const struct fg_findings *findings, cJSON *record, size_t most,
				bool with_subjects)
{
	const struct fg_span *span = &findings->span;
	struct fg_search_state state = fg_search_state(findings->search);
	cJSON *list = fg_json_set_array(record, "candidates");
	FG_ARRAY(struct candidate) all = { 0 };
	double least = least_candidate * fg_search_probability(findings->search, state.leader);

	for (size_t i = 0; i < span->commits.count; i++) {
		double probability = fg_search_probability(findings->search, i);

		if (span->commits.items[i].position && probability >= least)
			FG_PUSH(all, (struct candidate){ &span->commits.items[i], probability });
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
static void set_spread(const struct fg_findings *findings, cJSON *probe)
{
	const struct fg_span *span = &findings->span;
	cJSON *spread = fg_json_set_array(probe, "spread");
	double total = 0, sum = 0;
	long first = 1, last = span->suspects;

	for (size_t i = 0; i < span->commits.count; i++)
		total += fg_search_probability(findings->search, i);
	for (size_t i = 0; i < span->commits.count; i++) {
		long position = span->commits.items[i].position;

		first = position && sum < spread_tail * total ? position : first;
		last = position && sum < (1 - spread_tail) * total ? position : last;
		sum += fg_search_probability(findings->search, i);
	}
	fg_json_set_count(spread, NULL, first);
	fg_json_set_count(spread, NULL, last);
}

static void set_state(const struct fg_findings *findings, size_t number, cJSON *probe)
{
	struct fg_tally tally = fg_search_tally(findings->search, number);
	const char *state = tally.failures == tally.executions ? "fail" : "flaky";

	if (!tally.failures)
		state = tally.executions ? "pass" : "skip";
	fg_json_set_text(probe, "state", state);
	fg_json_set_count(probe, "runs", tally.executions);
	fg_json_set_count(probe, "failures", tally.failures);
}

/* Without a report, the last line of the output stands for the message. */
static void set_trouble(cJSON *probe, const char *how, const char *message, const char *detail,
			const char *output, bool with_output)
{
	struct fg_buf cleared = { 0 };

	fg_buf_adds(&cleared, "");
	fg_buf_add_redacted(&cleared, output);
	const char *tail = fg_trim(cleared.data), *line = strrchr(tail, '\n');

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
	fg_buf_release(&cleared);
}

static void set_outcome(const struct fg_findings *findings, const struct fg_errand *errand,
			cJSON *probe)
{
	const struct fg_commit_findings *commit = &findings->commits[errand->probe.commit];
	const struct fg_single_run *one = &errand->one;
	bool has_run = fg_search_tally(findings->search, errand->probe.commit).executions;

	fg_json_set_text(probe, "outcome", "skip");
	fg_json_set_real(probe, "seconds", round(one->process.seconds * 1000) / 1000);
	if (!one->test) {
		char *tail = fg_output_tail(&errand->built->tree.setup_output);

		fg_json_set_flag(probe, "untestable", true);
		set_trouble(probe, fg_buf_text(&errand->built->tree.problem), "", "", tail, true);
		free(tail);
	} else if (one->trial == FG_TRIAL_PASSED) {
		fg_json_set_text(probe, "outcome", "pass");
	} else if (one->trial == FG_TRIAL_NOT_RUN) {
		fg_json_set_flag(probe, "untestable", true);
		set_trouble(probe, one->how, one->message, one->detail, one->tail, true);
	} else if (fg_wanted_matches(&findings->plan->wanted, one->message, one->detail,
				     fg_buf_text(&one->process.out.text))) {
		fg_json_set_text(probe, "outcome", "fail");
		set_trouble(probe, one->how, one->message, one->detail, one->tail,
			    !commit->failure);
	} else {
		fg_json_set_flag(probe, "other_failure", true);
		if (commit->others_in_a_row + 1 >= (has_run ? OTHERS_LATER : OTHERS_AT_FIRST))
			fg_json_set_flag(probe, "untestable", true);
		set_trouble(probe, one->how, one->message, one->detail, one->tail, !findings->skip);
	}
}

const cJSON *fg_findings_add(struct fg_findings *findings, const struct fg_errand *errand)
{
	const struct fg_span_commit *commit = &findings->span.commits.items[errand->probe.commit];
	cJSON *probe = fg_record_new("probe");

	fg_json_set_count(probe, "number", (long)findings->probes.count + 1);
	fg_json_set_text(probe, "commit", commit->hash);
	fg_json_set_text(probe, "subject", commit->subject);
	fg_json_set_count(probe, "position", commit->position);
	fg_json_set_text(probe, "stage", errand->probe.level ? "confirm" : "search");
	if (errand->probe.level)
		fg_json_set_count(probe, "level", errand->probe.level);
	set_outcome(findings, errand, probe);
	fg_findings_replay(findings, probe);
	set_state(findings, errand->probe.commit, probe);
	fg_findings_set_candidates(findings, probe, PROBE_CANDIDATES, false);
	set_spread(findings, probe);
	return probe;
}
