#include "reports/convert/report_id.h"

#include "base/map.h"
#include "io/files.h"

#include <string.h>
#include <sys/stat.h>

enum { HASH_DIGITS = 16, SHORT_DIGITS = 4, SHORT_MASK = 0xffff };

static uint64_t hash_text(uint64_t hash, const char *text)
{
	return fg_stable_hash(hash, text, strlen(text));
}

static uint64_t hash_results(const struct fg_results *report)
{
	uint64_t hash = fg_stable_hash_number((uint64_t)report->time, report->microsecond);

	for (size_t i = 0; i < report->results.count; i++) {
		const struct fg_reported_result *result = &report->results.items[i];

		hash = fg_stable_hash_number(hash, (uint64_t)result->microseconds);
		hash = fg_stable_hash_number(hash, result->try << 4 | result->source << 2 |
							   result->status);
		hash = hash_text(hash, fg_results_text(report, fg_reported_id(result)));
		if (result->message)
			hash = hash_text(hash, fg_results_text(report, result->message));
	}
	return hash;
}

static unsigned hash_tail(const char *path)
{
	const char *start = path + strlen(path);

	for (int slashes = 0; start > path; start--)
		if (start[-1] == '/' && ++slashes == 2)
			break;
	return (unsigned)(hash_text(0, start) % SHORT_MASK) + 1;
}

/* 0 for a report in an archive or a pipe, which has no file of its own. */
static uint64_t time_written(const char *path)
{
	struct stat status;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return 0;
	return (uint64_t)status.st_mtim.tv_sec * 1000000 + (uint64_t)status.st_mtim.tv_nsec / 1000;
}

/*
 * Bazel caches by default, and its test.xml may have no time. Durations can stand in for one if a
 * second run would hardly repeat them all. We take each to vary by a twentieth, and ask for odds of
 * a million to one, since a report is compared with many.
 */
static bool has_telling_durations(const struct fg_results *report, const char *path)
{
	double odds = 1;

	if (!fg_equal(fg_file_name(path), "test.xml"))
		return false;
	for (size_t i = 0; i < report->results.count && odds < 1e6; i++) {
		int64_t digits = report->results.items[i].microseconds;

		if (i && digits == report->results.items[i - 1].microseconds)
			continue;
		while (digits > 0 && digits % 10 == 0)
			digits /= 10;
		odds *= FG_MAX((double)digits / 20, 1);
	}
	return odds >= 1e6;
}

struct fg_report_id fg_report_id_of(const struct fg_results *report, const char *path,
				    enum fg_run_origin origin, unsigned rules)
{
	struct fg_report_id id = { .hash = hash_results(report),
				   .origin = origin,
				   .rules = rules,
				   .dated = report->time != FG_NO_TIME ||
					    has_telling_durations(report, path) };

	if (!id.dated && origin == FG_RUN_FROM_LAYOUT)
		id.tail = hash_tail(path);
	if (!id.dated && (origin == FG_RUN_GUESSED || origin == FG_RUN_FROM_CI))
		id.written = time_written(path);
	return id;
}

unsigned fg_report_rules_hash(const char *layout, const fg_strings *id_rules)
{
	uint64_t hash = hash_text(0, layout ? layout : "");

	for (size_t i = 0; i < id_rules->count; i++)
		hash = hash_text(hash, id_rules->items[i]);
	return (unsigned)(hash & SHORT_MASK);
}

/* Returns the end of the digits. Each report needs this several times, and printf() is slow. */
static char *put_hex(char *at, uint64_t number, int fewest)
{
	int digits = fewest;

	while (digits < HASH_DIGITS && number >> 4 * digits)
		digits++;
	while (digits--)
		*at++ = "0123456789abcdef"[number >> 4 * digits & 15];
	return at;
}

struct fg_report_id_text fg_report_id_text(const struct fg_report_id *id)
{
	struct fg_report_id_text out;
	char *at = put_hex(out.text, id->hash, HASH_DIGITS);

	*at++ = '.';
	*at++ = (char)(id->cell_guessed ? 'c' : id->origin);
	at = put_hex(at, id->rules, SHORT_DIGITS);
	if (!id->dated) {
		*at++ = '.';
		at = put_hex(at, id->origin == FG_RUN_FROM_LAYOUT ? id->tail : id->written, 1);
	}
	if (*id->package)
		*at++ = FG_PACKAGE_MARK;
	memcpy(at, id->package, strlen(id->package) + 1);
	return out;
}

/* Reads from `fewest` to `most` hexadecimal digits, and moves past them. */
static bool take_hex(const char **at, int fewest, int most, uint64_t *number)
{
	int count = 0;

	for (*number = 0; count < most; count++, (*at)++) {
		char digit = **at;

		if (digit >= '0' && digit <= '9')
			*number = *number << 4 | (uint64_t)(digit - '0');
		else if (digit >= 'a' && digit <= 'f')
			*number = *number << 4 | (uint64_t)(digit - 'a' + 10);
		else
			break;
	}
	return count >= fewest;
}

size_t fg_report_id_parse(const char *text, struct fg_report_id *id)
{
	const char *at = text;
	uint64_t rules, mark = 0;

	*id = (struct fg_report_id){ 0 };
	if (!take_hex(&at, HASH_DIGITS, HASH_DIGITS, &id->hash) || *at++ != '.' || !*at ||
	    !strchr("rlegc", *at))
		return 0;
	id->cell_guessed = *at == 'c';
	id->origin = id->cell_guessed ? FG_RUN_GUESSED : (enum fg_run_origin)at[0];
	at++;
	if (!take_hex(&at, SHORT_DIGITS, SHORT_DIGITS, &rules))
		return 0;
	id->rules = (unsigned)rules;
	id->dated = *at != '.';
	at += !id->dated;
	if (!id->dated && !take_hex(&at, 1, HASH_DIGITS, &mark))
		return 0;
	if (id->origin == FG_RUN_FROM_LAYOUT)
		id->tail = (unsigned)mark;
	else
		id->written = mark;
	if (*at == FG_PACKAGE_MARK) {
		size_t length = fg_package_length(++at);

		memcpy(id->package, at, length);
		at += length;
	}
	return (size_t)(at - text);
}
