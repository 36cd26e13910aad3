/* The sentences that explain a verdict. Each number in them stands in the record. */
#ifndef FG_CLASSIFY_WHY_H
#define FG_CLASSIFY_WHY_H

#include "io/json.h"

/* Adds one sentence, after a space if there are others. */
void fg_say(struct fg_buf *why, const char *format, ...) FG_PRINTF(2, 3);

void fg_why_change(struct fg_buf *why, const cJSON *record);
void fg_why_flake(struct fg_buf *why, const cJSON *record);
void fg_why_confined(struct fg_buf *why, const cJSON *record);
void fg_why_clean(struct fg_buf *why, const cJSON *record);
void fg_why_failures(struct fg_buf *why, const cJSON *record);

/* What else a reader should know, whatever the verdict: incidents, company, absence. */
void fg_why_asides(struct fg_buf *why, const cJSON *record);

#endif
