/*
 * Version 1 of the signature: a hash of the start of a message, with the parts that vary masked.
 * It is a stored format and may never change. Since it ignores where a test failed, it is also what
 * finds one error in many tests, and what names the error line of a log.
 */
#ifndef FG_SIGNATURE_VERSION1_H
#define FG_SIGNATURE_VERSION1_H

#include "base/buf.h"

struct fg_signature {
	char text[20]; /* the version, a colon and 16 hexadecimal digits */
};

/* Secrets are redacted first, by pattern alone, so that every machine gives the same result. */
struct fg_signature fg_signature_v1(const char *message);

/* The same for the text as it stands, with any secrets. */
struct fg_signature fg_signature_v1_as_is(const char *message);

/* Adds the text that fg_signature_v1() hashes. */
void fg_buf_add_masked(struct fg_buf *out, const char *message);

/* The rest is for version2.c, which builds on the same steps. */

/* What follows the frames of a Python traceback; any other message, whole. */
const char *fg_signature_skip_traceback(const char *message);

/*
 * Adds the first line of `at` that is not blank, without colours. A line that ends in a colon is
 * joined to the next.
 */
void fg_signature_add_first_line(struct fg_buf *first_line, const char *at);

/*
 * Adds one line, with "#" for its numbers, dates and ids, and without packages and folders.
 * `masked` must start empty.
 */
void fg_signature_mask_line(struct fg_buf *masked, const char *text);

/* Hashes masked text into a signature of version 1 or 2. */
struct fg_signature fg_signature_hash(int version, const struct fg_buf *text);

#endif
