#include "render/report/card.h"

#include "base/glob.h"
#include "base/number.h"
#include "base/text.h"
#include "render/text/llm_notes.h"
#include "render/text/markdown.h"

#include <string.h>

enum { CELL_NAMES_WIDTH = 32, SHORT_COMMIT = 8 };

/* What fg-blame gives at most to a file that nothing but its place links to the test. */
#define UNLINKED_FILE 0.15

const char *fg_verdict_words(const cJSON *test)
{
	if (fg_json_is(test, "verdict", "environment_break"))
		return "environment break";
	if (fg_json_is(test, "verdict", "platform_specific"))
		return "platform-specific";
	return fg_json_text(test, "verdict");
}

struct fg_strip_text fg_strip_text(const char *strip, size_t runs)
{
	struct fg_strip_text out = { { 0 } };
	size_t length = strlen(strip), kept = FG_MIN(length, FG_MIN(runs, sizeof(out.text) - 1));

	strip += length - kept;
	for (size_t i = 0; i < kept; i++)
		out.text[i] = strchr(".sfxFi", strip[i]) ? strip[i] : '?';
	return out;
}

/* " in windows-*", or nothing where the verdict concerns every cell. */
static void say_cells(struct fg_buf *out, const cJSON *test)
{
	const cJSON *globs = fg_json_get(test, "cell_globs"), *cells = fg_json_get(test, "cells");
	const cJSON *names = cJSON_GetArraySize(globs) ? globs : cells, *name;
	size_t start = out->length;
	const char *lead = " in ";

	cJSON_ArrayForEach (name, names) {
		fg_buf_addf(out, "%s%s", lead, fg_json_string(name));
		lead = ", ";
	}
	if (cJSON_GetArraySize(names) > 1 && out->length - start > CELL_NAMES_WIDTH) {
		fg_buf_cut(out, start);
		fg_buf_addf(out, " in %d cells", cJSON_GetArraySize(cells ? cells : globs));
	}
}

static void say_commit(struct fg_buf *out, const char *lead, const char *commit)
{
	bool is_hash = !commit[strspn(commit, "0123456789abcdef")];

	fg_buf_adds(out, lead);
	fg_buf_add(out, commit, is_hash ? strnlen(commit, SHORT_COMMIT) : strlen(commit));
}

static void say_onset_date(struct fg_buf *out, const cJSON *test)
{
	fg_time time = fg_json_time(test, "onset.time");

	if (time != FG_NO_TIME)
		fg_buf_addf(out, " on %s", fg_date_text(time).text);
	else if (*fg_json_text(test, "onset.run"))
		fg_buf_addf(out, " in run %s", fg_json_text(test, "onset.run"));
}

static void advise_on_break(struct fg_buf *out, const cJSON *test)
{
	const char *commit = fg_json_text(test, "onset.commit");
	const char *good = fg_json_text(test, "onset.last_good");

	if (fg_json_is(test, "verdict", "environment_break")) {
		fg_buf_adds(out, "Check dependencies and runners: unchanged code broke");
		say_onset_date(out, test);
	} else if (fg_json_is(test, "verdict", "regression")) {
		fg_buf_adds(out, "Fix or revert what changed");
		if (*commit && *good && !fg_equal(good, commit)) {
			say_commit(out, " in ", good);
			say_commit(out, "..", commit);
		} else if (*commit) {
			say_commit(out, " at ", commit);
		}
		say_onset_date(out, test);
	} else {
		fg_buf_adds(out, "Fix it");
		say_cells(out, test);
		fg_buf_adds(out, "; a rerun will not help");
	}
	fg_buf_addc(out, '.');
}

static const char *advise_on_flake(struct fg_buf *out, const cJSON *test)
{
	bool queued = fg_json_is(test, "wanted", "quarantine") &&
		      fg_starts_with(fg_json_text(test, "reason"), "max-");

	if (fg_json_is(test, "action", "issue")) {
		fg_buf_adds(out, "Fix it; a quarantine could hide a real break.");
		return "fix";
	}
	if (fg_json_flag(test, "quarantined") || fg_json_is(test, "outcome", "quarantined") ||
	    fg_json_is(test, "outcome", "updated")) {
		fg_buf_adds(out, "It is in quarantine; find the cause.");
		return "find cause";
	}

	if (fg_is_web_url(fg_json_text(test, "url")) &&
	    (fg_json_is(test, "action", "quarantine") ||
	     fg_json_is(test, "reason", "already-proposed"))) {
		fg_buf_adds(out, "Merge its quarantine, then find the cause.");
		return "merge";
	}
	if (fg_json_is(test, "action", "review") && !queued) {
		fg_buf_adds(out, "Review it before any quarantine.");
		return "review";
	}
	if (fg_json_is(test, "action", "none")) {
		fg_buf_adds(out, "Watch it; no quarantine for now.");
		return "watch";
	}
	fg_buf_adds(out, "Quarantine it");
	say_cells(out, test);
	fg_buf_adds(out, queued ? " when its turn comes." : ", then find the cause.");
	return queued ? "queued" : "quarantine";
}

/* Adds the sentence and returns the word. */
static const char *advise(struct fg_buf *out, const cJSON *test, enum fg_section section)
{
	if (section == FG_SECTION_BREAKS) {
		advise_on_break(out, test);
		return "fix";
	}
	if (section == FG_SECTION_FLAKES)
		return advise_on_flake(out, test);
	if (section == FG_SECTION_UNCLEAR) {
		fg_buf_adds(out, "Read its last failure, or wait for more runs.");
		return "review";
	}
	if (section == FG_SECTION_DORMANT) {
		fg_buf_adds(out, "It no longer runs; check that this is intended.");
		return "check";
	}
	if (section != FG_SECTION_RELEASES) {
		fg_buf_adds(out, "Nothing; it passes again.");
		return "nothing";
	}
	if (fg_json_is(test, "outcome", "released") || fg_json_is(test, "outcome", "closed")) {
		fg_buf_addf(out, "Nothing; this sweep %s it.", fg_json_text(test, "outcome"));
		return "done";
	}
	bool release = fg_json_is(test, "action", "release");

	fg_buf_adds(out, release ? "Release it from quarantine." : "Close its ticket.");
	return release ? "release" : "close";
}

/* Whether the globs cover a retired cell, which the verdict's reason counts and `cells` lacks. */
static bool names_retired_cell(const cJSON *test)
{
	const cJSON *cell, *glob;

	cJSON_ArrayForEach (cell, fg_json_get(test, "by_cell")) {
		const char *name = fg_json_text(cell, "cell");

		if (!fg_json_flag(cell, "retired") || !fg_json_count(cell, "executions") ||
		    fg_json_has_string(fg_json_get(test, "cells"), name))
			continue;
		cJSON_ArrayForEach (glob, fg_json_get(test, "cell_globs"))
			if (fg_glob_match(fg_json_string(glob), name))
				return true;
	}
	return false;
}

static void say_failing(struct fg_buf *out, const cJSON *test)
{
	struct fg_failing there = fg_failing_in_cells(test);

	if (there.executions <= 0)
		return;
	fg_buf_addf(out, "%ld of %ld (%s)", there.failures, there.executions,
		    fg_percent((double)there.failures / (double)there.executions).text);
	if (fg_json_get(test, "by_cell"))
		say_cells(out, test);
	if (names_retired_cell(test))
		fg_buf_adds(out, ", less retired cells");
}

static void say_cost(struct fg_buf *out, const struct fg_ranked *first)
{
	long alone = fg_json_count(first->test, "red_runs.alone");

	fg_buf_addf(out, "%ld red run%s", first->red_runs, fg_plural(first->red_runs));
	if (first->red_runs && fg_json_get(first->test, "red_runs.recent"))
		fg_buf_addf(out, ", %ld in the last 14 days", first->recent_red_runs);
	if (alone)
		fg_buf_addf(out, ", %ld as the only failure", alone);
}

static void find_suspect(struct fg_card *card, const cJSON *test)
{
	const cJSON *commits = fg_json_get(test, "blame.commits");
	const cJSON *commit = cJSON_GetArrayItem(commits, 0);
	const cJSON *file = cJSON_GetArrayItem(fg_json_get(test, "blame.files"), 0);
	const char *url = fg_json_text(commit, "pull_request.url");
	bool truncated = fg_json_flag(test, "blame.truncated");

	card->suspect_url = fg_is_web_url(url) ? url : "";
	if (!commit)
		return;
	say_commit(&card->suspect, "", fg_json_text(commit, "commit"));
	if (truncated || commit->next)
		fg_buf_addf(&card->suspect, " (1 of %d%s)", cJSON_GetArraySize(commits),
			    truncated ? "+" : "");
	fg_buf_addf(&card->suspect, " \"%s\"", fg_json_text(commit, "subject"));
	if (fg_json_real(file, "score") > UNLINKED_FILE)
		fg_buf_addf(&card->suspect, "; see %s", fg_json_text(file, "path"));
}

/* A flake that ends in a plain assertion is no error in the code, and a break is known to be one.
 */
bool fg_cause_name_is_worth_telling(const char *name)
{
	return *name && !fg_equal(name, "unknown") && !fg_equal(name, "code_error");
}

bool fg_cause_is_worth_telling(const cJSON *record)
{
	return fg_cause_name_is_worth_telling(fg_json_text(record, "cause.name"));
}

static void find_cause(struct fg_card *card, const cJSON *test)
{
	const cJSON *cause = fg_cause_is_worth_telling(test) ? fg_json_get(test, "cause") : NULL;

	for (const char *at = fg_json_text(cause, "name"); *at; at++)
		fg_buf_add(&card->cause, *at == '_' ? " " : at, 1);
	if (*fg_json_text(cause, "explanation"))
		fg_buf_addf(&card->cause, ". %s", fg_json_text(cause, "explanation"));
	card->mitigation = fg_json_text(cause, "mitigation");
}

static void find_places(struct fg_card *card, const cJSON *test)
{
	const cJSON *place;

	cJSON_ArrayForEach (place, fg_json_get(test, "red_runs.latest"))
		if (card->place_count < FG_CARD_PLACES)
			card->places[card->place_count++] = place;
	if (!card->place_count && (place = fg_json_get(test, "last_failure")))
		card->places[card->place_count++] = place;
}

void fg_card_make(struct fg_card *card, const struct fg_entry *entry)
{
	const struct fg_ranked *first = &entry->members.items[0];
	const cJSON *test = first->test;
	const cJSON *signature = fg_record_signature(test, first->section == FG_SECTION_BREAKS);

	*card = (struct fg_card){
		.entry = entry,
		.section = first->section,
		.red_runs = first->red_runs,
		.others = entry->members.count - 1,
		.name = fg_json_text(test, "test"),
		.verdict = fg_verdict_words(test),
		.why = fg_json_text(test, "why"),
		.message = fg_json_text(signature, "message"),
		.strip = fg_json_text(test, "strip"),
		.decision = fg_json_text(test, "reason_text"),
		.ticket = fg_is_web_url(fg_json_text(test, "url")) ? fg_json_text(test, "url") : "",
	};
	card->step = advise(&card->advice, test, card->section);
	if (fg_llm_notes_is_held(test)) {
		card->step = "held";
		fg_buf_adds(&card->advice, " Held by the model.");
	}
	fg_say_hold(&card->hold, test);
	fg_say_notes(&card->notes, test);
	say_failing(&card->failing, test);
	say_cost(&card->cost, first);
	find_places(card, test);
	find_suspect(card, test);
	find_cause(card, test);
}

void fg_card_release(struct fg_card *card)
{
	fg_buf_release(&card->advice);
	fg_buf_release(&card->suspect);
	fg_buf_release(&card->hold);
	fg_buf_release(&card->notes);
	fg_buf_release(&card->cause);
	fg_buf_release(&card->failing);
	fg_buf_release(&card->cost);
}
