#include "base/redact.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

extern char **environ;

/* A shorter value, such as "true" or "test", would be found all over innocent text. */
enum { SHORTEST_SECRET = 8 };

#define SECRET_WORD                                                                                \
	"(?:password|passwd|passphrase|secret|token|credentials?|"                                 \
	"(?:api|access|account|private|secret|signing)[_-]?key)"

enum pattern { CREDENTIAL, TELLING_PLACE, SECRET_VARIABLE, PATTERNS };

/* A match is the secret alone: \K drops what leads up to it. Nothing here backtracks far. */
static const char *const sources[PATTERNS] = {
	[CREDENTIAL] =
		"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:[^-]++|-(?!----END))*+"
		"(?:-----END [A-Z ]{0,40}-----)?"
		"|(?:(?<![A-Za-z0-9])|(?<=\\\\[nrt]))" /* in JSON, a line may start after \n */
		"(?:gh[pousr]_[A-Za-z0-9]{30}[\\w.-]*+|github_pat_\\w{30,}+"
		"|glpat-[\\w-]{20,}+|npm_[A-Za-z0-9]{30,}+|pypi-AgE[\\w-]{30,}+|hf_[A-Za-z0-9]{30,}+"
		"|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\\w-]{35}|xox[abeprs]-[\\w-]{10,}+"
		"|[sr]k_(?:live|test)_[A-Za-z0-9]{16,}+|(?<![_-])sk-[\\w-]{32,}+"
		"|(?<![_-])eyJ[\\w-]{8,}+\\.[\\w-]{8,}+\\.[\\w-]*+)"
		"|hooks\\.slack\\.com/services/\\K[\\w/]++",
	[TELLING_PLACE] =
		"(?i)://[^\\s/:@]{0,200}+:\\K[^\\s/]{1,500}(?=@)"
		"|(?:authorization|cookie)[\"']?[ ]?[:=][ ]?b?[\"']?\\K[^\\r\\n\"']++"
		"|\\bbearer \\K[\\w.~+/=-]{16,}+"
		"|[?&](?:sig|signature|x-amz-signature|key)=\\K[^\\s&\"']++"
		"|--[\\w-]{0,30}" SECRET_WORD " \\K[^\\s-]\\S*+"
		"|" SECRET_WORD "(?:\\\\?[\"'])?[ ]{0,3}(?:=>|=(?!=)|:(?!:))[ ]{0,3}b?"
		"(?:\\\\?\"\\K(?:[^\"\\\\\\r\\n]++|\\\\++(?!\"))++" /* in JSON, \" ends it */
		"|'\\K[^'\\r\\n]++|\\K[^\\s\"',;&)\\]}\\[]{4,}+)",
	[SECRET_VARIABLE] = "(?i)^[^=]*?(?:" SECRET_WORD "|_key|_pat|_pass|bearer_token\\w*)=",
};

static const pcre2_code *compiled(enum pattern pattern)
{
	static pcre2_code *codes[PATTERNS];
	PCRE2_SIZE where;
	int error;

	if (!codes[pattern])
		codes[pattern] =
			fg_allocated(pcre2_compile((PCRE2_SPTR)sources[pattern],
						   PCRE2_ZERO_TERMINATED, 0, &error, &where, NULL));
	return codes[pattern];
}

/* If the search gives up, all that is left counts as secret. */
static bool find(enum pattern pattern, const char *text, size_t length, size_t from, size_t span[2])
{
	pcre2_match_data *match = fg_allocated(pcre2_match_data_create(1, NULL));
	int found = pcre2_match(compiled(pattern), (PCRE2_SPTR)text, length, from, 0, match, NULL);

	span[0] = found >= 0 ? pcre2_get_ovector_pointer(match)[0] : from;
	span[1] = found >= 0 ? pcre2_get_ovector_pointer(match)[1] : length;
	pcre2_match_data_free(match);
	return found != PCRE2_ERROR_NOMATCH;
}

static bool clear_matches(struct fg_buf *text, enum pattern pattern)
{
	struct fg_buf kept = { 0 };
	size_t at = 0, span[2];

	for (; at < text->length && find(pattern, text->data, text->length, at, span);
	     at = span[1]) {
		fg_buf_add(&kept, text->data + at, span[0] - at);
		fg_buf_adds(&kept, FG_REDACTED);
	}
	fg_buf_adds(&kept, fg_buf_text(text) + at);
	fg_buf_release(text);
	*text = kept;
	return at > 0;
}

static bool clear_value(struct fg_buf *text, const char *value)
{
	const char *at = fg_buf_text(text), *found;
	struct fg_buf kept = { 0 };

	for (; (found = strstr(at, value)); at = found + strlen(value)) {
		fg_buf_add(&kept, at, (size_t)(found - at));
		fg_buf_adds(&kept, FG_REDACTED);
	}
	if (!kept.length)
		return false;
	fg_buf_adds(&kept, at);
	fg_buf_release(text);
	*text = kept;
	return true;
}

static const fg_strings *own_secrets(void)
{
	static fg_strings values;
	static bool known;
	size_t span[2];

	for (char **variable = environ; !known && *variable; variable++) {
		if (!find(SECRET_VARIABLE, *variable, strlen(*variable), 0, span))
			continue;
		/* A pasted key often ends in a line break, which is not sent with it. */
		char *copy = fg_strdup(*variable + span[1]), *value = fg_trim(copy);

		if (strlen(value) >= SHORTEST_SECRET)
			fg_strings_add(&values, value);
		free(copy);
	}
	known = true;
	return &values;
}

/* A colour code in the middle of a token would hide it from us, but not from a reader. */
static bool clear_credentials(struct fg_buf *plain, const char *text)
{
	const fg_strings *values = own_secrets();
	bool found = false;

	while (*text) {
		size_t code = fg_ansi_length(text), length = 1 + strcspn(text + 1, "\033");

		if (!code)
			fg_buf_add(plain, text, length);
		text += code ? code : length;
	}
	for (size_t i = 0; i < values->count; i++)
		found |= clear_value(plain, values->items[i]);
	return clear_matches(plain, CREDENTIAL) || found;
}

void fg_buf_add_redacted(struct fg_buf *out, const char *text)
{
	struct fg_buf plain = { 0 };

	clear_credentials(&plain, text);
	clear_matches(&plain, TELLING_PLACE);
	fg_buf_adds(out, fg_buf_text(&plain));
	fg_buf_release(&plain);
}

bool fg_holds_credential(const char *text)
{
	struct fg_buf plain = { 0 };
	bool found = clear_credentials(&plain, text);

	fg_buf_release(&plain);
	return found;
}

bool fg_is_secret_variable(const char *entry)
{
	size_t span[2];

	return find(SECRET_VARIABLE, entry, strlen(entry), 0, span);
}
