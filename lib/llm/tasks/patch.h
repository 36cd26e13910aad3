/* A model's explanation of a culprit, and its patch: the task `patch` of fg-ask(1). */
#ifndef FG_LLM_TASKS_PATCH_H
#define FG_LLM_TASKS_PATCH_H

#include "io/jsonl.h"
#include "llm/client.h"

struct fg_llm_patch_request {
	const char *revision;
	const char *save_as, *mock_answers; /* paths, or NULL */
	fg_strings stronger;		    /* each is "ID" or "PROVIDER ID [URL]" */
	long attempts;
	bool may_edit_tests, show;
};

/*
 * Makes the attempt that follows those in `records`, a hunt so far, and prints its record; with
 * `show`, only the question. Returns fg-ask's exit status.
 */
int fg_llm_patch_propose(const struct fg_llm_patch_request *request,
			 struct fg_llm_settings settings, const fg_record_list *records);

#endif
