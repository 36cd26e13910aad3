/*
 * Reads a program's settings from all their sources, for options.c: the user's own file, the file
 * of --config, and the environment. From a file in a checkout it takes only what trust.h allows.
 */
#ifndef FG_CONFIG_SOURCES_H
#define FG_CONFIG_SOURCES_H

#include "config/option_table.h"
#include "config/trust.h"

/*
 * A setting that may have to be refused once the flags are known: a value that a checkout's file
 * has no right to give, or a default path that may lead out of the checkout.
 */
struct fg_refusal {
	const struct fg_option *option;
	char *value;
	char *place;	       /* "FILE:LINE", or NULL if the value is the option's default */
	const char *unchanged; /* for a default, the pointer that the option held */
	bool in_force;	       /* the user gave the same value, so the line asks for nothing */
};

struct fg_sources {
	FG_ARRAY(struct fg_refusal) refusals;
};

/* Assigns the options from those three in turn, so the last wins. `config` may be NULL. */
void fg_sources_read(struct fg_sources *sources, const struct fg_option *options,
		     const char *config);

/* Call it after assigning the flags. It dies or warns of each refusal that still stands. */
void fg_sources_finish(struct fg_sources *sources);

#endif
