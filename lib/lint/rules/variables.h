/*
 * A symbol table for the lint rules' simple data-flow analysis. It maps the name of each variable
 * in a test to a number whose meaning is the rule's own, such as "holds a mock". FG_NONE means that
 * nothing is known.
 */
#ifndef FG_LINT_RULES_VARIABLES_H
#define FG_LINT_RULES_VARIABLES_H

#include "base/alloc.h"
#include "base/map.h"
#include "lint/parse/span.h"

/* Zero it to start. */
struct fg_variables {
	struct fg_map names;
	FG_ARRAY(uint32_t) values;
};

/* Sets every variable in `names`, such as the left side of an assignment. */
void fg_variables_set(struct fg_variables *variables, struct fg_span names, uint32_t value);
uint32_t fg_variables_get(const struct fg_variables *variables, struct fg_span name);

/* The value of the first variable in `code` that has one. */
uint32_t fg_variables_first_in(const struct fg_variables *variables, struct fg_span code);
void fg_variables_release(struct fg_variables *variables);

#endif
