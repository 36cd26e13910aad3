#include "screen/rules/pollution.h"

#include "io/files.h"
#include "process/scratch.h"

#include <stdlib.h>
#include <string.h>

/* With many suspects, a rerun may take this many times as long as a test alone. */
enum { MAX_TIMEOUT_FACTOR = 12 };

static const char *id_to_run(const struct fg_run_outcome *outcome)
{
	return outcome->reported ? outcome->reported
	       : outcome->raw_id ? outcome->raw_id
				 : outcome->test;
}

/* Under these frameworks, tests share memory only with the others of their file. */
static bool isolates_files(const struct fg_launcher *launcher)
{
	return launcher->runner &&
	       FG_EQUALS_ANY(launcher->runner, "jest", "vitest", "bats", "prove");
}

static bool any_changed_path(const struct fg_changeset *change, bool (*fits)(const char *path))
{
	for (size_t i = 0; i < change->paths.count; i++)
		if (fits(change->paths.items[i]))
			return true;
	return false;
}

static bool looks_like_test(const char *path)
{
	return fg_path_is_source(path) && (strstr(path, "test") || strstr(path, "Test") ||
					   strstr(path, "spec") || fg_ends_with(path, ".t"));
}

static void add_id(struct fg_buf *ids, const struct fg_run_outcome *outcome)
{
	if (!strchr(id_to_run(outcome), '\n'))
		fg_buf_addf(ids, "%s\n", id_to_run(outcome));
}

struct fg_pollution_suspects fg_pollution_find_suspects(struct fg_screening *screening,
							const struct fg_run_outcome *victim)
{
	const struct fg_run_results *run = &screening->run;
	struct fg_pollution_suspects suspects = { 0 };

	if (!screening->policy.changes_code)
		return suspects;
	bool edits_tests = any_changed_path(&screening->change, looks_like_test);
	/*
	 * Imports are followed only one step, so the tests beside the victim may use changed code
	 * unseen. We suspect them only under fg-test, where a wrong guess costs just another run of
	 * the suite.
	 */
	bool neighbours =
		screening->suite_run && any_changed_path(&screening->change, fg_path_is_source);
	struct fg_impact_link link = fg_impact_of_failure(&screening->impact, victim);

	for (size_t i = 0; i < run->outcomes.count; i++) {
		const struct fg_run_outcome *other = &run->outcomes.items[i];

		if (other == victim)
			continue;
		enum fg_impact_level level =
			fg_impact_of_test(&screening->impact, other->test, other->file);
		bool near = fg_run_same_group(other->test, victim->test);
		bool affected = level >= FG_IMPACT_DEPENDENCY ||
				(level == FG_IMPACT_UNKNOWN && (edits_tests || (near && link.why)));

		if (other < victim && (affected || (near && neighbours))) {
			add_id(&suspects.before, other);
			suspects.count++;
			suspects.likely |= affected;
		} else if (level == FG_IMPACT_OWN_FILE && !near) {
			add_id(&suspects.after, other);
			suspects.likely = true;
		}
	}
	/* Even where files are isolated, a new test can leave a file or a database row behind. */
	if (isolates_files(&screening->settings.launcher) && !link.why &&
	    !(edits_tests && suspects.count))
		suspects.likely = false;
	free(link.why);
	return suspects;
}

void fg_pollution_suspects_release(struct fg_pollution_suspects *suspects)
{
	fg_buf_release(&suspects->before);
	fg_buf_release(&suspects->after);
}

static void pass_file(fg_strings *environment, const char *variable, const char *scratch,
		      const struct fg_buf *ids)
{
	char *path = fg_format("%s/%s", scratch, variable);

	fg_replace_file(path, fg_buf_text(ids), ids->length);
	FG_PUSH(*environment, fg_format("%s=%s", variable, path));
	free(path);
}

bool fg_pollution_rerun(struct fg_single_run *run, const struct fg_launcher *launcher,
			const struct fg_run_outcome *victim,
			const struct fg_pollution_suspects *suspects)
{
	if (!suspects || (!suspects->before.length && !suspects->after.length)) {
		fg_single_run_execute(run, launcher, id_to_run(victim), victim->file);
		return false;
	}
	struct fg_launcher ordered = *launcher;
	char *scratch = fg_scratch_make(), *ran = fg_format("%s/ran", scratch);
	fg_strings environment = { 0 };

	for (const char *const *change = launcher->environment; change && *change; change++)
		fg_strings_add(&environment, *change);
	pass_file(&environment, "FLAKEGUARD_BEFORE", scratch, &suspects->before);
	pass_file(&environment, "FLAKEGUARD_AFTER", scratch, &suspects->after);
	FG_PUSH(environment, fg_format("FLAKEGUARD_RAN=%s", ran));
	FG_PUSH(environment, NULL);
	ordered.environment = (const char *const *)environment.items;
	ordered.timeout *= FG_MIN(1 + suspects->count, MAX_TIMEOUT_FACTOR);
	fg_single_run_start(run, &ordered, id_to_run(victim), victim->file);
	fg_single_run_wait();
	bool in_order = fg_exists(ran);

	fg_scratch_remove(scratch);
	fg_process_exit_if_interrupted();
	fg_strings_release(&environment);
	free(ran);
	free(scratch);
	return in_order;
}
