/*
 * Reads and builds JSON values, as a thin layer over cJSON. The getters accept NULL, and a key that
 * is missing or of another type reads as empty or zero. So where a missing key must not pass for
 * zero, use a typed record from lib/records instead.
 */
#ifndef FG_IO_JSON_H
#define FG_IO_JSON_H

#include "base/buf.h"
#include "base/text.h"
#include "base/timestamp.h"

#include <cJSON.h>
#include <stdbool.h>

/*
 * The one value in `text`, which the caller deletes; NULL if that is not JSON. Bad UTF-8, NULs and
 * lone surrogates become U+FFFD.
 */
cJSON *fg_json_parse(const char *text, size_t length);

/* The same without a copy, for text that is known to be UTF-8. It may change the text. */
cJSON *fg_json_parse_valid(struct fg_buf *text);

/* `path` is a key, or several joined by dots: "onset.commit". A JSON null reads as missing. */
cJSON *fg_json_get(const cJSON *object, const char *path);
const char *fg_json_text(const cJSON *object, const char *path); /* "" if missing */
double fg_json_real(const cJSON *object, const char *path);	 /* 0 if missing */
long fg_json_count(const cJSON *object, const char *path);	 /* 0 if missing */
bool fg_json_flag(const cJSON *object, const char *path);
fg_time fg_json_time(const cJSON *object, const char *path); /* FG_NO_TIME if missing */
bool fg_json_is(const cJSON *object, const char *path, const char *text);

/* An array item as text, or "" if it is not a string. */
const char *fg_json_string(const cJSON *item);
bool fg_json_has_string(const cJSON *array, const char *text);

cJSON *fg_json_object(void);

/*
 * Setters replace the key, which is no dotted path, or add it last. With a NULL key they append to
 * an array. fg_json_set() takes ownership of `value` and returns it.
 */
cJSON *fg_json_set(cJSON *parent, const char *key, cJSON *value);
cJSON *fg_json_set_object(cJSON *parent, const char *key);
cJSON *fg_json_set_array(cJSON *parent, const char *key);
void fg_json_set_text(cJSON *parent, const char *key, const char *text); /* made valid UTF-8 */
void fg_json_set_textf(cJSON *parent, const char *key, const char *format, ...) FG_PRINTF(3, 4);
void fg_json_set_count(cJSON *parent, const char *key, long count);
void fg_json_set_flag(cJSON *parent, const char *key, bool flag);
void fg_json_set_strings(cJSON *parent, const char *key, const fg_strings *strings);

/* Six significant digits, so that the last bits of one libm or another do not show. */
void fg_json_set_real(cJSON *parent, const char *key, double value);

/* These add nothing when the value is unknown: "", FG_NO_TIME, or a key that `from` lacks. */
void fg_json_set_nonempty(cJSON *parent, const char *key, const char *text);
void fg_json_set_time(cJSON *parent, const char *key, fg_time time);
void fg_json_copy(cJSON *parent, const char *key, const cJSON *from, const char *path);

/* Adds the value on one line, without a line end. */
void fg_buf_add_json(struct fg_buf *buf, const cJSON *value);

/* The number that fg_json_set_real() writes for this one. */
double fg_json_round(double value);

#endif
