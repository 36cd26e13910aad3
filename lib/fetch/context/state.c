#include "fetch/context/state.h"

#include "io/json.h"
#include "io/jsonl.h"
#include "store/store.h"

#include <stdlib.h>

/* Everything that decides which green reports are wanted, besides the runs themselves. */
static struct fg_sha256 hash_inputs(const struct fg_fetch_settings *settings,
				    const fg_repo_files *quarantine_files)
{
	const fg_strings *lists[] = { &settings->workflows,	&settings->branches,
				      &settings->events,	&settings->jobs,
				      &settings->artifacts,	&settings->cell_rules,
				      &settings->artifact_rules };
	struct fg_buf text = { 0 };

	fg_buf_addf(&text, "%ld %ld %s", settings->samples, settings->target_requests,
		    settings->branch ? settings->branch : "");
	for (size_t i = 0; i < FG_LENGTH(lists); i++)
		for (size_t j = 0; j < lists[i]->count; j++)
			fg_buf_addf(&text, "\n%zu %s", i, lists[i]->items[j]);
	for (size_t i = 0; i < quarantine_files->count; i++)
		fg_buf_adds(&text, quarantine_files->items[i].text);
	struct fg_sha256 hash = fg_sha256(text.data, text.length, 16);

	fg_buf_release(&text);
	return hash;
}

void fg_fetch_state_load(struct fg_fetch_state *state, const struct fg_fetch_settings *settings,
			 const fg_repo_files *quarantine_files)
{
	char *path = fg_store_path(settings->store, FG_STORE_FETCH_STATE);
	cJSON *saved = fg_json_load(path), *name;

	cJSON_ArrayForEach (name, fg_json_get(saved, "forgiving"))
		fg_strings_add(&state->masking_workflows, fg_json_string(name));
	state->sampling_inputs = hash_inputs(settings, quarantine_files);
	state->sampling_due = !fg_json_is(saved, "finished", state->sampling_inputs.hex);
	state->stopped = fg_json_flag(saved, "stopped");
	cJSON_Delete(saved);
	free(path);
}

void fg_fetch_state_save(const struct fg_fetch_state *state, const char *store)
{
	char *path = fg_store_path(store, FG_STORE_FETCH_STATE);
	cJSON *saved = fg_json_object();

	fg_json_set_strings(saved, "forgiving", &state->masking_workflows);
	if (!state->sampling_due)
		fg_json_set_text(saved, "finished", state->sampling_inputs.hex);
	if (state->stopped)
		fg_json_set_flag(saved, "stopped", true);
	fg_json_save(path, saved);
	free(path);
}
