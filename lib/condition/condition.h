/*
 * A condition is what is changed about a run of a test to provoke a flake: its seed, clock, time
 * zone, network, load or stalls, the tests that run before it, or how often it runs. As text it is
 * a list of NAME=VALUE words, the values of the flag --under. A launcher (run/launcher.h) applies
 * it.
 */
#ifndef FG_CONDITION_CONDITION_H
#define FG_CONDITION_CONDITION_H

#include "base/text.h"

#include <stdint.h>

enum { FG_CONDITION_MAX_LOAD = 16, FG_CONDITION_MAX_COPIES = 16, FG_CONDITION_MAX_REPEAT = 1000 };

/* FG_NETWORK_CONTROL keeps the network, and is the control; see netns.h and hang_up.h. */
enum fg_condition_network {
	FG_NETWORK_AS_IS,
	FG_NETWORK_CONTROL,
	FG_NETWORK_LOOPBACK,
	FG_NETWORK_HANG_UP
};

/* A member that is zero is left as it is, so zeroed it means "alone, as it is". */
struct fg_condition {
	long seed;
	int64_t clock;	  /* milliseconds since 1970 at which the run starts */
	const char *zone; /* not owned */
	enum fg_condition_network network;
	long load;	  /* busy processes for each processor */
	long stall;	  /* milliseconds for which its processes are stopped, again and again */
	long copies;	  /* more runs of the test at the same time */
	fg_strings after; /* the tests that run first, in this order and in the same process */
	long repeat;	  /* the test runs so often in one process, and fails if any run does */
	bool separate;	  /* each test of `after` has a process of its own instead */
};

/* Parses one NAME=VALUE, which must outlive `condition`. Returns NULL, or what was expected. */
const char *fg_condition_parse(struct fg_condition *condition, const char *text);

/* Parses the values of --under in the same way. A bad one is a usage error. */
void fg_condition_parse_flags(struct fg_condition *condition, const fg_strings *words);

bool fg_condition_is_empty(const struct fg_condition *condition);

/* Add a NAME=VALUE, or " --under NAME=VALUE" quoted for a shell, for each thing that is varied. */
void fg_condition_add_words(fg_strings *words, const struct fg_condition *condition);
void fg_condition_add_flags(struct fg_buf *out, const struct fg_condition *condition);

void fg_condition_release(struct fg_condition *condition);

#endif
