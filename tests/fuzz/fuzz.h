/*
 * What the harnesses share. Our parsers end the program on bad input, so each part of a harness
 * runs as an attempt: there the linker turns fg_die() into a jump back, after which the memory,
 * archives and descriptors that the attempt still holds are released.
 */
#ifndef FG_TESTS_FUZZ_H
#define FG_TESTS_FUZZ_H

#include "base/text.h"

#include <stdint.h>

/* Each harness defines this. The input ends in a NUL, and may hold others. */
void fuzz_one(const struct fg_buf *input);

/* Whatever `step` allocates and leaves for later inputs must not be followed by a refusal. */
void fuzz_attempt(void (*step)(const struct fg_buf *input), const struct fg_buf *input);

/* For the rest of this attempt a refusal is a finding, as when we read what we wrote. */
void fuzz_expect_acceptance(void);

/* The path of a scratch file with these contents. Each slot is one file. */
enum { FUZZ_SLOTS = 4 };
const char *fuzz_file(int slot, const struct fg_buf *contents);

/* Standard output goes to the slot's file until fuzz_captured() returns its path. */
void fuzz_capture(int slot);
const char *fuzz_captured(int slot);

/* A view of one of the parts between the input's form feeds, counted from 0; perhaps empty. */
struct fg_buf fuzz_part(const struct fg_buf *input, int number);

/* That part as a file, in the slot of the same number. */
const char *fuzz_part_file(const struct fg_buf *input, int number);

_Noreturn void fuzz_fail(const char *file, int line, const char *claim);
#define CHECK(claim) ((claim) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #claim))

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
