#include "cause/log/clean.h"

#include "base/text.h"
#include "secrets/redact.h"

#include <string.h>

enum { SHAPED_BYTES = 240, COLUMNS_LIMIT = 200 };

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

/* Returns the end of `form` at `at`, or NULL. In it, 9 is a digit and # is one or more. */
static const char *skip_form(const char *at, const char *end, const char *form)
{
	for (; *form; form++) {
		if (at == end || (*form == '9' || *form == '#' ? !is_digit(*at) : *at != *form))
			return NULL;
		for (at++; *form == '#' && at < end && is_digit(*at);)
			at++;
	}
	return at;
}

static const char *skip_any(const char *at, const char *end, const char *const *forms)
{
	for (; *forms; forms++) {
		const char *after = skip_form(at, end, *forms);

		if (after)
			return after;
	}
	return at;
}

#define SKIP_ANY(at, end, ...) skip_any(at, end, (const char *const[]){ __VA_ARGS__, NULL })

static const char *skip_time(const char *line, const char *end)
{
	const char *start = line + (line < end && *line == '[');
	const char *at = skip_form(SKIP_ANY(start, end, "#-99-99T", "#-99-99 "), end, "99:99:99");

	if (!at)
		return line;
	at = SKIP_ANY(SKIP_ANY(at, end, ".#", ",#"), end, "Z", "+99:99", "-99:99", "+9999");
	if (start > line && !(at = skip_form(at, end, "]")))
		return line;
	/* GitLab follows the time with the number of a stream. */
	const char *text = SKIP_ANY(at, end, " 99O ", " 99E ", " 99O+", " 99E+", " ", "\r");

	return text > at || at == end ? text : line;
}

/* `gh run view --log` puts the job and the step before the time. */
static const char *skip_columns(const char *line, const char *end)
{
	const char *at = line, *near = line + FG_MIN(end - line, COLUMNS_LIMIT);

	for (int column = 0; column < 2; column++, at++)
		if (!(at = memchr(at, '\t', (size_t)(near - at))))
			return line;
	at = SKIP_ANY(at, end, FG_BOM);
	return skip_form(at, end, "9999-99-99T99:99:99.#Z") ? skip_time(at, end) : line;
}

static const char *skip_prefix(const char *line, const char *end)
{
	line = SKIP_ANY(line, end, FG_BOM);
	const char *at = skip_time(line, end);

	if (at == line)
		at = skip_columns(line, end);
	/* Docker's builder gives the step and its age: "#12 3.456 ". */
	const char *built = at < end && *at == '#' ? skip_form(at + 1, end, "# #.# ") : NULL;

	return built ? built : at;
}

/* `at` follows an ESC. Links, titles and Buildkite's times are strings that end in BEL or ESC \. */
static const char *skip_code(const char *at, const char *end)
{
	char kind = at < end ? *at++ : '\0';

	if (kind == ']' || kind == '_') {
		while (at < end && *at != '\a' && *at != '\033')
			at++;
		return at;
	}
	if (kind != '[' && kind != '(')
		return at;
	while (at < end && *at >= 0x20 && *at <= 0x3f)
		at++;
	return at + (at < end);
}

/* Some tools, gh among them, spell ESC as "^[" when they save a log. Returns the new end. */
static char *drop_spelt_codes(char *text, char *end)
{
	char *to = memchr(text, '^', (size_t)(end - text));

	if (!to)
		return end;
	for (const char *at = to; at < end;) {
		const char *code = skip_form(at, end, "^[[");

		while (code && code < end && (is_digit(*code) || *code == ';'))
			code++;
		if (code && code < end && (*code == 'm' || *code == 'K'))
			at = code + 1;
		else
			*to++ = *at++;
	}
	return to;
}

bool fg_clean_line(struct fg_buf *out, const char *raw, size_t length)
{
	const char *end = raw + length, *at = skip_prefix(raw, end);
	bool echo =
		at - raw > 2 && at[-2] == 'Z' && SKIP_ANY(at, end, "\033[36;1m", "^[[36;1m") > at;
	bool returned = false;

	out->length = 0;
	fg_buf_reserve(out, length);
	char *to = out->data;

	while (at < end) {
		char c = *at++;

		if (c == '\033') {
			at = skip_code(at, end);
		} else if ((unsigned char)c >= ' ' || c == '\t') {
			to = returned ? out->data : to;
			*to++ = c;
			returned = false;
		} else {
			returned |= c == '\r';
		}
	}
	to = drop_spelt_codes(out->data, to);
	while (to > out->data && (to[-1] == ' ' || to[-1] == '\t'))
		to--;
	*to = '\0';
	out->length = (size_t)(to - out->data);
	return !echo;
}

fg_time fg_line_time(const char *raw, size_t length)
{
	const char *end = raw + length, *start = SKIP_ANY(raw, end, FG_BOM, "[");
	const char *after = skip_form(start, end, "9999-99-99T99:99:99");
	char text[32] = "";
	fg_time time;

	if (!after || !skip_form(SKIP_ANY(after, end, ".#"), end, "Z"))
		return FG_NO_TIME;
	memcpy(text, start, (size_t)(after - start));
	return fg_parse_time(text, &time) ? FG_NO_TIME : time;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15u;
	return hash ^ hash >> 29;
}

static bool is_in_word(char c)
{
	return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* "Failures: 0" is not "Failures: 2", but "0.5 s" is "2.5 s". */
uint64_t fg_line_shape(const char *text, size_t length)
{
	const char *at = text, *end = text + FG_MIN(length, SHAPED_BYTES);
	uint64_t hash = 1;

	while (at < end) {
		const char *start = at;
		uint64_t word = 0;
		bool varies = false;

		for (; at < end && (is_in_word(*at) || (varies && *at == '.')); at++) {
			word = word * 33 + (unsigned char)*at;
			varies |= is_digit(*at);
		}
		if (at > start)
			hash = mix(hash, varies && (at > start + 1 || *start != '0') ? 1 : word);
		if (at < end && *at != ' ')
			hash += (unsigned char)*at;
		at += at < end;
	}
	return mix(hash, 0);
}

char *fg_log_safe_text(const char *text, size_t limit)
{
	struct fg_buf safe = { 0 }, valid = { 0 };

	fg_buf_add_redacted(&safe, text);
	fg_buf_add_utf8(&valid, fg_buf_text(&safe), safe.length);
	if (valid.length > limit) {
		fg_buf_cut(&valid, fg_utf8_clip(valid.data, valid.length, limit - strlen("...")));
		fg_buf_adds(&valid, "...");
	}
	fg_buf_release(&safe);
	return fg_buf_take(&valid);
}
