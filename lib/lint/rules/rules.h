/*
 * The lint rules; flakeguard-lint-rules(7) says what each reports. Each is called once for every
 * test in a file, with the index of the test's block, and reports through the scan. Index 0 is a
 * test whose start lies outside the text, so anything may have happened earlier in it. A rule
 * that reads the whole file, helpers too, is called once, with 0.
 *
 * To add a rule, write its function here and its patterns in lint/data/NAME.ini, and list those in
 * lint/linter.c and lint/parse/language.c.
 */
#ifndef FG_LINT_RULES_RULES_H
#define FG_LINT_RULES_RULES_H

#include "lint/rules/scan.h"

void fg_rule_sleep(struct fg_scan *scan, uint32_t test);
void fg_rule_random(struct fg_scan *scan, uint32_t test);
void fg_rule_clock(struct fg_scan *scan, uint32_t test);
void fg_rule_selector(struct fg_scan *scan, uint32_t test);
void fg_rule_overmock(struct fg_scan *scan, uint32_t test);

#endif
