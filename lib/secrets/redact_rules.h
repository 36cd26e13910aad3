/*
 * Finds secrets by the regular expressions in redact_rules.txt, whose first lines explain its
 * format. Only redact.c needs this. Any thread may call it.
 */
#ifndef FG_SECRETS_REDACT_RULES_H
#define FG_SECRETS_REDACT_RULES_H

#include <stdbool.h>
#include <stddef.h>

/*
 * A set of rules as a bit mask: bit N stands for the rule with index N, in the order of the file.
 */
typedef unsigned fg_secret_rules;

/*
 * The rules that may match `text`. Each rule lists hints: strings of three characters, one of which
 * is in every match. This looks only for those. For most text it finds none.
 */
fg_secret_rules fg_secret_rules_for(const char *text);

/*
 * The rules for secrets that can be recognised without their surroundings, such as a GitHub token
 * by its prefix. The others rely on context, such as "password=".
 */
fg_secret_rules fg_credential_rules(void);

/*
 * Calls `found` with the byte range [start, end) of each secret that one rule finds, from left to
 * right. `rule` is an index, not a mask, of a rule in a set that one of the functions above
 * returned.
 */
void fg_find_secrets(unsigned rule, const char *text, size_t length,
		     void (*found)(void *context, size_t start, size_t end), void *context);

/*
 * Whether the pattern that the file defines as "part NAME" matches anywhere in `text`. There must
 * be a part with this `name`.
 */
bool fg_secret_part_matches(const char *name, const char *text);

#endif
