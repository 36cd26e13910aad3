/*
 * The task `patch` of fg-ask(1): a language model explains the commit that fg-bisect found, or
 * the flake that fg-audit provoked, and proposes a fix. Each call makes one attempt. fg-hunt(1) has
 * fg-verify check it, and calls again.
 */
#ifndef FG_LLM_TASKS_PATCH_H
#define FG_LLM_TASKS_PATCH_H

#include "llm/client.h"
#include "records/record.h"

struct fg_llm_patch_request {
	const char *revision;		    /* the commit to patch */
	const char *save_as, *mock_answers; /* paths, or NULL */
	fg_strings stronger; /* for later attempts; each is "ID" or "PROVIDER ID [URL]" */
	long attempts;	     /* at most */
	bool may_edit_tests, show;
};

/*
 * `records` are those of fg-bisect or fg-audit, and of any earlier attempts and their verification.
 * This makes the next attempt and prints its record or, with `show`, only the question. It returns
 * the exit status, and dies if the records have no culprit or finding, or no model is configured.
 */
int fg_llm_patch_propose(const struct fg_llm_patch_request *request,
			 struct fg_llm_settings settings, const struct fg_record_set *records);

#endif
