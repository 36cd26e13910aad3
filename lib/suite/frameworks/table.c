
#include "suite/frameworks/table.h"

extern const struct fg_framework fg_bats_framework;
extern const struct fg_framework fg_cargo_framework;
extern const struct fg_framework fg_ctest_framework;
extern const struct fg_framework fg_go_framework;
extern const struct fg_framework fg_gradle_framework;
extern const struct fg_framework fg_jest_framework;
extern const struct fg_framework fg_maven_framework;
extern const struct fg_framework fg_mocha_framework;
extern const struct fg_framework fg_node_framework;
extern const struct fg_framework fg_playwright_framework;
extern const struct fg_framework fg_prove_framework;
extern const struct fg_framework fg_pytest_framework;
extern const struct fg_framework fg_rspec_framework;
extern const struct fg_framework fg_vitest_framework;

const struct fg_framework *const fg_frameworks[] = {
	&fg_bats_framework,	  &fg_cargo_framework,	&fg_ctest_framework,
	&fg_go_framework,	  &fg_gradle_framework, &fg_jest_framework,
	&fg_maven_framework,	  &fg_mocha_framework,	&fg_node_framework,
	&fg_playwright_framework, &fg_prove_framework,	&fg_pytest_framework,
	&fg_rspec_framework,	  &fg_vitest_framework, NULL,
};
