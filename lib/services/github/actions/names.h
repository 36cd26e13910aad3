/*
 * Parses and compares the names of jobs and artifacts, for artifact_match.c. GitHub's API gives
 * neither a job's matrix values nor an artifact's job, so both must be read from names. See "Cells"
 * and "Artifacts" in fg-fetch(1).
 */
#ifndef FG_SERVICES_GITHUB_ACTIONS_NAMES_H
#define FG_SERVICES_GITHUB_ACTIONS_NAMES_H

#include "base/text.h"

#include <stdint.h>

/* "unit (Ubuntu, 3.12)" has the stem "unit", two values, and the cell "unit-Ubuntu-3.12". */
struct fg_github_job_name {
	char *stem, *cell;
	fg_strings values;
	fg_strings words; /* of the stem and the values, in lower case, longest first; at most 64 */
	uint64_t is_value; /* a bit for each word that comes from a value */
};

/* It accepts any text. */
void fg_github_job_name_parse(struct fg_github_job_name *name, const char *text);
void fg_github_job_name_release(struct fg_github_job_name *name);

/* Splits an artifact's name into lower-case runs of letters or of digits, without commit hashes. */
void fg_github_artifact_tokens(fg_strings *tokens, const char *text);

/* How much of a job's name is in an artifact's. */
struct fg_github_name_match {
	long score;	 /* it grows with the length of the job's words that are there */
	long missing;	 /* how many of them are not */
	bool all_values; /* it is a matrix job, and every value is there */
	uint64_t used;	 /* a bit for each token that is part of such a word */
};

struct fg_github_name_match fg_github_name_match(const struct fg_github_job_name *job,
						 const fg_strings *tokens);

/* Whether `token` is among the tokens that are part of none of the job's words. */
bool fg_github_token_is_unmatched(const fg_strings *tokens, struct fg_github_name_match match,
				  const char *token);

/* The job's stem, then the tokens that are not its words or numbers. The caller frees it. */
char *fg_github_artifact_kind(const struct fg_github_job_name *job, const fg_strings *tokens);

/* Whether a value of the setting job-cell or job-artifact has the form "GLOB => TEXT". */
bool fg_github_job_rule_is_valid(const char *rule);

/*
 * If a valid rule's glob matches `text`, the job's whole name, this returns the rule's right side
 * with the job's values in place of {1} to {9}; otherwise NULL. With `as_glob`, the values are
 * escaped for use in a glob. The caller frees the result.
 */
char *fg_github_job_rule_apply(const char *rule, const char *text,
			       const struct fg_github_job_name *name, bool as_glob);

#endif
