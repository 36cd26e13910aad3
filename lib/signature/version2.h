/*
 * Version 2 of the signature (signature.h): the error, and the statement or function that it came
 * from. It is a stored format and may never change. pipelines/hooks/pytest_signature.py does the
 * same.
 */
#ifndef FG_SIGNATURE_VERSION2_H
#define FG_SIGNATURE_VERSION2_H

#include "base/buf.h"

/*
 * Adds the text that is hashed, a fact to a line, for one failure. The caller has redacted the
 * secrets in `message`, but not in `detail`, which may be "". Redacting is slow, so only the lines
 * of it that are used are redacted here.
 */
void fg_signature_v2_text(struct fg_buf *out, const char *message, const char *detail);

#endif
