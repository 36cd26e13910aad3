/*
 * The last three sections of an explanation: the test's verdict, the gate's decision, and what
 * would change them. sections.c lists them.
 */
#ifndef FG_EXPLAIN_DECISION_H
#define FG_EXPLAIN_DECISION_H

#include "explain/writer.h"

void fg_explain_verdict(struct fg_explain_writer *writer);
void fg_explain_decision(struct fg_explain_writer *writer);

/* The rules of lib/classify and lib/gate in reverse. A new verdict or reason needs a case here. */
void fg_explain_outlook(struct fg_explain_writer *writer);

#endif
