/*
 * The records whose action a language model is holding back for review. A hold expires some days
 * after it began, so fg-ask needs its last output to learn when that was. fg-store keeps that part
 * of it, separately for each pipeline.
 */
#ifndef FG_STORE_JSONL_HOLDS_H
#define FG_STORE_JSONL_HOLDS_H

/*
 * Replaces the pipeline's holds by those among the records in `paths`, which ends with NULL. The
 * caller holds the store's lock. Errors end the program, and leave the file as it was.
 */
void fg_held_records_save(const char *store, const char *pipeline, const char *const *paths);

#endif
