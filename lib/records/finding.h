/*
 * A finding is what fg-audit or fg-scan learned of one test by running it: a condition under which
 * it fails, and how. The store keeps each test's latest (store/jsonl/findings.h), and a `test`
 * record may carry one as its key `finding`. flakeguard-records(5) defines the keys.
 *
 * A finding may come from a remote or a checkout, so it is data. Parse `under` before using it, and
 * never run `runner`, `runner_command`, `arguments` or `reproduce` on a finding's word alone.
 *
 * The struct owns nothing. After reading, its strings and lists are in the reader's arena.
 */
#ifndef FG_RECORDS_FINDING_H
#define FG_RECORDS_FINDING_H

#include "base/buf.h"
#include "records/schema.h"

#define FG_FINDING_KEY "finding"

struct fg_finding {
	const char *test, *file;
	const char *by; /* the program: "fg-audit" or "fg-scan" */
	fg_time time;
	const char *commit;
	bool dirty; /* the tree differed from that commit */

	/* How the test was run: a runner with its arguments, or no runner and a command with {}. */
	const char *runner;
	fg_text_list arguments;
	const char
		*runner_command; /* the FLAKEGUARD_RUNNER_COMMAND that the runner needs, if any */

	const char *axis;    /* the cause; empty if the test fails by itself, for no known reason */
	const char *detail;  /* a sentence on what was seen, or nothing */
	fg_text_list under;  /* the condition, as values of --under; none means alone, as it is */
	long failures, runs; /* under the condition */
	long control_failures, control_runs; /* without it */

	const char *message, *signature; /* of the failure under the condition */
	fg_text_list polluters;		 /* the tests that make it fail by running first */
	const char *reproduce;		 /* for other tools; we show fg_finding_add_command() */
};

extern const struct fg_schema fg_finding_schema;

/* Reads the record's key `finding`. Returns false if it is missing, malformed or another test's. */
bool fg_finding_of_record(const cJSON *record, struct fg_finding *finding, struct fg_arena *arena);

/* The program that shows the failure: fg-audit if that takes a condition, else fg-rerun. */
const char *fg_finding_reproducer(const struct fg_finding *finding);

/*
 * Adds a shell command on one line that runs `program`, such as "fg-audit", on the finding's test
 * under its condition. `flags` is added as it is, after the program. Every other word is quoted.
 */
void fg_finding_add_command(struct fg_buf *out, const struct fg_finding *finding,
			    const char *program, const char *flags);

#endif
