/*
 * The clock rule reports assertions that depend on the real clock. Each statement is rewritten with
 * NOW for a read of the clock, THEN for a variable that holds one, GIVEN for such a variable once
 * the test has passed it to other code, and SPAN for the time between two reads. The patterns in
 * clock.ini match that form.
 */
#include "lint/rules/rules.h"
#include "lint/rules/variables.h"

enum time_kind { THEN, GIVEN, SPAN };

static const char *const placeholders[] = { "THEN", "GIVEN", "SPAN" };

static void replace(struct fg_language *language, const char *key, const char *word,
		    struct fg_buf *code)
{
	struct fg_span old = fg_span_of_buf(code);
	struct fg_buf fresh = { 0 };
	struct fg_language_match found;
	size_t at = 0;

	for (; fg_language_find(language, key, old, at, &found); at = fg_span_end(old, found.all)) {
		fg_buf_add(&fresh, old.text + at, found.all.text - old.text - at);
		fg_buf_adds(&fresh, word);
	}
	fg_buf_add(&fresh, old.text + at, old.length - at);
	fg_buf_release(code);
	*code = fresh;
}

static struct fg_span substitute(struct fg_language *language, const struct fg_variables *times,
				 struct fg_span code, struct fg_buf *out)
{
	size_t at = 0;

	fg_buf_cut(out, 0);
	for (struct fg_span name = { 0 }; fg_span_next_name(code, &name);) {
		uint32_t kind = fg_variables_get(times, name);

		if (kind > SPAN)
			continue;
		fg_buf_add(out, code.text + at, name.text - code.text - at);
		fg_buf_adds(out, placeholders[kind]);
		at = fg_span_end(code, name);
	}
	fg_buf_add(out, code.text + at, code.length - at);
	replace(language, "clock.now", "NOW", out);
	replace(language, "clock.span", "SPAN", out);
	return fg_span_of_buf(out);
}

static void mark_passed_on(struct fg_variables *times, struct fg_span code)
{
	for (struct fg_span name = { 0 }; fg_span_next_name(code, &name);)
		if (fg_variables_get(times, name) == THEN)
			fg_variables_set(times, name, GIVEN);
}

static void track_variables(const struct fg_scan *scan, struct fg_variables *times,
			    const struct fg_statement *at, struct fg_buf *rewritten)
{
	struct fg_language_match assignment;
	uint32_t kind = FG_NONE;

	if (!fg_scan_find(scan, "assignment", at, &assignment)) {
		mark_passed_on(times, at->code);
		return;
	}
	struct fg_span value = substitute(scan->language, times, assignment.second, rewritten);

	if (fg_language_has(scan->language, "clock.is-span", value))
		kind = SPAN;
	else if (fg_language_has(scan->language, "clock.is-instant", value))
		kind = THEN;
	if (kind != SPAN)
		mark_passed_on(times, assignment.second);
	fg_variables_set(times, assignment.first, kind);
}

static void check_assertion(struct fg_scan *scan, const struct fg_statement *at,
			    struct fg_span rewritten)
{
	struct fg_language *language = scan->language;
	bool fails_if_true = at->opens_block && fg_scan_has(scan, "branch", at);

	if (fg_language_has(language, "clock.harmless", rewritten))
		return;
	if (fg_language_has(language, fails_if_true ? "clock.above" : "clock.below", rewritten))
		fg_scan_report(scan, at, "clock.message-elapsed");
	else if (fg_language_has(language, fails_if_true ? "clock.differs" : "clock.equals",
				 rewritten))
		fg_scan_report(scan, at, "clock.message");
}

void fg_rule_clock(struct fg_scan *scan, uint32_t test)
{
	struct fg_variables times = { 0 };
	struct fg_buf rewritten = { 0 };

	if (!fg_scan_any(scan, "clock.now", test) || fg_scan_in_scope(scan, "clock.frozen", test))
		return;
	for (const struct fg_statement *at = fg_scan_first(scan, test); at;
	     at = fg_scan_next(scan, at)) {
		if (!fg_scan_asserts(scan, at)) {
			track_variables(scan, &times, at, &rewritten);
			continue;
		}
		struct fg_language_match setup;

		/* if took := time.Since(start); took > limit */
		if (fg_scan_find(scan, "clock.branch-setup", at, &setup)) {
			struct fg_statement part = { .code = setup.first };

			track_variables(scan, &times, &part, &rewritten);
		}
		if (at->direct && !at->in_loop)
			check_assertion(scan, at,
					substitute(scan->language, &times, at->code, &rewritten));
	}
	fg_buf_release(&rewritten);
	fg_variables_release(&times);
}
