/* Reads the results, manifests and logs that judge.c is given. */
#ifndef FG_JUDGE_INPUT_H
#define FG_JUDGE_INPUT_H

#include "judge/judge.h"
#include "judge/logs.h"
#include "store/tables/baseline.h"
#include "store/tables/reader.h"

/*
 * Fills and arranges the history. `tables` are the store's, or empty. The segments that `baseline`
 * covers are left unread, unless it is NULL.
 */
void fg_judge_read(struct fg_history *history, struct fg_judge_logs *logs,
		   const struct fg_judge_input *input, const struct fg_store_reader *tables,
		   const struct fg_baseline *baseline, const char *mainlines);

#endif
