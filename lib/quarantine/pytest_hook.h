/*
 * Installs the pytest hook, the plugin that makes pytest obey the quarantine list. That takes two
 * files in the user's project: the plugin itself, and a few lines in conftest.py that load it.
 * fg-act adds them along with a quarantine. See flakeguard-pytest(7).
 */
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

/*
 * Adds both to the working folder if it lacks them, and says so in `messages`. Unless `apply`, it
 * only says that it would.
 */
void fg_pytest_hook_install(struct fg_buf *messages, bool apply);

#endif
