/*
 * Finds the earlier failures in a store whose text is most like a given failure's, and what became
 * of them. fg-cause and fg-explain list them as `cause.similar`.
 */
#ifndef FG_CAUSE_SIMILAR_SIMILAR_H
#define FG_CAUSE_SIMILAR_SIMILAR_H

#include "io/json.h"

struct fg_similar;

/*
 * Reads the store's failed observations, the log records that fg-triage kept there, and its tickets
 * and ledger. It takes no lock and writes nothing. A store that does not exist holds no failure.
 */
struct fg_similar *fg_similar_open(const char *store);

/*
 * Sets `cause.similar` on a `log` or `test` record that already has its `cause`, unless nothing is
 * alike. Neither the record's own job or test nor anything later than it is listed.
 */
void fg_similar_add(struct fg_similar *similar, cJSON *record);

void fg_similar_close(struct fg_similar *similar);

#endif
