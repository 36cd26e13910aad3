/* Survives fg_die(). The Makefile's FUZZ_WRAPPED names each function that is wrapped here. */
#include "../fuzz.h"

#include <archive.h>
#include <cJSON.h>
#include <fcntl.h>
#include <iconv.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_HELD = 1 << 16, MOST_DESCRIPTORS = 16 };

static jmp_buf way_back;
static _Thread_local bool attempting;
static bool must_accept;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct held {
	uintptr_t hidden; /* inverted, or the leak checker would take this for a reference */
	enum kind { MEMORY, ARCHIVE, CONVERTER } kind;
} held[MOST_HELD];
static size_t held_count;

static void *hold(void *pointer, enum kind kind)
{
	pthread_mutex_lock(&lock);
	if (attempting && pointer && held_count < MOST_HELD)
		held[held_count++] = (struct held){ ~(uintptr_t)pointer, kind };
	pthread_mutex_unlock(&lock);
	return pointer;
}

/* The search is no part of what is being tested, and is the harness's hottest loop. */
__attribute__((no_sanitize("address", "undefined"))) static void *forget(void *pointer)
{
	pthread_mutex_lock(&lock);
	for (size_t i = pointer ? held_count : 0; i--;)
		if (held[i].hidden == ~(uintptr_t)pointer) {
			held[i] = held[--held_count];
			break;
		}
	pthread_mutex_unlock(&lock);
	return pointer;
}

static _Noreturn void refuse(const char *format, va_list args)
{
	struct fg_buf message = { 0 };

	fg_buf_vaddf(&message, format, args);
	fg_warn("%s", fg_buf_text(&message));
	CHECK(attempting && !must_accept);
	longjmp(way_back, 1);
}

/* NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses, performance-no-int-to-ptr)
 */
#define WRAP(type, name, ...)                                                                      \
	type __real_##name(__VA_ARGS__);                                                           \
	type __wrap_##name(__VA_ARGS__);                                                           \
	type __wrap_##name(__VA_ARGS__)

WRAP(void *, calloc, size_t count, size_t size)
{
	return hold(__real_calloc(count, size), MEMORY);
}

WRAP(void *, realloc, void *old, size_t size)
{
	return hold(__real_realloc(forget(old), size), MEMORY);
}

WRAP(char *, strdup, const char *text)
{
	return hold(__real_strdup(text), MEMORY);
}

WRAP(char *, strndup, const char *text, size_t length)
{
	return hold(__real_strndup(text, length), MEMORY);
}

WRAP(void, free, void *pointer)
{
	__real_free(forget(pointer));
}

WRAP(struct archive *, archive_read_new, void)
{
	return hold(__real_archive_read_new(), ARCHIVE);
}

WRAP(int, archive_read_free, struct archive *archive)
{
	return __real_archive_read_free(forget(archive));
}

WRAP(iconv_t, iconv_open, const char *to, const char *from)
{
	return hold(__real_iconv_open(to, from), CONVERTER);
}

WRAP(int, iconv_close, iconv_t converter)
{
	return __real_iconv_close(forget(converter));
}

WRAP(void, fg_die, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	refuse(format, args);
}

WRAP(void, fg_die_errno, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	refuse(format, args);
}

static void release_held(void)
{
	while (held_count) {
		struct held last = held[--held_count];

		if (last.kind == ARCHIVE)
			__real_archive_read_free((struct archive *)~last.hidden);
		else if (last.kind == CONVERTER)
			__real_iconv_close((iconv_t)~last.hidden);
		else
			__real_free((void *)~last.hidden);
	}
}
/* NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses, performance-no-int-to-ptr) */

static void *allocate_json(size_t size)
{
	return hold(malloc(size), MEMORY);
}

void fuzz_expect_acceptance(void)
{
	must_accept = true;
}

void fuzz_attempt(void (*step)(const struct fg_buf *), const struct fg_buf *input)
{
	/* Descriptors are given out from the lowest, and ours were all opened before. */
	int first_free = fcntl(STDERR_FILENO, F_DUPFD, 0);

	close(first_free);
	cJSON_InitHooks(&(cJSON_Hooks){ allocate_json, free });
	must_accept = false;
	attempting = true;
	if (!setjmp(way_back)) {
		step(input);
	} else {
		release_held();
		fuzz_captured(0);
		for (int fd = first_free; fd < first_free + MOST_DESCRIPTORS; fd++)
			close(fd);
	}
	attempting = false;
	held_count = 0;
}
