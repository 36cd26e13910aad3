/*
 * What names say. GitHub gives a job no matrix values and an artifact no job, so both are read
 * from names; see "Cells" and "Artifacts" in fg-fetch(1).
 */
#ifndef FG_SERVICES_GITHUB_CELLS_H
#define FG_SERVICES_GITHUB_CELLS_H

#include "base/text.h"

#include <stdint.h>

/* "unit (Ubuntu, 3.12)" has the stem "unit", two values, and the cell "unit-Ubuntu-3.12". */
struct fg_job_name {
	char *stem, *cell;
	fg_strings values;
	fg_strings words;  /* lower-case letters and digits, longest first */
	uint64_t is_value; /* a bit for each word */
};

void fg_job_name_read(struct fg_job_name *name, const char *text);
void fg_job_name_release(struct fg_job_name *name);

/* An artifact's name as lower-case runs of letters or of digits, without any commit hash. */
void fg_artifact_tokens(fg_strings *tokens, const char *text);

struct fg_name_likeness {
	long score;	 /* 0 if no word of the job is in the artifact's name */
	long missing;	 /* words that are not */
	bool all_values; /* it is a matrix job, and every value is there */
	uint64_t used;	 /* a bit for each token that a word accounts for */
};

struct fg_name_likeness fg_name_likeness(const struct fg_job_name *job, const fg_strings *tokens);

/* Whether `token` is among those that no word accounts for. */
bool fg_token_is_spare(const fg_strings *tokens, struct fg_name_likeness likeness,
		       const char *token);

/* What a job's artifacts of one kind share across cells and runs. The caller frees it. */
char *fg_artifact_family(const struct fg_job_name *job, const fg_strings *tokens);

/* Dies unless each rule is "JOB => TEXT". */
void fg_job_rules_check(const fg_strings *rules, const char *flag);

/*
 * If the rule's glob matches `text`, its right side with the job's values for {1} to {9}; else
 * NULL. With `as_glob` the values are escaped. The caller frees it.
 */
char *fg_job_rule_apply(const char *rule, const char *text, const struct fg_job_name *name,
			bool as_glob);

#endif
