/*
 * One table per program drives its flags, its settings and --help.
 *
 * An FG_SETTING is a flag that is also a key of the --config file. All programs share that file, so
 * each setting also has a row in trust.c, which says who may give it; a key with no row is an
 * error. A target's value before parsing is its default.
 */
#ifndef FG_CONFIG_OPTIONS_H
#define FG_CONFIG_OPTIONS_H

#include "base/text.h"
#include "base/timestamp.h"

#define FG_CONFIG_PATH ".flakeguard/config"

enum fg_option_type {
	FG_OPTION_FLAG,	 /* bool; takes no value, or =yes or =no */
	FG_OPTION_TEXT,	 /* const char * */
	FG_OPTION_LIST,	 /* fg_strings; may repeat, and flags add to the settings' values */
	FG_OPTION_COUNT, /* long, zero or more */
	FG_OPTION_SHARE, /* double from 0 to 1 */
	FG_OPTION_TIME,	 /* fg_time */
};

struct fg_option {
	const char *name;
	void *target;
	const char *value_name, *help; /* with no `help`, --help leaves it out */
	enum fg_option_type type;
	bool setting;
	bool keeps_repeats; /* a list keeps a value that it already has */
	char letter;	    /* for a short form; the last, optional argument of FG_OPTION */
};

/* The _Generic selections make a target of the wrong type a compile error. */
#define FG_TARGET_FLAG(target) _Generic(target, bool * : (target))
#define FG_TARGET_TEXT(target) _Generic(target, const char ** : (target))
#define FG_TARGET_LIST(target) _Generic(target, fg_strings * : (target))
#define FG_TARGET_COUNT(target) _Generic(target, long * : (target))
#define FG_TARGET_SHARE(target) _Generic(target, double * : (target))
#define FG_TARGET_TIME(target) _Generic(target, fg_time * : (target))

/* FG_OPTION(COUNT, "runs", &runs, "N", "how many times", .letter = 'n') */
#define FG_OPTION(kind, flag, pointer, value, ...)                                                 \
	{                                                                                          \
		.name = (flag), .type = FG_OPTION_##kind, .target = FG_TARGET_##kind(pointer),     \
		.value_name = (value), .help = __VA_ARGS__                                         \
	}
#define FG_SETTING(kind, flag, pointer, value, text)                                               \
	FG_OPTION(kind, flag, pointer, value, text, .setting = true)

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
 * Flags may come before or after operands, and win over the settings file. It answers --help,
 * --version and --print-config itself, and dies on misuse.
 */
struct fg_args fg_parse_command(const struct fg_command *command, int argc, char **argv);

/* The operands, or standard input if there are none. */
const char *const *fg_input_paths(const struct fg_args *args);

/* Dies with the message and a pointer to --help. */
_Noreturn void fg_usage_error(const char *format, ...) FG_PRINTF(1, 2);

/* Stores `value` in the option's target. Returns NULL, or what was expected instead. */
const char *fg_option_assign(const struct fg_option *option, const char *value);

#endif
