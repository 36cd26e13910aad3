/* The table of frameworks. The first that recognises a command has it. */
#include "suite/framework.h"

extern const struct fg_framework fg_go_framework;
extern const struct fg_framework fg_pytest_framework;

const struct fg_framework *const fg_frameworks[] = {
	&fg_go_framework,
	&fg_pytest_framework,
	NULL,
};
