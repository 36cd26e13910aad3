#include "tickets/test_key.h"

#include "base/sha256.h"
#include "base/text.h"
#include "secrets/redact.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct fg_test_key fg_test_key_unredacted(const char *test)
{
	struct fg_test_key key;
	struct fg_sha256 digest = fg_sha256(test, strlen(test), 16);
	bool is_key = fg_starts_with(test, "sha256:") && strlen(test) == sizeof(key.text) - 1;

	snprintf(key.text, sizeof(key.text), "sha256:%.16s",
		 is_key ? test + strlen("sha256:") : digest.hex);
	return key;
}

struct fg_test_key fg_test_key(const char *test)
{
	char *redacted = fg_redacted_test_id(test);
	struct fg_test_key key = fg_test_key_unredacted(redacted);

	free(redacted);
	return key;
}
