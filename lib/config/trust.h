/*
 * The table of all settings, and who may give each; see flakeguard-config(5). Anyone who can open a
 * pull request can write a checkout's files. So those files may say how tests are judged, but may
 * not make us send, reveal or destroy anything. Such a setting must come from the user: from a
 * flag, the environment or the user's own file.
 */
#ifndef FG_CONFIG_TRUST_H
#define FG_CONFIG_TRUST_H

#include "base/text.h"

enum fg_trust {
	FG_TRUST_ANYONE, /* a checkout may give any value */
	FG_TRUST_PATH,	 /* it may give a path that stays inside it */
	FG_TRUST_FOLDER, /* the same for a folder that we write to, whose links must stay inside */
	FG_TRUST_NAME,	 /* it may name one of our programs, but give no path to another */
	FG_TRUST_USER,	 /* only the user may give it */
	FG_TRUST_USER_OPTIONAL, /* the same, but a program can safely go on without it */
};

struct fg_setting {
	const char *name;
	enum fg_trust trust;
	const char *risk; /* completes "because it ..."; NULL for FG_TRUST_ANYONE */
	const char *off;  /* a value that switches it off, which anyone may give; or NULL */
};

/* The setting whose name is these `length` bytes, or NULL if no program has one. */
const struct fg_setting *fg_setting_find(const char *name, size_t length);

/* Whether a checkout's file may give it this value. */
bool fg_checkout_may_set(const struct fg_setting *setting, const char *value);

/* The variable that gives it, such as FLAKEGUARD_KEEP_DAYS. The caller frees it. */
char *fg_setting_variable(const struct fg_setting *setting);

#endif
