/*
 * The evidence that each task of fg-ask(1) shows a language model about a record, as a JSON object.
 *
 * Answers are cached by their question, so the evidence must not change with every green run. It
 * has no current time and no exact counts: rates are given in words, and the history ends at the
 * last failure. Text is redacted and cut short.
 *
 * The caller deletes the result. It is NULL if the record holds nothing to ask about.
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
