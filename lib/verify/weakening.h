/*
 * Decides, file by file, whether a patch may get its passes by weakening the checks and not by
 * fixing anything. It only reads, and belongs to fg-verify's stage `scope`.
 */
#ifndef FG_VERIFY_WEAKENING_H
#define FG_VERIFY_WEAKENING_H

#include "verify/verification.h"

/* Fills in `test_files` with those that may hold the target. Call it before the next function. */
void fg_weakening_find_test(struct fg_verification *v);

/* Adds any objection to one changed file. `protection` is from fg_protected_reason(). */
void fg_weakening_review(struct fg_verification *v, const struct fg_patch_change *change,
			 enum fg_protection protection);

#endif
