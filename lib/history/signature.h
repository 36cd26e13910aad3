/*
 * A failure's signature: a hash of its message with the parts that vary masked. Quarantine lines
 * and tickets store signatures, so version 1 may never change; a better masking is version 2.
 */
#ifndef FG_HISTORY_SIGNATURE_H
#define FG_HISTORY_SIGNATURE_H

#include "base/buf.h"

struct fg_signature {
	char text[20]; /* "1:" and 16 hexadecimal digits */
};

/* Secrets are cleared first, by shape alone, so raw and cleared text agree on every machine. */
struct fg_signature fg_signature(const char *message);

/*
 * Each signature under which a list or a store may know a raw message: fg_signature(); that of the
 * text as a store keeps it, without the values of this process's secret variables; and that of the
 * text with its secrets, which release 0.1 wrote. For most messages the three are equal.
 */
struct fg_known_signatures {
	struct fg_signature items[3];
};

struct fg_known_signatures fg_known_signatures(const char *message);

/* The signature of a message that fg_buf_add_masked() has masked. */
struct fg_signature fg_masked_signature(const struct fg_buf *masked);

/* Adds the text that is hashed; flakeguard-verdicts(7) lists what it leaves out. */
void fg_buf_add_masked(struct fg_buf *out, const char *message);

#endif
