#include "base/redact.h"

#include "base/map.h"
#include "base/pattern.h"
#include "base/text.h"

#include <openssl/evp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

extern char **environ;

enum {
	SHORTEST_VALUE =
		8, /* a shorter one, such as "true", would be found all over innocent text */
	MOST_GROUPS = 16,
	MOST_ROUNDS = 6,
	LONG_SECRET = 32,
	HASH_ITERATIONS = 20000,
};

#define MARK_START "[redacted"

enum kind { BY_CONTEXT = 1, CREDENTIAL = 2 };

/*
 * The secret is the one group of the pattern that took part in the match; a match without one is
 * passed over. A pattern is tried only on text that holds one of its hints, which have three
 * characters each, in either case.
 *
 * Ids and signatures are stored as these rules leave them, so a change here renames the tests and
 * failures that it touches. The pytest hook has the same rules, which is why they use only what
 * Python's re has too; tests/cli/hook-agrees.py compares the two.
 */
struct rule {
	enum kind kind;
	const char *hints, *pattern;
};

/* A quote may be escaped, once or twice, where JSON is printed inside JSON. */
#define QUOTE "\\\\{0,3}[\"']"
/* In JSON, a line may start after \n. */
#define WORD_START "(?:(?<![A-Za-z0-9])|(?<=\\\\[nrt])|(?<=%3D|%20))"
/* How the name of a variable, key or option ends if its value is secret. */
#define NAME                                                                                       \
	"(?:pass(?:word|wd|phrase|code)|secret|token|credentials?|authorization"                   \
	"|(?:api|access|account|private|secret|signing|encryption|master|license"                  \
	"|auth|app|subscription)[_.-]?key|(?:store|key|db|ssh)pass|(?<=[;_.-])pwd"                 \
	"|(?<=\\w[_.-])(?<!test_)(?:pass|pw)|(?<=\\w_)(?<!cache_)(?<!primary_)"                    \
	"(?<!foreign_)(?<!public_)(?<!sort_)(?<!partition_)(?-i:KEY|PAT|AUTH|SALT))"               \
	"(?:_?\\d|[_-]?(?:base|b64|base64|confirmation|value|string))?"
/* What stands between a name and its value. */
#define IS "(?:" QUOTE "\\]?)?[ \\t]{0,20}(?:=>|:=|=(?![=~])|:(?!:))[ \\t]{0,20}"
/* What stands between two words of a command, printed as a line or as a list. */
#define NEXT_WORD "(?:" QUOTE ",?\\s{0,20}(?=" QUOTE ")|,? {1,3})"
/* A value in quotes, which may be in a list or a wrapper, and may be cut short. */
#define QUOTED                                                                                     \
	"(?:\\[\\]string\\{|\\[|Some\\()?[bu]?(?:\"([^\"\\\\\\r\\n]*(?:\\\\.[^\"\\\\\\r\\n]*)*)"   \
	"|'([^'\\\\\\r\\n]*(?:\\\\.[^'\\\\\\r\\n]*)*)"                                             \
	"|\\\\{1,3}[\"']([^\"'\\\\\\r\\n]*(?:(?:\\\\+[^\"'\\\\\\r\\n]|[\"'])[^\"'\\\\\\r\\n]*)*))"
/* A value without quotes. Punctuation ends it only where the next item starts. */
#define BARE                                                                                        \
	"(?![\\[({<*`=>]|\\$[{(A-Z]|(?:self|this)\\.|[a-z_.]{1,60}[(\\[]"                           \
	"|(?:none|null|nil|true|false|undefined|str|string|\\d{1,3})(?![^\\s,;)\\]}\"']))"          \
	"([^\\s\"'\\\\,;&)\\]}]+(?:(?:[,;&](?![\\w.-]{1,40}[=:]|\\w+ \\w+=)|[)\\]}]|\\\\(?![nrt]))" \
	"\\w[^\\s\"'\\\\,;&)\\]}]*)*)"
/* An option's value, but not the rest of a sentence or a usage line about the option. */
#define ARGUMENT                                                                                   \
	"(?:" QUOTED "|(?!-|(?:is|was|must|and|or|not|to|for|in|with|option|flag|argument"         \
	"|requires|required|cannot|(?-i:[A-Z_]*(?:TOKEN|PASSWORD|SECRET|KEY)))(?![\\w-]))" BARE    \
	")"
/* The words between a program's name and one of its options. */
#define LATER "\\b[^\\n|;]{0,300}?[ \"']"
/* The rest of a header, which may have quoted parts. */
#define HEADER_VALUE "[^\\r\\n\"'\\\\\\]]*(?:(?<==)\"[^\\s\",;]+\"[^\\r\\n\"'\\\\\\]]*)*"

#define NAME_HINTS "pas sec tok den aut key pwd _pw -pw .pw pat sal"

static const struct rule rules[] = {
	/* A private key, to the end of the text if it is cut short. */
	{ CREDENTIAL, "---",
	  "(-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----[\\s\\S]*?"
	  "(?:-----END [A-Z0-9 ]{0,40}-----|(?![\\s\\S])))" },
	/* The password in a URL, or a token in the place of its user. */
	{ BY_CONTEXT, ":// :\\/",
	  "(?i):\\\\?/\\\\?/(?:[^\\s/:@\"'\\[]{0,200}(?:@[\\w.-]{1,100})?:"
	  "(?:(?!\\d+['),])([^\\s/\"]{1,500})|(?!\\d+\\W)([^\\s\"'@]{1,200}))"
	  "|([\\w%-]{20,500}))@(?!sha256:)" },
	/* The same in the addresses of Go's MySQL driver and of Oracle. */
	{ BY_CONTEXT, "@tc @un in:",
	  "\\w:([^\\s:\"']{1,200})@(?:tcp|unix)\\(|:thin:\\w{1,100}/([^\\s@]{1,200})@" },
	/* Keys of a URL's query that are secret only there. */
	{ BY_CONTEXT, "ig= re= ey= de= th= wt= id= ss= wd=",
	  "(?i)(?:[?&]|&amp;|\\\\u0026)(?:(?:sig|(?:x-\\w{1,9}-)?signature|pass|pwd)="
	  "|(?:key|code|auth|jwt|sessionid)=(?=[^\\s&\"']{8}))(?!\\[)([^\\s&\"'\\\\)\\]]+)" },
	/* Headers. */
	{ BY_CONTEXT, "aut kie",
	  "(?i)authorization(?:" IS "|" QUOTE ", )(?:\\[\\]string\\{|\\[)?b?(?:" QUOTE ")?"
	  "((?:basic|bearer|token|digest|negotiate|ntlm|api-?key|oauth|aws4[\\w-]{0,20}) " HEADER_VALUE
	  ")"
	  "|cookie(?:" IS "|" QUOTE ", )(?:\\[\\]string\\{|\\[)?b?(?:" QUOTE ")?"
	  "([\\w.-]{1,100}=" HEADER_VALUE ")" },
	/* A header's value on its own. */
	{ BY_CONTEXT, "rer", "(?i)\\bbearer (?![a-z]{1,15}(?![\\w~+/=-]))([\\w.~+/=-]{8,})" },
	/* An option of any program. */
	{ BY_CONTEXT, NAME_HINTS,
	  "(?i)(?<![\\w-])--?(?!no-)(?:(?:[a-z][\\w-]{0,30}?)?\?" NAME
	  "|pass|pwd)" NEXT_WORD ARGUMENT },
	/* Short options, which mean a password only to some programs. */
	{ BY_CONTEXT, "sql adb hpa gin ong dis dap url",
	  "(?i)\\b(?:(?:mysql|mariadb)\\w{0,9}" LATER "(?-i:-p)(?!\\d+:\\d)"
	  "|(?:(?:sshpass|(?:docker|podman|az|oc|cf|registry)" NEXT_WORD "(?:" QUOTE ")?login"
	  "|mongo(?:sh|dump|restore|import|export))" LATER "(?-i:-p)"
	  "|redis-cli" LATER "-a|sqlcmd" LATER "(?-i:-P)|ldap[a-z]{3,6}" LATER "(?-i:-w))" NEXT_WORD
	  ")" ARGUMENT },
	/* A user and a password in one word. */
	{ BY_CONTEXT, "url",
	  "\\b(?:curl" LATER "(?:-[A-Za-z]{0,4}[uU]|--(?:proxy-)?user))(?:" NEXT_WORD "|=)?"
	  "(?:" QUOTE ")?[^\\s:\"']{0,100}:([^\\s\"'\\\\]+)" },
	/* A name and its value. After a space, a plain word is a value only if no sentence goes on.
	 */
	{ BY_CONTEXT, NAME_HINTS,
	  "(?i)(?:expected|invalid|unknown|illegal|bad) token: [^\\s]{1,15}(?!\\S)"
	  "|" NAME IS "(?:" QUOTED "|(?<=:)\\[(?!redacted)([^\\s\\]]{4,500})\\]"
	  "|(?!(?<=[ \\t])[a-z]{1,20}[.:,]?[ \\t]+[^\\s#=]+(?![^\\s]{0,40}[=:])(?!\\S))" BARE ")" },
	/* A name and its value as a pair, as two fields, in XML, in SQL and in .netrc. */
	{ BY_CONTEXT, NAME_HINTS " ied",
	  "(?i)\\(b?" QUOTE "[\\w.-]{0,60}?" NAME QUOTE ", ?(?=b?" QUOTE
	  "[^\"'\\n]{1,500}[\"']\\))" QUOTED "|" NAME "(?:" QUOTE ")?,?\\s{0,40}(?:" QUOTE
	  ")?(?<!\\w)value" IS "(?:" QUOTED "|" BARE ")"
	  "|<[\\w:.-]{0,60}?" NAME ">([^<\\r\\n]{1,500})</"
	  "|(?:identified by|(?:with|encrypted|login) password) '([^'\\r\\n]+)"
	  "|\\bmachine \\S{1,100}\\s{1,9}login \\S{1,100}\\s{1,9}password (\\S+)" },
	/* A key under any other name, if it is long and has digits and letters. */
	{ BY_CONTEXT, "key",
	  "(?i)(?:(?<=\\w[_-])key|(?-i:(?<=[a-z])Key))" IS "(?:" QUOTE ")?"
	  "(?=[a-z]{0,40}\\d)(?=\\d{0,40}[a-z])([a-z0-9+/]{20,}=*)" },
	/* Webhooks, whose address is their key. */
	{ CREDENTIAL, "hoo api",
	  "(?:hooks\\.slack\\.com/(?:services|workflows|triggers)|discord(?:app)?\\.com/api/webhooks"
	  "|webhook\\.office\\.com/webhookb2|hooks\\.zapier\\.com/hooks/catch)/([\\w/@-]+)"
	  "|api\\.telegram\\.org/bot(\\d+:[\\w-]+)" },
	/* Tokens that providers mark with a prefix. */
	{ CREDENTIAL,
	  "hp_ ho_ hu_ hs_ hr_ b_p glp glr gld glc pm_ pi- hf_ aki asi aiz "
	  "a29 xox xap k_l k_t whs sk- sg. shp p_v r_p hvs gls n_a tn_ ey- csp",
	  WORD_START
	  "(gh[pousr]_[A-Za-z0-9]{30}[\\w.-]*|github_pat_\\w{30,}"
	  "|gl(?:pat|ptt|rt|dt|cbt)-[\\w-]{20,}|(?:npm|hf|glsa|ntn|lin_api)_[A-Za-z0-9]{30}\\w*"
	  "|pypi-AgE[\\w-]{30,}|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\\w-]{35}|ya29\\.[\\w.-]{30,}"
	  "|GOCSPX-[\\w-]{20,}|(?:xox[abceprs]|xapp)-[\\w-]{10,}"
	  "|(?:[sr]k_(?:live|test)|whsec|shp(?:at|ss|ca)|do[opr]_v1)_[A-Za-z0-9]{16,}"
	  "|sk-(?![a-z_-]{32})[\\w-]{32,}|(?<![_-])sk-[\\w-]{32,}|SG\\.[\\w-]{22}\\.[\\w-]{43}"
	  "|dckr_pat_[\\w-]{20,}|hvs\\.[\\w-]{24,}|AGE-SECRET-KEY-1[A-Z0-9]{50,})" },
	/* A JSON web token. The second branch passes over what is not one, so that it is read once.
	 */
	{ CREDENTIAL, "eyj", WORD_START "(?:(eyJ[\\w-]{8,}\\.[\\w-]{8,}\\.[\\w.-]*)|eyJ[\\w-]*)" },
};

/* The hints are looked up by the low five bits of each character, which ignores letter case. */
enum { HINT_BITS = 15 };

static const char secret_variable[] =
	"(?i)^[^=]*?(?:password|passwd|passphrase|secret|token|credentials?"
	"|(?:api|access|account|private|secret|signing)[_-]?key|_key|_pat|_pass|bearer_token\\w*)=";

static uint16_t rules_by_hint[1 << HINT_BITS];
static fg_strings own_secrets;
static pthread_once_t hints_once = PTHREAD_ONCE_INIT, own_secrets_once = PTHREAD_ONCE_INIT;
static pthread_mutex_t patterns_lock = PTHREAD_MUTEX_INITIALIZER;

_Static_assert(FG_LENGTH(rules) <= 16, "each rule needs a bit in rules_by_hint");

static unsigned next_hint(unsigned hint, char byte)
{
	return (hint << 5 | ((unsigned char)byte & 31)) & ((1 << HINT_BITS) - 1);
}

static void index_hints(void)
{
	for (size_t i = 0; i < FG_LENGTH(rules); i++) {
		const char *hints = rules[i].hints;

		for (size_t at = 0; at < strlen(hints); at += 4)
			rules_by_hint[next_hint(next_hint(next_hint(0, hints[at]), hints[at + 1]),
						hints[at + 2])] |= 1u << i;
	}
}

/* The rules that may match, a bit for each. For most text there is none. */
static unsigned hinted_rules(const char *text)
{
	unsigned found = 0, hint = 0;

	pthread_once(&hints_once, index_hints);
	for (; *text; text++) {
		hint = next_hint(hint, *text);
		found |= rules_by_hint[hint];
	}
	return found;
}

static const pcre2_code *compiled(pcre2_code **code, const char *pattern)
{
	PCRE2_SIZE where;
	int error;

	pthread_mutex_lock(&patterns_lock);
	if (!*code) {
		*code = fg_allocated(pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, 0,
						   &error, &where, NULL));
		pcre2_jit_compile(*code, PCRE2_JIT_COMPLETE);
	}
	pthread_mutex_unlock(&patterns_lock);
	return *code;
}

/* Whether this is what clearing leaves: FG_REDACTED, or that with a dash and letters. */
static bool is_mark(const char *text, size_t length)
{
	size_t at = strlen(MARK_START);

	if (!fg_starts_with(text, MARK_START))
		return false;
	if (text[at] == '-')
		at += 1 + strspn(text + at + 1, "abcdefghijklmnop");
	return text[at] == ']' && at + 1 == length;
}

/*
 * Four letters of a slow hash: each guess at a password is costly, and one wrong guess in 65,536
 * fits too. A long secret is beyond guessing, and may be new in every run, so it gets a quick hash
 * and eight letters. The salt is the id's first name, which lets a file's tests share the work.
 */
static void add_tagged_mark(struct fg_buf *out, const char *id, const char *secret, size_t length)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static struct fg_map seen;
	static FG_ARRAY(uint32_t) hashes;
	bool is_long = length >= LONG_SECRET;
	char *salt = fg_format("flakeguard %.*s", (int)FG_MIN(strcspn(id, ":[(/ "), 200), id);
	char *key = fg_format("%s %.*s", salt, (int)length, secret);
	unsigned char bytes[4];

	pthread_mutex_lock(&lock);
	uint32_t number = fg_map_adds(&seen, key);

	if (number == hashes.count) {
		if (!PKCS5_PBKDF2_HMAC(secret, (int)length, (unsigned char *)salt,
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
		fg_buf_addc(out, (char)('a' + (hash >> 28)));
	fg_buf_addc(out, ']');
	free(key);
	free(salt);
}

/* Puts `start`, and what follows `from` in the text, in the place of the text. */
static bool replace_start(struct fg_buf *text, struct fg_buf *start, size_t from)
{
	if (!start->length)
		return false;
	fg_buf_adds(start, text->data + from);
	fg_buf_release(text);
	*text = *start;
	return true;
}

static bool apply_rule(struct fg_buf *text, size_t rule, bool is_id)
{
	static pcre2_code *codes[FG_LENGTH(rules)];
	const pcre2_code *code = compiled(&codes[rule], rules[rule].pattern);
	pcre2_match_data *match = fg_allocated(pcre2_match_data_create(MOST_GROUPS, NULL));
	const PCRE2_SIZE *spans = pcre2_get_ovector_pointer(match);
	struct fg_buf cleared = { 0 };
	size_t copied = 0;

	for (size_t at = 0; at < text->length;) {
		int groups = fg_pattern_match(code, text->data, text->length, at, match, NULL);

		if (groups == PCRE2_ERROR_NOMATCH)
			break;
		/* If the search gives up, all that is left counts as secret. */
		size_t start = groups > 0 ? spans[2 * groups - 2] : at;
		size_t end = groups > 0 ? spans[2 * groups - 1] : text->length;

		at = groups > 0 ? spans[1] : end;
		if (groups == 1 || start == end || is_mark(text->data + start, end - start))
			continue;
		fg_buf_add(&cleared, text->data + copied, start - copied);
		if (is_id)
			add_tagged_mark(&cleared, text->data, text->data + start, end - start);
		else
			fg_buf_adds(&cleared, FG_REDACTED);
		copied = end;
	}
	pcre2_match_data_free(match);
	return replace_start(text, &cleared, copied);
}

static bool apply_rules(struct fg_buf *text, unsigned kinds, bool is_id)
{
	unsigned hinted = hinted_rules(fg_buf_text(text));
	bool changed = false;

	for (size_t i = 0; i < FG_LENGTH(rules); i++)
		if (hinted >> i & 1 && rules[i].kind & kinds)
			changed |= apply_rule(text, i, is_id);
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

static bool clear_own_secrets(struct fg_buf *text)
{
	bool changed = false;

	pthread_once(&own_secrets_once, find_own_secrets);
	for (size_t i = 0; i < own_secrets.count; i++) {
		const char *value = own_secrets.items[i], *at = fg_buf_text(text), *found;
		struct fg_buf cleared = { 0 };

		for (; (found = strstr(at, value)); at = found + strlen(value)) {
			fg_buf_add(&cleared, at, (size_t)(found - at));
			fg_buf_adds(&cleared, FG_REDACTED);
		}
		changed |= replace_start(text, &cleared, (size_t)(at - fg_buf_text(text)));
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

enum subject { ID, TEXT, TEXT_AND_OWN_SECRETS };

/*
 * Clearing one secret can give its surroundings the shape of another, so this goes on until nothing
 * changes. Only text that was built for the purpose needs many rounds, and it is cleared whole.
 */
static bool add_cleared(struct fg_buf *out, const char *original, enum subject subject)
{
	struct fg_buf text = { 0 };
	bool changed = true;
	int rounds = 0;

	fg_buf_adds(&text, original);
	for (; changed && rounds < MOST_ROUNDS; rounds++) {
		changed = subject != ID && drop_colours(&text);
		changed |= subject == TEXT_AND_OWN_SECRETS && clear_own_secrets(&text);
		changed |= apply_rules(&text, BY_CONTEXT | CREDENTIAL, subject == ID);
	}
	if (changed && subject == ID)
		add_tagged_mark(out, "", original, strlen(original));
	else
		fg_buf_adds(out, changed ? FG_REDACTED : fg_buf_text(&text));
	fg_buf_release(&text);
	return rounds > 1;
}

void fg_buf_add_redacted(struct fg_buf *out, const char *text)
{
	if (*text)
		add_cleared(out, text, TEXT_AND_OWN_SECRETS);
	else
		fg_buf_adds(out, "");
}

void fg_buf_add_redacted_by_shape(struct fg_buf *out, const char *text)
{
	add_cleared(out, text, TEXT);
}

bool fg_redact_test_id(struct fg_buf *out, const char *id)
{
	if (hinted_rules(id))
		return add_cleared(out, id, ID);
	fg_buf_adds(out, id);
	return false;
}

char *fg_redacted_test_id(const char *id)
{
	struct fg_buf cleared = { 0 };

	fg_redact_test_id(&cleared, id);
	return fg_buf_take(&cleared);
}

bool fg_holds_credential(const char *text)
{
	struct fg_buf plain = { 0 };

	fg_buf_adds(&plain, text);
	drop_colours(&plain);
	bool found = clear_own_secrets(&plain) || apply_rules(&plain, CREDENTIAL, false);

	fg_buf_release(&plain);
	return found;
}

bool fg_is_secret_variable(const char *entry)
{
	static pcre2_code *code;
	pcre2_match_data *match = fg_allocated(pcre2_match_data_create(1, NULL));
	int found = fg_pattern_match(compiled(&code, secret_variable), entry, strlen(entry), 0,
				     match, NULL);

	pcre2_match_data_free(match);
	return found >= 0;
}
