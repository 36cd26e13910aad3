/*
 * Deduplication, the last step of a batch (batch.h). It drops the incoming rows that are already
 * stored, removed by `fg-store forget` or older than the pruning cutoff, and deletes the stored
 * rows that incoming ones supersede. Only batch.c calls it.
 */
#ifndef FG_INGEST_DEDUPE_H
#define FG_INGEST_DEDUPE_H

#include "ingest/batch.h"

/* Consumes the batch's `written` segments, and changes its update and its counts. */
void fg_dedupe(struct fg_batch *batch);

#endif
