/*
 * GitHub Actions workflow commands: log lines such as "::error file=a.py::message", which the CI
 * runner obeys. fg-screen and fg-lint print them as annotations. Everything else that prints
 * untrusted text must keep it from being taken for one.
 */
#ifndef FG_RENDER_TEXT_WORKFLOW_H
#define FG_RENDER_TEXT_WORKFLOW_H

#include <stdbool.h>
#include <stdio.h>

/* Whether the runner might take a line that starts with `text` for a command. */
bool fg_workflow_is_command(const char *text);

/*
 * Writes `text` as part of a command, percent-encoding the characters in `reserved`. That is "%"
 * for a command's message, and "%:," for the value of a property.
 */
void fg_workflow_put_escaped(FILE *log, const char *text, const char *reserved);

#endif
