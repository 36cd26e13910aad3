/*
 * Parses a program's command line. Every main() in bin/ describes itself in a struct fg_command,
 * with a table of options (see option_table.h), and calls fg_parse_command().
 */
#ifndef FG_CONFIG_OPTIONS_H
#define FG_CONFIG_OPTIONS_H

#include "config/option_table.h"

#define FG_CONFIG_PATH ".flakeguard/config"

struct fg_command {
	const char *name;
	const char *operands; /* for the usage line: "[FILE...]" */
	const char *summary, *example;
	const struct fg_option *options; /* ends with { 0 } */
	const char *usual_config; /* read if it exists and --config names no other; or NULL */
	bool runs_command;	  /* what follows "--" is a command, not more operands */
};

/* Both lists end with NULL and live as long as the program. */
struct fg_args {
	const char *const *operands;
	size_t count;
	char **command;	    /* NULL if there is none */
	const char *config; /* the settings file that was read, or NULL */
};

/*
 * Sets the options' variables from the settings (see sources.h) and then from the flags, which may
 * come before or after the operands. It answers --help, --version and --print-config itself, and
 * dies on misuse.
 */
struct fg_args fg_parse_command(const struct fg_command *command, int argc, char **argv);

/* The operands, or standard input if there are none. */
const char *const *fg_input_paths(const struct fg_args *args);

/* Dies with the message and a pointer to --help. It is for bin/, which owns the flags. */
_Noreturn void fg_usage_error(const char *format, ...) FG_PRINTF(1, 2);

#endif
