/* Finds one report's tests among those of others, whose formats spell the ids differently. */
#ifndef FG_REPORTS_CONVERT_PAIRING_H
#define FG_REPORTS_CONVERT_PAIRING_H

#include "base/map.h"
#include "reports/report.h"

/* What a report said of its tests, kept small enough to outlive it. The caller releases `rows`. */
struct fg_roll {
	struct fg_buf rows;
	uint64_t job;
	fg_time time;
	int format;
};

struct fg_roll fg_roll_of(const struct fg_results *report, uint64_t job);

struct fg_offered;

struct fg_namesakes {
	FG_ARRAY(struct fg_offered) tests;
	size_t next; /* where to look first: formats mostly agree on the order */
};

/* Zero it to start. It points into the rolls that it is offered. */
struct fg_pairing {
	struct fg_map keys;
	FG_ARRAY(struct fg_namesakes) namesakes; /* by key */
};

enum fg_likeness {
	FG_DISTINCT,
	FG_ALIKE,  /* half of its tests have a partner */
	FG_REPEAT, /* nine in ten have, and so has every failure */
};

void fg_pairing_offer(struct fg_pairing *pairing, const struct fg_roll *roll);

/* A repeat uses up its partners, for other reports in its own format. */
enum fg_likeness fg_pairing_try(struct fg_pairing *pairing, const struct fg_roll *roll);
void fg_pairing_release(struct fg_pairing *pairing);

#endif
