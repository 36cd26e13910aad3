/*
 * A variation is what fg-audit changes about one run of a test: its seed, clock, time zone, network
 * or load. This file also converts it to and from the values of the flag --under.
 */
#ifndef FG_AUDIT_VARY_VARIATION_H
#define FG_AUDIT_VARY_VARIATION_H

#include "base/buf.h"

#include <stdint.h>

enum { FG_VARIATION_MAX_LOAD = 16, FG_VARIATION_MAX_COPIES = 16 };

/* FG_NETWORK_CONTROL keeps the network, and is the control for FG_NETWORK_LOOPBACK; see netns.h. */
enum fg_variation_network { FG_NETWORK_AS_IS, FG_NETWORK_CONTROL, FG_NETWORK_LOOPBACK };

/* A member that is zero is left as it is. */
struct fg_variation {
	long seed;
	int64_t clock;	  /* milliseconds since 1970 at which the run starts */
	const char *zone; /* not owned */
	enum fg_variation_network network;
	long load;   /* busy processes for each processor */
	long copies; /* more runs of the test at the same time */
};

/* Parses one NAME=VALUE, which must outlive `variation`. Returns NULL, or what was expected. */
const char *fg_variation_parse(struct fg_variation *variation, const char *text);

/* Adds " --under NAME=VALUE" for each thing that is varied. */
void fg_variation_add_flags(struct fg_buf *out, const struct fg_variation *variation);

#endif
