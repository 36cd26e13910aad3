/* The last step of a batch: deciding which of its rows the store takes, and which they replace. */
#ifndef FG_INGEST_DEDUPE_H
#define FG_INGEST_DEDUPE_H

#include "ingest/batch.h"

/* Takes the batch's `written` segments, and changes its update and its counts. */
void fg_dedupe(struct fg_batch *batch);

#endif
