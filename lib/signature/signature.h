/*
 * A failure's signature: a hash of its error with the varying parts masked, so that the same
 * failure has the same signature in every run; see flakeguard-signatures(7). Signatures group
 * failures, and say which ones a quarantine covers.
 *
 * Stores, tickets and quarantine lists may hold a failure under an older or a coarser signature, so
 * a failure has several, of the kinds below.
 */
#ifndef FG_SIGNATURE_SIGNATURE_H
#define FG_SIGNATURE_SIGNATURE_H

#include "base/alloc.h"
#include "base/sha256.h"
#include "io/json.h"
#include "signature/version1.h"

struct fg_failure_text {
	const char *message, *detail;
};

/*
 * The failures of one test case. A stored result has one message and one detail, such as a stack
 * trace; any further failures are appended to that detail, after FG_ANOTHER_FAILURE.
 */
struct fg_failure_texts {
	FG_ARRAY(struct fg_failure_text) list;
	char *copy;
};

/* Fills `texts` with one failure or more. `message` must outlive it. */
void fg_split_failures(struct fg_failure_texts *texts, const char *message, const char *detail);
void fg_failure_texts_release(struct fg_failure_texts *texts);

/* From the finest to the coarsest. */
enum fg_signature_kind {
	FG_SIGNATURE_FULL,    /* version 2: the signature that is shown and stored */
	FG_SIGNATURE_MESSAGE, /* what a row without its detail would have */
	FG_SIGNATURE_V1,
	FG_SIGNATURE_KINDS
};

struct fg_signatures {
	struct fg_signature of[FG_SIGNATURE_KINDS];
};

/*
 * One entry for each failure of a test case. All have the same FG_SIGNATURE_V1, since version 1
 * covers only the first failure.
 */
typedef FG_ARRAY(struct fg_signatures) fg_signed_failures;

/* Adds at least one entry. Secrets are redacted by pattern alone, so that every machine agrees. */
void fg_sign_failures(fg_signed_failures *out, const char *message, const char *detail);

/* The signature of the first failure. */
struct fg_signature fg_signature(const char *message, const char *detail);

/* The signatures of one failure that comes straight from a report, with its secrets still in it. */
struct fg_reported_failure {
	struct fg_signatures own;    /* as fg_sign_failures() gives them */
	struct fg_signatures stored; /* with this process's secret variables redacted too */
	struct fg_signature raw;     /* version 1 with its secrets, which release 0.1 wrote */
	bool further;		     /* it is not the first of its test case */
};

typedef FG_ARRAY(struct fg_reported_failure) fg_reported_failures;

/* Adds at least one entry. The caller frees `out->items`. */
void fg_sign_reported_failures(fg_reported_failures *out, const char *message, const char *detail);

/* Which kind of the failure's signatures this is, or FG_SIGNATURE_KINDS if it is none of them. */
enum fg_signature_kind fg_signature_kind(const struct fg_reported_failure *failure,
					 const char *signature);

/* Whether the two are the same failure. If either has no detail, only their messages count. */
bool fg_same_failure(const struct fg_reported_failure *failure, const struct fg_signatures *seen);

/*
 * An alias is a hash of a signature, of eight digits. Tickets hold it in a hidden comment. Records
 * list a failure's other signatures in this form, which nobody will mistake for one to put on a
 * quarantine line.
 */
struct fg_sha256 fg_signature_alias(const char *signature);

#endif
