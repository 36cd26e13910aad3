/* Strings and lists of them: comparing, trimming, UTF-8, and making untrusted text safe to show. */
#ifndef FG_BASE_TEXT_H
#define FG_BASE_TEXT_H

#include "base/alloc.h"
#include "base/buf.h"

#include <stdbool.h>

#define FG_BOM "\xef\xbb\xbf"
#define FG_NO_BREAK_SPACE "\xc2\xa0"
#define FG_REPLACEMENT "\xef\xbf\xbd"

/* A list of strings that it owns. */
typedef FG_ARRAY(char *) fg_strings;

void fg_strings_add(fg_strings *list, const char *text);
bool fg_strings_have(const fg_strings *list, const char *text);
bool fg_strings_have_any_case(const fg_strings *list, const char *text);
void fg_strings_sort(fg_strings *list); /* by fg_natural_compare() */
void fg_strings_release(fg_strings *list);

bool fg_equal(const char *a, const char *b);
bool fg_starts_with(const char *text, const char *prefix);
bool fg_ends_with(const char *text, const char *suffix);

/* Whether that holds for any of several strings: FG_ENDS_WITH_ANY(path, ".c", ".h"). */
#define FG_EQUALS_ANY(text, ...) fg_any(fg_equal, text, FG_WORDS(__VA_ARGS__))
#define FG_STARTS_WITH_ANY(text, ...) fg_any(fg_starts_with, text, FG_WORDS(__VA_ARGS__))
#define FG_ENDS_WITH_ANY(text, ...) fg_any(fg_ends_with, text, FG_WORDS(__VA_ARGS__))

/* For those macros. FG_WORDS is a list that ends with NULL, and fg_any() tests each word. */
#define FG_WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
bool fg_any(bool (*test)(const char *, const char *), const char *text, const char *const *words);

/* Whether the `length` bytes of a file's name end in `extension`, such as ".xml", in any case. */
bool fg_has_extension(const char *name, size_t length, const char *extension);

/* Cuts `suffix` off in place, if the text ends with it. */
void fg_cut_suffix(char *text, const char *suffix);

/* Cuts white space from both ends, in place. */
char *fg_trim(char *text);

/* The same, with the no-break spaces that come with text pasted from a page. */
char *fg_trim_pasted(char *text);

/* Puts ASCII letters in lower case, in place, and returns `text`. */
char *fg_lowercase(char *text);

/* Like strcmp(), but runs of digits compare as numbers: run-9 comes before run-10. */
int fg_natural_compare(const char *a, const char *b);

/* Whether `typed` is `word` with one letter added, lost, changed or swapped, in any letter case. */
bool fg_is_misspelling(const char *typed, const char *word);

/* "s" unless `count` is one. */
const char *fg_plural(long count);

/* The size of the well-formed UTF-8 character at `text`, or 0 if there is none. */
size_t fg_utf8_char(const char *text, size_t length);
bool fg_utf8_valid(const char *text, size_t length); /* false if it holds a NUL, too */

/* The longest length up to `limit` that does not split a character. */
size_t fg_utf8_clip(const char *text, size_t length, size_t limit);

/* Adds `text` with U+FFFD in place of each NUL and each byte that is not UTF-8. */
void fg_buf_add_utf8(struct fg_buf *buf, const char *text, size_t length);

/* The size of the terminal control sequence (ESC [ ... m and its kin) at `text`, or 0. */
size_t fg_ansi_length(const char *text);

/*
 * Adds `text` as one harmless line for a terminal or a CI log: no colours, control characters or
 * direction overrides, and no "##[" or "##vso[" for a CI runner to obey. A runner also obeys "::"
 * at the start of a line, so never begin a line with untrusted text.
 */
void fg_buf_add_printable(struct fg_buf *buf, const char *text);

/* Adds `word` so that a POSIX shell reads it as one argument; in quotes only if it needs them. */
void fg_buf_add_shell_word(struct fg_buf *buf, const char *word);

#endif
