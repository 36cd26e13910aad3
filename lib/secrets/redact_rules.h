/* Finds secrets by the rules of redact_rules.txt. Only redact.c needs this. */
#ifndef FG_SECRETS_REDACT_RULES_H
#define FG_SECRETS_REDACT_RULES_H

#include <stdbool.h>
#include <stddef.h>

/* A set of rules, with a bit for each. They are applied from the lowest bit up. */
typedef unsigned fg_secret_rules;

/*
 * The rules that may match `text`. Each rule lists hints: strings of three characters, one of which
 * is in every match. This looks only for those. For most text it finds none.
 */
fg_secret_rules fg_secret_rules_for(const char *text);

/* The rules for secrets that have a shape of their own. */
fg_secret_rules fg_credential_rules(void);

/* Calls `found` with the place of each secret that one rule finds, from left to right. */
void fg_find_secrets(unsigned rule, const char *text, size_t length,
		     void (*found)(void *context, size_t start, size_t end), void *context);

/* Whether a part, which is a named piece of pattern in that file, matches anywhere in `text`. */
bool fg_secret_part_matches(const char *name, const char *text);

#endif
