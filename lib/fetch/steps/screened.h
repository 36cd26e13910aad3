/*
 * Copies the records of fg-screen(1) that CI jobs have uploaded as artifacts. A job for a pull
 * request has no token that can open tickets, so it leaves its records for the next sweep to act
 * on.
 */
#ifndef FG_FETCH_STEPS_SCREENED_H
#define FG_FETCH_STEPS_SCREENED_H

#include "fetch/context/history.h"

/* Copies those of recent, trusted runs into the store, while requests can be spared. */
void fg_fetch_screened(struct fg_fetch_history *history);

#endif
