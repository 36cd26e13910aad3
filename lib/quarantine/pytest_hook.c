#include "quarantine/pytest_hook.h"

#include "base/diag.h"
#include "io/files.h"

#include <stdlib.h>
#include <string.h>

#include "pytest-hook.inc"

/* The function has a name of its own, so that it cannot replace the project's pytest_configure. */
static const char loader[] =
	"# FlakeGuard: honour .flakeguard/quarantine; see flakeguard-pytest(7).\n"
	"import pytest  # noqa\n"
	"\n"
	"\n"
	"@pytest.hookimpl(specname=\"pytest_configure\")\n"
	"def pytest_configure_flakeguard(config):\n"
	"    import importlib.util\n"
	"    import pathlib\n"
	"\n"
	"    path = pathlib.Path(__file__).parent / \"" FG_PYTEST_HOOK_PATH "\"\n"
	"    spec = importlib.util.spec_from_file_location(path.stem, path)\n"
	"    hook = importlib.util.module_from_spec(spec)\n"
	"    spec.loader.exec_module(hook)\n"
	"    hook.pytest_configure(config)\n";

const char *fg_pytest_hook_text(void)
{
	return flakeguard_pytest_py;
}

char *fg_pytest_hook_loader(const char *conftest, size_t length)
{
	const char *line_end = strstr(conftest, "\r\n") ? "\r\n" : "\n";
	struct fg_buf lines = { 0 };

	if (strstr(conftest, "flakeguard_pytest"))
		return NULL;
	if (!fg_utf8_valid(conftest, length)) {
		fg_warn(FG_PYTEST_CONFTEST_PATH
			" is not UTF-8 text, so the pytest hook is not added; "
			"flakeguard-pytest(7) shows how to add it yourself");
		return NULL;
	}
	if (length)
		fg_buf_addf(&lines, "%s%s%s", conftest[length - 1] == '\n' ? "" : line_end,
			    line_end, line_end);
	for (const char *at = loader; *at; at++)
		if (*at == '\n')
			fg_buf_adds(&lines, line_end);
		else
			fg_buf_addc(&lines, *at);
	return fg_buf_take(&lines);
}

void fg_pytest_hook_install(struct fg_buf *messages, bool apply)
{
	struct fg_buf conftest = { 0 };

	if (fg_exists(FG_PYTEST_HOOK_PATH))
		return;
	if (fg_exists(FG_PYTEST_CONFTEST_PATH))
		fg_read_file(FG_PYTEST_CONFTEST_PATH, &conftest);
	char *lines = fg_pytest_hook_loader(fg_buf_text(&conftest), conftest.length);

	if (lines)
		fg_buf_addf(messages,
			    "%s: %s the pytest hook " FG_PYTEST_HOOK_PATH
			    ", and the lines that load it to " FG_PYTEST_CONFTEST_PATH "\n",
			    fg_program, apply ? "added" : "would add");
	if (lines && apply) {
		fg_buf_adds(&conftest, lines);
		fg_replace_file(FG_PYTEST_HOOK_PATH, fg_pytest_hook_text(),
				strlen(fg_pytest_hook_text()));
		fg_replace_file(FG_PYTEST_CONFTEST_PATH, conftest.data, conftest.length);
	}
	free(lines);
	fg_buf_release(&conftest);
}
