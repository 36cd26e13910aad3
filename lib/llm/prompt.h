/*
 * A prompt for a language model, compiled into the program. It is two files in lib/llm/prompts/.
 * NAME.txt has a line "version N", an empty line and the system text. NAME.json is the schema of
 * the answer. Raise N with any change to either, since records name the version.
 *
 * `#include "llm/prompts/NAME.txt.inc"` defines the string NAME_txt, and likewise NAME_json.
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
struct fg_llm_prompt fg_llm_prompt_load(const char *text, const char *schema);
void fg_llm_prompt_release(struct fg_llm_prompt *prompt);

#endif
