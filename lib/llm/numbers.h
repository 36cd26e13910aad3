/*
 * A guard against numbers that a language model makes up, for fg-ask and fg-explain. Each number in
 * an answer must occur in the evidence that the model was given, spelled the same way. This shows
 * that a number was copied, not that it is used rightly.
 *
 * A number is taken whole: 12 is not found in 120, 1.2 or 12%, and a date, a time of day or a
 * version is one number. A hash of 7 digits or more may be cut short. Digits of any script count,
 * and so do English number words from "two" up, which their digits also allow.
 */
#ifndef FG_LLM_NUMBERS_H
#define FG_LLM_NUMBERS_H

#include "base/map.h"
#include "io/json.h"

/* Adds the numbers in a piece of evidence to the set `known`. */
void fg_llm_numbers_add(struct fg_map *known, const char *text);

/* The first number that was not added, which the caller frees; NULL if there is none. */
char *fg_llm_numbers_find_unknown(const struct fg_map *known, const char *text);

/* Both steps for JSON. Every string and number counts, at any depth, but keys do not. */
char *fg_llm_numbers_find_unknown_json(const cJSON *evidence, const cJSON *answer);

#endif
