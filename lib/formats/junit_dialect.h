/*
 * The dialects of JUnit XML. The format has no standard, so what an entry means can depend on the
 * runner that wrote it; flakeguard-reports(5) lists the oddities.
 */
#ifndef FG_FORMATS_JUNIT_DIALECT_H
#define FG_FORMATS_JUNIT_DIALECT_H

#include "formats/common/xml.h"
#include "records/observation.h"

enum fg_dialect { FG_ANY_RUNNER, FG_PYTEST, FG_GRADLE, FG_GO, FG_NODE, FG_PLAYWRIGHT, FG_XCODE };

/* From a testsuite or testsuites element, its name, and the dialect of the one around it. */
enum fg_dialect fg_dialect_of(const struct fg_xml_element *suite, const char *name,
			      enum fg_dialect outer);

/* Whether a failed entry is a runner's way to say that tests could not load, build or finish. */
bool fg_stands_for_missing_tests(const char *classname, const char *name, enum fg_dialect dialect);

/*
 * Whether prove's "Dubious, test returned N" says only that `failed` tests failed. Perl's libraries
 * exit with that number, and others with 1.
 */
bool fg_perl_status_is_explained(const char *complaint, long failed);

/* Whether the TAP that a JUnit report quotes has a plan. A script that died early has none. */
bool fg_quotes_tap_plan(const char *output);

/* What the `status` or `result` attribute of a testcase means, in the dialects that have one. */
enum fg_status fg_case_status(const char *word, enum fg_status otherwise);

#endif
