/*
 * AWS Signature Version 4, which signs requests to Bedrock. libcurl has one, but its versions
 * disagree on how to encode a path, and the ids of Bedrock's models hold a colon.
 */
#ifndef FG_LLM_PROVIDERS_SIGV4_H
#define FG_LLM_PROVIDERS_SIGV4_H

#include "base/text.h"
#include "base/timestamp.h"

struct fg_sigv4_signer {
	const char *key_id, *secret;
	const char *session; /* or NULL */
	const char *region, *service;
};

/* Adds the headers that sign a POST of `body` to `url`, which has a path and no query. */
void fg_sigv4_sign(const struct fg_sigv4_signer *signer, const char *url, const char *body,
		   fg_time now, fg_strings *headers);

#endif
