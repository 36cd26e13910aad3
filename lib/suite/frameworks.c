/* The table of frameworks. The first that recognises a command has it. */
#include "suite/framework.h"

extern const struct fg_framework fg_go_framework;
extern const struct fg_framework fg_jest_framework;
extern const struct fg_framework fg_mocha_framework;
extern const struct fg_framework fg_node_framework;
extern const struct fg_framework fg_playwright_framework;
extern const struct fg_framework fg_pytest_framework;
extern const struct fg_framework fg_vitest_framework;

const struct fg_framework *const fg_frameworks[] = {
	&fg_go_framework,
	&fg_jest_framework,
	&fg_mocha_framework,
	&fg_node_framework,
	&fg_playwright_framework,
	&fg_pytest_framework,
	&fg_vitest_framework,
	NULL,
};
