/*
 * Retention of log records: what fg-cause found in the logs of failed CI jobs. The store keeps
 * those of the newest 2,000 jobs, so that a later search can find similar failures. fg-store calls
 * this for fg-triage.
 */
#ifndef FG_STORE_JSONL_LOGS_H
#define FG_STORE_JSONL_LOGS_H

/*
 * Adds the log records in `paths`, which ends with NULL, and ignores other records. A job's new
 * record replaces its old one. The caller holds the store's lock. Errors end the program, and leave
 * the file as it was.
 */
void fg_log_records_add(const char *store, const char *const *paths);

#endif
