/*
 * The subset of JSON Schema that every provider of language models enforces alike. Not all servers
 * do enforce it, so each answer is validated here too. struct fg_llm_question lists the keywords.
 */
#ifndef FG_LLM_SCHEMA_H
#define FG_LLM_SCHEMA_H

#include "io/json.h"

/* A copy in which every object requires all its properties and allows no other. Delete it. */
cJSON *fg_llm_schema_strict(const cJSON *schema);

/*
 * NULL if `value` fits, else what is wrong, which quotes nothing from `value` and which the caller
 * frees. Enum values match in any letter case, and are respelt as in the schema.
 */
char *fg_llm_schema_validate(const cJSON *schema, cJSON *value);

#endif
