/*
 * Holds: the records whose action a language model has postponed for a person to review. A hold
 * expires some days after it began, and fg-ask reads that date from its own earlier output. So
 * fg-store keeps the held records of that output, in one file for each pipeline, such as
 * "fg-sweep".
 */
#ifndef FG_STORE_JSONL_HOLDS_H
#define FG_STORE_JSONL_HOLDS_H

/*
 * Replaces the pipeline's holds by those among the records in `paths`, which ends with NULL. The
 * caller holds the store's lock. Errors end the program, and leave the file as it was.
 */
void fg_held_records_save(const char *store, const char *pipeline, const char *const *paths);

#endif
