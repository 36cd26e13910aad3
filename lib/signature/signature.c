#include "signature/signature.h"

#include "base/text.h"
#include "records/observation.h"
#include "secrets/redact.h"
#include "signature/version2.h"

#include <stdlib.h>
#include <string.h>

static struct fg_signature version_2(const char *message, const char *detail)
{
	struct fg_buf text = { 0 };

	fg_signature_v2_text(&text, message, detail);
	struct fg_signature signature = fg_signature_hash(2, &text);

	fg_buf_release(&text);
	return signature;
}

/* Ends `text` at the mark, and returns what followed it, or NULL. */
static char *cut_at(char *text, const char *mark)
{
	char *found = strstr(text, mark);

	if (!found)
		return NULL;
	*found = '\0';
	return found + strlen(mark);
}

void fg_split_failures(struct fg_failure_texts *texts, const char *message, const char *detail)
{
	if (fg_starts_with(detail, FG_INCOMPLETE_MARK)) {
		detail += strcspn(detail, "\n");
		detail += *detail != '\0';
	}
	/* The first failure may have no detail, and then the mark comes first. */
	struct fg_buf text = { 0 };

	fg_buf_addc(&text, '\n');
	fg_buf_adds(&text, detail);
	char *copy = fg_buf_take(&text), *next = cut_at(copy, "\n" FG_ANOTHER_FAILURE "\n");

	*texts = (struct fg_failure_texts){ .copy = copy };
	FG_PUSH(texts->list, (struct fg_failure_text){ message, copy + (*copy != '\0') });
	while (next) {
		char *further = next;

		next = cut_at(further, "\n" FG_ANOTHER_FAILURE "\n");
		const char *body = cut_at(further, "\n" FG_ITS_DETAIL "\n");

		FG_PUSH(texts->list, (struct fg_failure_text){ further, body ? body : "" });
	}
}

void fg_failure_texts_release(struct fg_failure_texts *texts)
{
	free(texts->list.items);
	free(texts->copy);
}

void fg_sign_failures(fg_signed_failures *out, const char *message, const char *detail)
{
	struct fg_failure_texts texts;
	struct fg_signature version_1 = { 0 };
	struct fg_buf redacted = { 0 };

	fg_split_failures(&texts, message, detail);
	for (size_t i = 0; i < texts.list.count; i++) {
		fg_buf_cut(&redacted, 0);
		fg_buf_add_redacted_by_shape(&redacted, texts.list.items[i].message);
		const char *clean_message = fg_buf_text(&redacted),
			   *body = texts.list.items[i].detail;
		struct fg_signature of_message = version_2(clean_message, "");

		if (!i)
			version_1 = fg_signature_v1_as_is(clean_message);
		FG_PUSH(*out, (struct fg_signatures){
				      { *body ? version_2(clean_message, body) : of_message,
					of_message, version_1 } });
	}
	fg_failure_texts_release(&texts);
	fg_buf_release(&redacted);
}

static void sign_as_stored(fg_signed_failures *out, const char *raw_message, const char *raw_detail)
{
	struct fg_buf message = { 0 }, detail = { 0 };

	fg_buf_add_redacted(&message, raw_message);
	fg_buf_add_redacted(&detail, raw_detail);
	fg_sign_failures(out, fg_buf_text(&message), fg_buf_text(&detail));
	fg_buf_release(&detail);
	fg_buf_release(&message);
}

struct fg_signature fg_signature(const char *message, const char *detail)
{
	fg_signed_failures failures = { 0 };

	fg_sign_failures(&failures, message, detail);
	struct fg_signature signature = failures.items[0].of[FG_SIGNATURE_FULL];

	free(failures.items);
	return signature;
}

void fg_sign_reported_failures(fg_reported_failures *out, const char *message, const char *detail)
{
	fg_signed_failures own = { 0 }, stored = { 0 };
	struct fg_signature raw = fg_signature_v1_as_is(message);

	fg_sign_failures(&own, message, detail);
	sign_as_stored(&stored, message, detail);
	for (size_t i = 0; i < own.count; i++)
		FG_PUSH(*out, (struct fg_reported_failure){ own.items[i],
							    i < stored.count ? stored.items[i]
									     : own.items[i],
							    raw, i > 0 });
	free(stored.items);
	free(own.items);
}

enum fg_signature_kind fg_signature_kind(const struct fg_reported_failure *failure,
					 const char *signature)
{
	for (enum fg_signature_kind kind = 0; kind < FG_SIGNATURE_KINDS; kind++)
		if (fg_equal(failure->own.of[kind].text, signature) ||
		    fg_equal(failure->stored.of[kind].text, signature))
			return kind;
	return fg_equal(failure->raw.text, signature) ? FG_SIGNATURE_V1 : FG_SIGNATURE_KINDS;
}

bool fg_same_failure(const struct fg_reported_failure *failure, const struct fg_signatures *seen)
{
	return fg_signature_kind(failure, seen->of[FG_SIGNATURE_FULL].text) <=
		       FG_SIGNATURE_MESSAGE ||
	       fg_signature_kind(failure, seen->of[FG_SIGNATURE_MESSAGE].text) == FG_SIGNATURE_FULL;
}

struct fg_sha256 fg_signature_alias(const char *signature)
{
	return fg_sha256(signature, strlen(signature), 8);
}
