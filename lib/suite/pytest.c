/* pytest, whose evidence comes from the plugin pipelines/lib/flakeguard_evidence.py. */
#include "suite/framework.h"

const struct fg_framework fg_pytest_framework = {
	.name = "pytest",
	.programs = (const char *const[]){ "pytest", "py.test", "pytest-3", NULL },
};
