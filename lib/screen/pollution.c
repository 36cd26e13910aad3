#include "screen/pollution.h"

#include "io/files.h"
#include "process/scratch.h"

#include <stdlib.h>
#include <string.h>

/* With many suspects, a rerun may take this many times as long as a test alone. */
enum { MOST_TIMEOUTS = 12 };

static const char *id_to_run(const struct fg_outcome *outcome)
{
	return outcome->reported ? outcome->reported
	       : outcome->raw_id ? outcome->raw_id
				 : outcome->test;
}

/* Under these frameworks, tests share memory only with the others of their file. */
static bool isolates_files(const struct fg_launcher *launcher)
{
	static const char *const runners[] = { "jest", "vitest", "bats", "prove" };

	for (size_t i = 0; launcher->runner && i < FG_LENGTH(runners); i++)
		if (fg_equal(launcher->runner, runners[i]))
			return true;
	return false;
}

static bool some_path(const struct fg_changeset *change, bool (*fits)(const char *path))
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

static void add_id(struct fg_buf *ids, const struct fg_outcome *outcome)
{
	if (!strchr(id_to_run(outcome), '\n'))
		fg_buf_addf(ids, "%s\n", id_to_run(outcome));
}

struct fg_suspects fg_suspects_find(struct fg_screening *screening, const struct fg_outcome *victim)
{
	const struct fg_screened_run *run = &screening->run;
	struct fg_suspects suspects = { 0 };

	if (!screening->terms.mixed)
		return suspects;
	bool edits_tests = some_path(&screening->change, looks_like_test);
	/* Imports are followed one step, so a test's neighbours may use changed code unseen. Only
	 * where the suite can have the last word is that guess sure to cost no more than time. */
	bool neighbours = screening->suite_run && some_path(&screening->change, fg_path_is_source);
	struct fg_link link = fg_work_link(&screening->work, victim);

	for (size_t i = 0; i < run->outcomes.count; i++) {
		const struct fg_outcome *other = &run->outcomes.items[i];

		if (other == victim)
			continue;
		enum fg_tie tie = fg_work_tie(&screening->work, other->test, other->file);
		bool near = fg_same_group(other->test, victim->test);
		bool tied = tie >= FG_EXERCISES_CHANGE ||
			    (tie == FG_FILE_UNKNOWN && (edits_tests || (near && link.why)));

		if (other < victim && (tied || (near && neighbours))) {
			add_id(&suspects.before, other);
			suspects.count++;
			suspects.likely |= tied;
		} else if (tie == FG_FILE_CHANGED && !near) {
			add_id(&suspects.after, other);
			suspects.likely = true;
		}
	}
	/* Even then a new test can leave a file, or a row in a database, behind. */
	if (isolates_files(&screening->settings.launcher) && !link.why &&
	    !(edits_tests && suspects.count))
		suspects.likely = false;
	free(link.why);
	return suspects;
}

void fg_suspects_release(struct fg_suspects *suspects)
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

bool fg_run_after(struct fg_single_run *one, const struct fg_launcher *launcher,
		  const struct fg_outcome *victim, const struct fg_suspects *suspects)
{
	if (!suspects || (!suspects->before.length && !suspects->after.length)) {
		fg_single_run_execute(one, launcher, id_to_run(victim), victim->file);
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
	ordered.timeout *= FG_MIN(1 + suspects->count, MOST_TIMEOUTS);
	fg_single_run_start(one, &ordered, id_to_run(victim), victim->file);
	fg_single_run_wait();
	bool in_order = fg_exists(ran);

	fg_scratch_remove(scratch);
	fg_process_exit_if_interrupted();
	fg_strings_release(&environment);
	free(ran);
	free(scratch);
	return in_order;
}
