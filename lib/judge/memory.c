#include "judge/memory.h"

#include "stats/history/failure_modes.h"

#include <stdlib.h>

void fg_memory_start(struct fg_memory *memory)
{
	memory->as_of = FG_NO_TIME;
	memory->mainlines = "";
	fg_memory_make_model(memory);
}

void fg_memory_make_model(struct fg_memory *memory)
{
	struct fg_priors priors = fg_priors_for_project(&fg_default_priors, memory->counts_in_use);

	fg_hmm_release(&memory->hmm);
	memory->hmm = fg_hmm_new(&priors);
}

void fg_failing_test_release(struct fg_failing_test *test)
{
	for (size_t i = 0; i < test->failures.count; i++)
		free(test->failures.items[i].changes.items);
	free(test->failures.items);
	free(test->cells.items);
	free(test->model_cells.cells.items);
}

void fg_memory_release(struct fg_memory *memory)
{
	for (size_t i = 0; i < memory->tests.count; i++) {
		if (memory->tests.items[i].failing)
			fg_failing_test_release(memory->tests.items[i].failing);
		free(memory->tests.items[i].failing);
	}
	fg_map_release(&memory->test_names);
	fg_map_release(&memory->cell_names);
	fg_map_release(&memory->signatures);
	fg_map_release(&memory->changes);
	fg_map_release(&memory->job_names);
	fg_map_release(&memory->workflows);
	fg_map_release(&memory->run_ids);
	free(memory->tests.items);
	free(memory->errors.items);
	free(memory->cell_places.items);
	free(memory->job_cells.items);
	free(memory->places.items);
	fg_arena_release(&memory->arena);
	fg_hmm_release(&memory->hmm);
	*memory = (struct fg_memory){ 0 };
}

uint32_t fg_memory_test(struct fg_memory *memory, const char *name)
{
	uint32_t number = fg_map_adds(&memory->test_names, name);

	if (number == memory->tests.count)
		FG_PUSH(memory->tests,
			(struct fg_known_test){ .workflow = FG_NONE, .last_place = FG_NONE });
	return number;
}

uint32_t fg_memory_cell(struct fg_memory *memory, const char *name)
{
	uint32_t number = fg_map_adds(&memory->cell_names, name);

	if (number == memory->cell_places.count)
		FG_PUSH(memory->cell_places, FG_NONE);
	return number;
}

uint32_t fg_memory_signature(struct fg_memory *memory, const char *signature)
{
	uint32_t number = fg_map_adds(&memory->signatures, signature);

	if (number == memory->errors.count)
		FG_PUSH(memory->errors,
			((struct fg_known_error){ .example = FG_NONE, .example_test = FG_NONE }));
	return number;
}

uint32_t fg_memory_add_place(struct fg_memory *memory, struct fg_record_place place)
{
	place.run = fg_arena_strdup(&memory->arena, place.run);
	place.commit = fg_arena_strdup(&memory->arena, place.commit);
	place.cell = fg_arena_strdup(&memory->arena, place.cell);
	place.url = fg_arena_strdup(&memory->arena, place.url);
	FG_PUSH(memory->places, place);
	return (uint32_t)memory->places.count - 1;
}

/* A result with several failures is like another only if all of them are. */
static uint32_t joined(struct fg_memory *memory, const struct fg_signatures *list, size_t count,
		       enum fg_signature_kind kind)
{
	struct fg_buf text = { 0 };

	for (size_t i = 0; i < count; i++)
		fg_buf_adds(&text, list[i].of[kind].text);
	uint32_t number = fg_memory_signature(memory, fg_buf_text(&text));

	fg_buf_release(&text);
	return number;
}

struct fg_known_failure fg_memory_new_failure(struct fg_memory *memory,
					      const struct fg_history *history, uint32_t mode)
{
	size_t count;
	const struct fg_signatures *list =
		fg_failure_mode_signatures(history, &history->failure_modes.items[mode], &count);
	struct fg_known_failure failure = { .ended_in = FG_NONE, .proved_on = FG_NONE };

	failure.full = joined(memory, list, count, FG_SIGNATURE_FULL);
	failure.message = joined(memory, list, count, FG_SIGNATURE_MESSAGE);
	failure.version1 = joined(memory, list, 1, FG_SIGNATURE_V1);
	for (size_t i = 0; i < FG_MEMORY_EXAMPLES; i++)
		failure.examples[i] = FG_NONE;
	return failure;
}

/* As in fg_same_failure(): if either has no detail, only their messages count. */
uint32_t fg_memory_find_failure(const struct fg_failing_test *test,
				const struct fg_known_failure *failure)
{
	uint32_t found = FG_NONE;

	for (uint32_t i = 0; test && i < test->failures.count; i++) {
		const struct fg_known_failure *known = &test->failures.items[i];

		if (known->full == failure->full)
			return i;
		if (known->message == failure->message &&
		    (known->full == known->message || failure->full == failure->message))
			found = i;
	}
	return found;
}
