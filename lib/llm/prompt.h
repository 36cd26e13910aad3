/*
 * A prompt is two data files in lib/llm/prompts/: NAME.txt, which is a line "version N", an empty
 * line and the system text; and NAME.json, the schema of the answer. Any change to either raises N.
 *
 *	static const unsigned char text[] = {
 *	#include "llm/prompts/NAME.txt.inc"
 *	};
 */
#ifndef FG_LLM_PROMPT_H
#define FG_LLM_PROMPT_H

#include "io/json.h"

struct fg_llm_prompt {
	long version;
	const char *system; /* points into the embedded text */
	cJSON *schema;
};

/* Dies if either file is malformed, which only a faulty build can cause. */
struct fg_llm_prompt fg_llm_prompt_load(const unsigned char *text, const unsigned char *schema);
void fg_llm_prompt_release(struct fg_llm_prompt *prompt);

#endif
