#include "base/regex.h"

#include "base/alloc.h"
#include "base/diag.h"

#include <pthread.h>
#include <string.h>

/* Each thread keeps one block of PCRE2's match data, so that a search allocates nothing. */
static pthread_key_t match_data_key;

static void free_match_data(void *data)
{
	pcre2_match_data_free(data);
}

static void create_match_data_key(void)
{
	if (pthread_key_create(&match_data_key, free_match_data))
		fg_allocated(NULL);
}

static pcre2_match_data *thread_match_data(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, create_match_data_key);
	pcre2_match_data *data = pthread_getspecific(match_data_key);

	if (!data) {
		data = fg_allocated(pcre2_match_data_create(FG_REGEX_GROUPS, NULL));
		pthread_setspecific(match_data_key, data);
	}
	return data;
}

struct fg_regex_error fg_regex_error(int code)
{
	struct fg_regex_error error = { "", 0 };

	pcre2_get_error_message(code, (PCRE2_UCHAR *)error.text, sizeof(error.text));
	return error;
}

bool fg_regex_compile(struct fg_regex *regex, struct fg_regex_error *error)
{
	size_t offset;
	int reason;
	pcre2_code *code = pcre2_compile((PCRE2_SPTR)regex->source, PCRE2_ZERO_TERMINATED,
					 regex->options, &reason, &offset, NULL);

	if (!code && !error)
		fg_die("bug: %s, at byte %zu of the pattern %s", fg_regex_error(reason).text,
		       offset, regex->source);
	if (!code) {
		*error = fg_regex_error(reason);
		error->offset = offset;
		return false;
	}
	pcre2_jit_compile(code, PCRE2_JIT_COMPLETE); /* without JIT, a search is only slower */
	if (regex->max_steps) {
		regex->limits = fg_allocated(pcre2_match_context_create(NULL));
		pcre2_set_match_limit(regex->limits, regex->max_steps);
		pcre2_set_heap_limit(regex->limits, regex->max_kibibytes);
	}
	regex->code = code;
	return true;
}

static const pcre2_code *compiled(struct fg_regex *regex)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	if (!regex->code) {
		pthread_mutex_lock(&lock);
		if (!regex->code)
			fg_regex_compile(regex, NULL);
		pthread_mutex_unlock(&lock);
	}
	return regex->code;
}

void fg_regex_release(struct fg_regex *regex)
{
	pcre2_code_free(regex->code);
	pcre2_match_context_free(regex->limits);
}

bool fg_regex_search(struct fg_regex *regex, const char *text, size_t length, size_t from,
		     struct fg_regex_match *match)
{
	const pcre2_code *code = compiled(regex);
	pcre2_match_data *data = thread_match_data();
	uint32_t options = from ? PCRE2_NO_UTF_CHECK : 0;
	int count = pcre2_match(code, (PCRE2_SPTR)text, length, from, options, data, regex->limits);

	/* The answer must not depend on whether it fits in JIT's stack of 32 KiB. */
	if (count == PCRE2_ERROR_JIT_STACKLIMIT)
		count = pcre2_match(code, (PCRE2_SPTR)text, length, from, options | PCRE2_NO_JIT,
				    data, regex->limits);
	if (count == 0) /* a match, with more groups than we keep */
		count = FG_REGEX_GROUPS;
	if (match) {
		const size_t *offsets = pcre2_get_ovector_pointer(data);

		for (int i = 0; i < count; i++)
			match->groups[i] =
				(struct fg_regex_group){ offsets[2 * i], offsets[2 * i + 1] };
		match->last = FG_MAX(count, 0) - 1;
		match->gave_up = count < PCRE2_ERROR_NOMATCH;
	}
	return count > 0;
}

bool fg_regex_matches(struct fg_regex *regex, const char *text)
{
	return fg_regex_search(regex, text, strlen(text), 0, NULL);
}

char *fg_regex_named_group(const struct fg_regex *regex, const struct fg_regex_match *match,
			   const char *text, const char *name)
{
	int number = pcre2_substring_number_from_name(regex->code, (PCRE2_SPTR)name);

	if (!fg_regex_has_group(match, number))
		return fg_strdup("");
	struct fg_regex_group group = match->groups[number];

	return fg_strndup(text + group.start, group.end - group.start);
}

/* Not by JIT, which counts steps in its own way: the results are stored, and must not vary. */
int fg_regex_replace(struct fg_regex *regex, const char *text, const char *replacement, char *out,
		     size_t room)
{
	const pcre2_code *code = compiled(regex);

	return pcre2_substitute(code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0,
				PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_UNSET_EMPTY |
					PCRE2_NO_JIT,
				NULL, regex->limits, (PCRE2_SPTR)replacement, PCRE2_ZERO_TERMINATED,
				(PCRE2_UCHAR *)out, &room);
}
