/*
 * What each task shows the model of a record. Answers are cached by the question, so nothing here
 * follows the clock: there is no as_of and no exact count, which a moving window and every green
 * run would change. Rates are words, and the history ends at the last failure.
 *
 * Text is cleared of secrets and cut short. The caller deletes the result, which is NULL when the
 * record holds nothing to ask about.
 */
#ifndef FG_LLM_TASKS_EVIDENCE_H
#define FG_LLM_TASKS_EVIDENCE_H

#include "io/json.h"

/* These two leave out our own answer, so that agreeing with it means something. */
cJSON *fg_llm_evidence_for_opinion(const cJSON *record);
cJSON *fg_llm_evidence_for_cause(const cJSON *record);

cJSON *fg_llm_evidence_for_suspect(const cJSON *record);
cJSON *fg_llm_evidence_for_prose(const cJSON *record);

#endif
