/* The files that add the pytest hook to a project; see flakeguard-pytest(7). */
#ifndef FG_QUARANTINE_PYTEST_HOOK_H
#define FG_QUARANTINE_PYTEST_HOOK_H

#include "base/buf.h"

#include <stdbool.h>

#define FG_PYTEST_HOOK_PATH ".flakeguard/flakeguard_pytest.py"
#define FG_PYTEST_CONFTEST_PATH "conftest.py"

/* The text of FG_PYTEST_HOOK_PATH. */
const char *fg_pytest_hook_text(void);

/*
 * For a project that lacks FG_PYTEST_HOOK_PATH: the lines to put after the bytes of its
 * conftest.py, which the caller frees. NULL if it loads a copy of its own or cannot be edited; then
 * add neither file.
 */
char *fg_pytest_hook_loader(const char *conftest, size_t length);

/* Adds both to the working folder if it lacks them, or only tells `story` that it would. */
void fg_pytest_hook_install(struct fg_buf *story, bool apply);

#endif
