/* What is varied in a run of a test, and its spelling as values of fg-audit --under. */
#ifndef FG_AUDIT_UNDER_H
#define FG_AUDIT_UNDER_H

#include "base/buf.h"

#include <stdint.h>

enum { FG_MOST_LOAD = 16, FG_MOST_COPIES = 16 };

/* FG_NETWORK_KEPT is the control: all that it takes to cut the network, but for the cut. */
enum fg_network { FG_NETWORK_AS_IS, FG_NETWORK_KEPT, FG_NETWORK_LOOPBACK };

/* Zero varies nothing. */
struct fg_under {
	long seed;
	int64_t clock;	  /* milliseconds since 1970 at which the run starts */
	const char *zone; /* not owned */
	enum fg_network network;
	long load;   /* busy processes for each processor */
	long copies; /* more runs of the test at the same time */
};

/* Takes in one NAME=VALUE, which must outlive `under`. Returns NULL, or what was expected. */
const char *fg_under_parse(struct fg_under *under, const char *text);

/* Adds " --under NAME=VALUE" for each thing that is varied. */
void fg_under_add_flags(struct fg_buf *out, const struct fg_under *under);

#endif
