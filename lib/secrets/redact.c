#include "secrets/redact.h"

#include "base/map.h"
#include "base/text.h"
#include "secrets/redact_rules.h"

#include <openssl/evp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

extern char **environ;

/* A shorter value, such as "true", would be found all over innocent text. */
enum { SHORTEST_VALUE = 8 };
enum { MAX_ROUNDS = 6, LONG_SECRET = 32, HASH_ITERATIONS = 4096, NEAR = 300 };

#define MARK_START "[redacted"
#define TAG_LETTERS "abcdefghijklmnop"

static fg_strings own_secrets;
static pthread_once_t own_secrets_once = PTHREAD_ONCE_INIT;

/* Whether this is what redaction leaves: FG_REDACTED, or that with a dash and letters. */
static bool is_mark(const char *text, size_t length)
{
	size_t at = strlen(MARK_START);

	if (!fg_starts_with(text, MARK_START))
		return false;
	if (text[at] == '-')
		at += 1 + strspn(text + at + 1, TAG_LETTERS);
	return text[at] == ']' && at + 1 == length;
}

/*
 * Four letters of a slow hash: each guess at a password is costly, and one wrong guess in 65,536
 * fits too. A long secret is beyond guessing, and may be new in every run, so it gets a quick hash
 * and eight letters. They depend on the secret alone, since reports spell the rest of an id in
 * several ways.
 */
static void add_tagged_mark(struct fg_buf *out, const char *secret, size_t length)
{
	static const char salt[] = "flakeguard";
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static struct fg_map seen;
	static FG_ARRAY(uint32_t) hashes;
	bool is_long = length >= LONG_SECRET;
	unsigned char bytes[4];

	pthread_mutex_lock(&lock);
	uint32_t number = fg_map_add(&seen, secret, length);

	if (number == hashes.count) {
		if (!PKCS5_PBKDF2_HMAC(secret, (int)length, (const unsigned char *)salt,
				       (int)strlen(salt), is_long ? 1 : HASH_ITERATIONS,
				       EVP_sha256(), sizeof(bytes), bytes))
			fg_die("libcrypto could not compute PBKDF2");
		FG_PUSH(hashes,
			(uint32_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3]);
	}
	uint32_t hash = hashes.items[number];

	pthread_mutex_unlock(&lock);
	fg_buf_adds(out, MARK_START "-");
	for (int i = 0; i < (is_long ? 8 : 4); i++, hash <<= 4)
		fg_buf_addc(out, TAG_LETTERS[hash >> 28]);
	fg_buf_addc(out, ']');
}

/* Replaces the first `from` bytes of `text` by `start`, which it consumes, unless that is empty. */
static bool replace_start(struct fg_buf *text, struct fg_buf *start, size_t from)
{
	if (!start->length)
		return false;
	fg_buf_adds(start, text->data + from);
	fg_buf_release(text);
	*text = *start;
	return true;
}

/* One rule's pass over a text. */
struct pass {
	const char *text;
	bool is_id;
	struct fg_buf redacted;
	size_t copied; /* how many bytes of `text` are covered by `redacted` */
};

static void replace_secret(void *context, size_t start, size_t end)
{
	struct pass *pass = context;

	if (is_mark(pass->text + start, end - start))
		return;
	fg_buf_add(&pass->redacted, pass->text + pass->copied, start - pass->copied);
	if (pass->is_id)
		add_tagged_mark(&pass->redacted, pass->text + start, end - start);
	else
		fg_buf_adds(&pass->redacted, FG_REDACTED);
	pass->copied = end;
}

static bool apply_rules(struct fg_buf *text, fg_secret_rules rules, bool is_id)
{
	bool changed = false;

	rules &= fg_secret_rules_for(fg_buf_text(text));
	for (unsigned rule = 0; rules >> rule; rule++) {
		struct pass pass = { .text = text->data, .is_id = is_id };

		if (rules >> rule & 1)
			fg_find_secrets(rule, text->data, text->length, replace_secret, &pass);
		changed |= replace_start(text, &pass.redacted, pass.copied);
	}
	return changed;
}

static void find_own_secrets(void)
{
	for (char **variable = environ; *variable; variable++) {
		if (!fg_is_secret_variable(*variable))
			continue;
		/* A pasted key often ends in a line break, which is not sent with it. */
		char *copy = fg_strdup(strchr(*variable, '=') + 1), *value = fg_trim(copy);

		if (strlen(value) >= SHORTEST_VALUE && !strstr(FG_REDACTED, value))
			fg_strings_add(&own_secrets, value);
		free(copy);
	}
}

static bool redact_own_secrets(struct fg_buf *text)
{
	bool changed = false;

	pthread_once(&own_secrets_once, find_own_secrets);
	for (size_t i = 0; i < own_secrets.count; i++) {
		const char *value = own_secrets.items[i], *at = fg_buf_text(text), *found;
		struct fg_buf redacted = { 0 };

		for (; (found = strstr(at, value)); at = found + strlen(value)) {
			fg_buf_add(&redacted, at, (size_t)(found - at));
			fg_buf_adds(&redacted, FG_REDACTED);
		}
		changed |= replace_start(text, &redacted, (size_t)(at - fg_buf_text(text)));
	}
	return changed;
}

/* A colour code in the middle of a token would hide it from us, but not from a reader. */
static bool drop_colours(struct fg_buf *text)
{
	size_t kept = 0, length = text->length;

	if (!strchr(fg_buf_text(text), '\033'))
		return false;
	for (size_t at = 0; at < length;) {
		size_t code = fg_ansi_length(text->data + at);

		if (!code)
			text->data[kept++] = text->data[at];
		at += code ? code : 1;
	}
	fg_buf_cut(text, kept);
	return kept < length;
}

enum mode { ID, TEXT, TEXT_AND_OWN_SECRETS };

/*
 * Redacting one secret can give its surroundings the shape of another, so this goes on until
 * nothing changes. Only text that was built for the purpose needs many rounds, and it is redacted
 * whole.
 */
static bool add_redacted(struct fg_buf *out, const char *original, enum mode mode)
{
	struct fg_buf text = { 0 };
	bool changed = true;
	int rounds = 0;

	fg_buf_adds(&text, original);
	for (; changed && rounds < MAX_ROUNDS; rounds++) {
		changed = mode != ID && drop_colours(&text);
		changed |= mode == TEXT_AND_OWN_SECRETS && redact_own_secrets(&text);
		changed |= apply_rules(&text, ~0u, mode == ID);
	}
	if (changed && mode == ID)
		add_tagged_mark(out, original, strlen(original));
	else
		fg_buf_adds(out, changed ? FG_REDACTED : fg_buf_text(&text));
	fg_buf_release(&text);
	return rounds > 1;
}

void fg_buf_add_redacted(struct fg_buf *out, const char *text)
{
	if (*text)
		add_redacted(out, text, TEXT_AND_OWN_SECRETS);
	else
		fg_buf_adds(out, "");
}

char *fg_redacted(const char *text)
{
	struct fg_buf redacted = { 0 };

	fg_buf_add_redacted(&redacted, text);
	return fg_buf_take(&redacted);
}

void fg_buf_add_redacted_by_shape(struct fg_buf *out, const char *text)
{
	add_redacted(out, text, TEXT);
}

bool fg_redact_test_id(struct fg_buf *out, const char *id)
{
	if (fg_secret_rules_for(id))
		return add_redacted(out, id, ID);
	fg_buf_adds(out, id);
	return false;
}

char *fg_redacted_test_id(const char *id)
{
	struct fg_buf redacted = { 0 };

	fg_redact_test_id(&redacted, id);
	return fg_buf_take(&redacted);
}

bool fg_id_hides_secret(const char *id)
{
	for (const char *at = id; (at = strstr(at, MARK_START "-")); at++)
		if (is_mark(at, strcspn(at, "]") + 1))
			return true;
	return false;
}

bool fg_same_test(const char *id, const char *other)
{
	char *redacted = fg_redacted_test_id(id), *other_redacted = fg_redacted_test_id(other);
	bool same = fg_equal(redacted, other_redacted);

	free(redacted);
	free(other_redacted);
	return same;
}

bool fg_secret_is_near(const char *text, size_t length, size_t at)
{
	size_t start = at - FG_MIN(at, NEAR);
	struct fg_buf around = { 0 };

	fg_buf_add(&around, text + start, FG_MIN(length, at + NEAR) - start);
	bool found = apply_rules(&around, ~0u, false);

	fg_buf_release(&around);
	return found;
}

bool fg_holds_credential(const char *text)
{
	struct fg_buf plain = { 0 };

	fg_buf_adds(&plain, text);
	drop_colours(&plain);
	bool found =
		redact_own_secrets(&plain) || apply_rules(&plain, fg_credential_rules(), false);

	fg_buf_release(&plain);
	return found;
}

bool fg_is_secret_variable(const char *entry)
{
	return fg_secret_part_matches("SECRET_VARIABLE", entry);
}
