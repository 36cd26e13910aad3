/*
 * The table in which a program declares its options. The one table drives the parsing of flags, the
 * reading of settings and --help. A variable's value before parsing is its default.
 *
 * An FG_OPTION is only a flag. An FG_SETTING is also a key of the settings file, which all programs
 * share; it needs a row in trust.c, which says who may give it.
 */
#ifndef FG_CONFIG_OPTION_TABLE_H
#define FG_CONFIG_OPTION_TABLE_H

#include "base/text.h"
#include "base/timestamp.h"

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

/* Stores `value` in the option's target. Returns NULL, or what was expected instead. */
const char *fg_option_assign(const struct fg_option *option, const char *value);

/* Adds the option's current value; nothing for a list, or for text or a time that is not set. */
void fg_setting_value(const struct fg_option *option, struct fg_buf *out);

#endif
