/* Gathers settings from their sources, and takes from a checkout only what trust.h allows. */
#ifndef FG_CONFIG_SOURCES_H
#define FG_CONFIG_SOURCES_H

#include "config/options.h"
#include "config/trust.h"

/* A value that a checkout asked for and may not give. */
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

/* Reads the user's own file, `config` (may be NULL) and the environment. The last one wins. */
void fg_sources_read(struct fg_sources *sources, const struct fg_option *options,
		     const char *config);

/* Called once the flags are assigned. It dies of what was refused, and releases `sources`. */
void fg_sources_finish(struct fg_sources *sources);

#endif
