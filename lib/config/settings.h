/* Reads and writes the settings file, which is INI; see flakeguard-config(5). */
#ifndef FG_CONFIG_SETTINGS_H
#define FG_CONFIG_SETTINGS_H

#include "config/option_table.h"

/*
 * Assigns this program's keys, passes over other programs' keys, and dies on any other. It trusts
 * the file, so a program reads its own settings through fg_parse_command() instead.
 */
void fg_settings_read(const char *path, const struct fg_option *options);

/* The same, but it assigns only the values for which `admit`, if not NULL, returns true. */
typedef bool fg_settings_filter(void *context, const struct fg_option *option, const char *value,
				const char *path, long line);
void fg_settings_read_some(const char *path, const struct fg_option *options,
			   fg_settings_filter *admit, void *context);

/* Prints the settings' current values as a file that fg_settings_read() accepts. */
void fg_settings_print(const struct fg_option *options);

#endif
