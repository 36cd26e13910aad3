/* Turns a log that has been read into the output of fg-cause: a `log` record, or rows. */
#ifndef FG_CAUSE_LOG_RECORD_H
#define FG_CAUSE_LOG_RECORD_H

#include "cause/jobs.h"
#include "cause/log/log.h"
#include "cause/rules/rules.h"

/* The caller deletes the record. `job` is NULL for a log that no manifest lists. */
cJSON *fg_log_record(struct fg_rules *rules, const struct fg_log *log, const char *path,
		     const struct fg_listed_job *job, fg_time as_of);

/* Prints a row of observations for each failed test that the log names. */
void fg_print_failed_tests(const struct fg_log *log, const struct fg_job_values *job);

#endif
