/*
 * An explanation of a test is a list of sections, each made of lines of plain text. A person and a
 * language model read the same lines. The model's only tools are requests for further sections, so
 * no tool can change anything.
 */
#ifndef FG_EXPLAIN_SECTIONS_H
#define FG_EXPLAIN_SECTIONS_H

#include "explain/writer.h"

struct fg_explain_section {
	const char *name; /* its key in JSON output, and its name as a tool */
	const char *title;
	void (*write)(struct fg_explain_writer *writer);
	bool tool; /* a model gets it only by asking */
};

/* In the order in which they are shown. The list ends with a NULL name. */
extern const struct fg_explain_section fg_explain_sections[];

/* The section's lines, or none if it has nothing to say. The caller releases them. */
fg_strings fg_explain_section_lines(const struct fg_explain_section *section,
				    const struct fg_explain_context *context, bool full);

#endif
