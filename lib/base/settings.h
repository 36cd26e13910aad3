/* The INI file behind --config; see flakeguard-config(5). */
#ifndef FG_BASE_SETTINGS_H
#define FG_BASE_SETTINGS_H

#include "base/options.h"

/* Assigns this program's keys, passes over other programs' keys, and dies on any other. */
void fg_settings_read(const char *path, const struct fg_option *options);

/* Whether any program has a setting whose name is these `length` bytes. */
bool fg_is_setting(const char *name, size_t length);

/* Prints the settings' current values as a file that fg_settings_read() accepts. */
void fg_settings_print(const struct fg_option *options);

/* Adds the option's current value; nothing for a list, or for text or a time that is not set. */
void fg_setting_value(const struct fg_option *option, struct fg_buf *out);

#endif
