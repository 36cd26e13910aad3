/*
 * Spells a test's title as its framework's JUnit report would, for the readers of JSON reports. A
 * test must have one id whichever format it comes in, and stores and quarantine lists hold the
 * JUnit spelling. XML changes control characters and white space in an attribute.
 */
#ifndef FG_FORMATS_JUNIT_TITLE_H
#define FG_FORMATS_JUNIT_TITLE_H

#include "base/buf.h"

/* Which framework's reporter writes the XML; each has its own way with control characters. */
enum fg_xml_writer { FG_JEST_XML, FG_VITEST_XML, FG_MOCHA_XML, FG_PLAYWRIGHT_XML, FG_RSPEC_XML };

/* Changes `text` in place, and returns it. */
const char *fg_junit_title(struct fg_buf *text, enum fg_xml_writer writer);

#endif
