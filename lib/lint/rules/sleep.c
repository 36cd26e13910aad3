/*
 * The sleep rule reports a fixed wait after which the test only reads state and asserts. Many such
 * waits are there to show that nothing changes, and a slow machine cannot fail those, so much of
 * this file tells the two kinds apart. A wait that shows no sign of either is only noted.
 */
#include "lint/rules/rules.h"

#include <string.h>

enum { READS_LIMIT = 4, LOOKAHEAD = 12, COMMENT_LINES = 2 };

/* What the test did before the wait. */
struct before_wait {
	struct fg_map seen; /* what it asserted, and the state that it read into variables */
	const struct fg_statement *last;
	bool set_expiry, mocked_io, real_io;
	bool started_work; /* in the last statement that is more than a log line or an error check
			    */
};

/* What a statement asserts or reads, as text to recognise it by. NULL text if it does neither. */
static struct fg_span observation_of(const struct fg_scan *scan, const struct fg_statement *at)
{
	struct fg_language_match assignment;

	if (fg_scan_asserts(scan, at))
		return fg_statement_text(at, at->code);
	if (fg_scan_find(scan, "assignment", at, &assignment) &&
	    fg_language_has(scan->language, "sleep.reading", assignment.second))
		return fg_statement_text(at, assignment.second);
	return (struct fg_span){ 0 };
}

static bool repeats(const struct fg_scan *scan, const struct before_wait *before,
		    const struct fg_statement *at)
{
	struct fg_span observation = observation_of(scan, at);

	return observation.text &&
	       fg_map_find(&before->seen, observation.text, observation.length) != FG_NONE;
}

/* Whether a comment on these lines of the wait's test matches. */
static bool comment_has(const struct fg_scan *scan, const char *key,
			const struct fg_statement *wait, long last_line)
{
	long first_line = scan->outline->blocks.items[wait->test].first_line;

	for (long line = FG_MAX(wait->line - COMMENT_LINES, first_line); line <= last_line; line++)
		if (fg_language_has(scan->language, key, scan->line_comments[line]))
			return true;
	return false;
}

/* Whether the statement only looks at state, so that what follows still depends on the wait. */
static bool only_reads(const struct fg_scan *scan, const struct fg_statement *at)
{
	return fg_scan_has(scan, "assignment", at) || fg_scan_has(scan, "sleep.read", at);
}

/*
 * The assertion that the wait leads to, unless the test waits properly or times itself there. A
 * wait before an action is often a mere pause, so it counts only if a comment says what it awaits.
 */
static const struct fg_statement *assertion_after(const struct fg_scan *scan,
						  const struct before_wait *before,
						  const struct fg_statement *wait)
{
	const struct fg_statement *at = wait, *first = NULL;
	size_t reads = 0;
	bool rereads = false, awaits = comment_has(scan, "sleep.awaits", wait, wait->end_line);

	for (size_t seen = 0; seen < LOOKAHEAD && (at = fg_scan_next(scan, at)); seen++) {
		if (at->line - wait->end_line > 2 * LOOKAHEAD ||
		    fg_scan_has(scan, "sleep.wait", at))
			break;
		if (!at->direct || (fg_scan_has(scan, "sleep.aside", at) &&
				    !fg_scan_has(scan, "sleep.settles", at)))
			continue;
		if (fg_scan_has(scan, "sleep.elapsed", at))
			return NULL;
		if (fg_scan_has(scan, "sleep.settles", at) ||
		    (!awaits && fg_scan_has(scan, "sleep.acts", at)))
			break;
		rereads |= !first && repeats(scan, before, at);
		if (fg_scan_asserts(scan, at))
			first = first ? first : at;
		else if (first || ++reads > READS_LIMIT || !(awaits || only_reads(scan, at)))
			break;
	}
	return first && (!rereads || (reads && fg_scan_has(scan, "sleep.change", first))) ? first
											  : NULL;
}

static bool same_topic(const struct fg_scan *scan, const struct fg_statement *a,
		       const struct fg_statement *b)
{
	struct fg_language_match one, other;

	return fg_scan_find(scan, "sleep.topic", a, &one) &&
	       fg_scan_find(scan, "sleep.topic", b, &other) &&
	       one.first.length == other.first.length &&
	       memcmp(one.first.text, other.first.text, one.first.length) == 0;
}

/*
 * Whether the failure message says that too much happened, which is a check that nothing does. A
 * branch has its message in the next statement, the one that fails the test.
 */
static bool fails_on_extra_events(const struct fg_scan *scan, const struct fg_statement *assertion)
{
	const struct fg_statement *next = fg_scan_next(scan, assertion);
	const struct fg_statement *at = assertion->opens_block && next ? next : assertion;

	return fg_language_has(scan->language, "sleep.surplus", fg_statement_text(at, at->code));
}

static bool expects_change(const struct fg_scan *scan, const struct before_wait *before,
			   const struct fg_statement *assertion)
{
	const struct fg_statement *last = before->last;

	if (fg_scan_has(scan, "sleep.nothing-yet", assertion) ||
	    fails_on_extra_events(scan, assertion))
		return false;
	if (!last)
		return true;
	uint32_t loop = last->in_loop ? scan->outline->blocks.items[last->block].header : FG_NONE;

	/* It has just polled for the state that it wants. */
	if (loop != FG_NONE &&
	    fg_scan_has(scan, "sleep.poll", &scan->outline->statements.items[loop]))
		return false;
	if (fg_scan_has(scan, "sleep.poll", last) ||
	    (fg_scan_has(scan, "sleep.stops", last) && fg_scan_has(scan, "sleep.tally", assertion)))
		return false;
	/* Asserting on one thing before and after the wait checks that it stays the same. */
	return !fg_scan_asserts(scan, last) || fg_scan_has(scan, "sleep.nothing-yet", last) ||
	       !same_topic(scan, last, assertion);
}

/* Whether the test's name, the duration or a comment says that time itself must pass. */
static bool is_deliberate(const struct fg_scan *scan, const struct fg_statement *wait,
			  const struct fg_statement *assertion)
{
	const struct fg_block *test = &scan->outline->blocks.items[wait->test];
	struct fg_language *language = scan->language;

	return comment_has(scan, "sleep.excuse", wait, assertion->line) ||
	       fg_scan_has(scan, "sleep.subject", wait) ||
	       (test->name && fg_language_has(language, "sleep.subject", fg_span_of(test->name)));
}

/*
 * Whether the source leaves it open that any work races with the wait. An event loop runs its
 * queued callbacks and earlier timers first, however slow the machine, so only real I/O races
 * there.
 */
static bool is_doubtful(const struct fg_scan *scan, const struct before_wait *before,
			const struct fg_statement *wait, struct fg_span duration,
			const struct fg_statement *assertion)
{
	const struct fg_statement *last = before->last, *next = fg_scan_next(scan, wait);
	bool awaits = comment_has(scan, "sleep.awaits", wait, wait->end_line);

	while (!next->direct)
		next = fg_scan_next(scan, next);
	if (fg_scan_has(scan, "sleep.yields", wait) &&
	    (before->mocked_io || fg_language_has(scan->language, "sleep.brief", duration)))
		return true;
	/* A wait that opens a test, before its work, is often only a pause after the last test. */
	if (!last)
		return wait->test && !awaits && next != assertion;
	if (fg_scan_has(scan, "sleep.unspecific", assertion))
		return true;
	if (fg_scan_has(scan, "sleep.timer", wait) && !before->real_io)
		return true;
	if (awaits)
		return false;
	return fg_scan_asserts(scan, last) || fg_scan_has(scan, "sleep.finished", last) ||
	       !before->started_work;
}

static void check_statement(struct fg_scan *scan, const struct before_wait *before,
			    const struct fg_statement *at)
{
	struct fg_language_match wait;

	if (at->in_loop || before->set_expiry || !fg_scan_find(scan, "sleep.wait", at, &wait) ||
	    !wait.first.length || fg_language_has(scan->language, "sleep.zero", wait.first))
		return;
	const struct fg_statement *assertion = assertion_after(scan, before, at);

	/* A sleep that ends a `with` block stands in for the work that the block watches. */
	if (assertion && before->last && before->last->block != at->block &&
	    fg_scan_has(scan, "sleep.watcher", before->last) &&
	    fg_scan_next(scan, at)->block != at->block)
		return;
	if (!assertion || !expects_change(scan, before, assertion) ||
	    is_deliberate(scan, at, assertion) || fg_scan_in_scope(scan, "sleep.fake", at->test))
		return;
	if (fg_scan_has(scan, "sleep.retries", assertion))
		fg_scan_note(scan, at, "sleep.message-needless");
	else if (is_doubtful(scan, before, at, wait.first, assertion))
		fg_scan_note(scan, at, "sleep.message-doubtful");
	else
		fg_scan_report(scan, at, "sleep.message");
}

void fg_rule_sleep(struct fg_scan *scan, uint32_t test)
{
	struct before_wait before = { 0 };

	if (!fg_scan_any(scan, "sleep.wait", test))
		return;
	for (const struct fg_statement *at = fg_scan_first(scan, test); at;
	     at = fg_scan_next(scan, at)) {
		if (!at->direct)
			continue;
		check_statement(scan, &before, at);
		struct fg_span observation = observation_of(scan, at);

		if (observation.text)
			fg_map_add(&before.seen, observation.text, observation.length);
		before.last = at;
		before.set_expiry |= fg_scan_has(scan, "sleep.lifetime", at);
		before.mocked_io |= fg_scan_has(scan, "sleep.mocked-io", at);
		before.real_io |= fg_scan_has(scan, "sleep.real-io", at);
		if (!fg_scan_has(scan, "sleep.aside", at))
			before.started_work = fg_scan_has(scan, "sleep.starts", at);
	}
	fg_map_release(&before.seen);
}
