/* go test, alone or under gotestsum. */
#include "suite/framework.h"

const struct fg_framework fg_go_framework = {
	.name = "go",
	.programs = (const char *const[]){ "go test", NULL },
};
