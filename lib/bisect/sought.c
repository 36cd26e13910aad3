#include "bisect/sought.h"

#include "base/text.h"
#include "secrets/redact.h"
#include "signature/signature.h"

#include <stdlib.h>

enum { MAX_SOUGHT = 4 };

/* An edit to the failing statement within the range does not make it another failure. */
static bool same_message(struct fg_failure a, struct fg_failure b)
{
	char *headline =
		fg_failure_headline(a); /* it is not the message if that is just "Failed" */
	bool same = *a.message && fg_equal(headline, a.message) &&
		    fg_equal(fg_signature_v1(a.message).text, fg_signature_v1(b.message).text);

	free(headline);
	return same;
}

bool fg_sought_matches(const fg_sought_failures *sought, struct fg_failure failure)
{
	if (!sought->count || sought->count >= MAX_SOUGHT)
		return true;
	for (size_t i = 0; i < sought->count; i++) {
		const cJSON *kept = sought->items[i];
		struct fg_failure known = { fg_json_text(kept, "message"),
					    fg_json_text(kept, "detail"),
					    fg_json_text(kept, "output") };

		if (fg_failures_match(known, failure) || same_message(known, failure))
			return true;
	}
	return false;
}

static void set_redacted(cJSON *parent, const char *key, const char *text)
{
	char *redacted = fg_redacted(text);

	fg_json_set_nonempty(parent, key, redacted);
	free(redacted);
}

void fg_sought_note(const fg_sought_failures *sought, struct fg_failure failure, cJSON *probe)
{
	if (sought->count && fg_sought_matches(sought, failure))
		return;
	cJSON *kept = fg_json_set_object(probe, "sought");

	set_redacted(kept, "message", failure.message);
	set_redacted(kept, "detail", failure.detail);
	if (!*failure.message && !*failure.detail)
		set_redacted(kept, "output", failure.output);
}
