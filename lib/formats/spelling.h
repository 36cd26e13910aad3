/*
 * A test has one id whether it comes from its framework's JSON or from its JUnit report. Stores and
 * quarantine lists hold the JUnit spelling, so these give a title what a trip through XML would.
 */
#ifndef FG_FORMATS_SPELLING_H
#define FG_FORMATS_SPELLING_H

#include "base/buf.h"

/* Which framework's reporter writes the XML; each has its own way with control characters. */
enum fg_xml_writer { FG_JEST_XML, FG_VITEST_XML, FG_MOCHA_XML, FG_PLAYWRIGHT_XML, FG_RSPEC_XML };

/* Changes `text` in place, and returns it. */
const char *fg_spell_as_attribute(struct fg_buf *text, enum fg_xml_writer writer);

#endif
