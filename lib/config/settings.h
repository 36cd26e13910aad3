/* The INI file behind --config; see flakeguard-config(5). */
#ifndef FG_CONFIG_SETTINGS_H
#define FG_CONFIG_SETTINGS_H

#include "config/options.h"

/*
 * Assigns this program's keys, passes over other programs' keys, and dies on any other. It trusts
 * the file, so a program's own settings come through sources.h instead.
 */
void fg_settings_read(const char *path, const struct fg_option *options);

/* The same, but it assigns only the values for which `admit`, if not NULL, returns true. */
typedef bool fg_settings_filter(void *context, const struct fg_option *option, const char *value,
				const char *path, long line);
void fg_settings_read_some(const char *path, const struct fg_option *options,
			   fg_settings_filter *admit, void *context);

/* Prints the settings' current values as a file that fg_settings_read() accepts. */
void fg_settings_print(const struct fg_option *options);

/* Adds the option's current value; nothing for a list, or for text or a time that is not set. */
void fg_setting_value(const struct fg_option *option, struct fg_buf *out);

#endif
