/*
 * fg-act's planner, as stories that are played against a service in memory. Each story is played
 * with every style of ticket id, and after each run a second one must find nothing to write.
 */
#include "act/plan/plan.h"
#include "act/act.h"
#include "io/files.h"
#include "memory_service.h"

#include <unistd.h>

/* Records are written as JSON members with ' for ". A later member replaces an earlier one. */
#define EVIDENCE                                                                                                                              \
	"'kind':'test','as_of':'2026-06-30','runs':100,'rate':0.05,'verdict':'flaky','confidence':0.9,"                                       \
	"'counted':{'executions':100,'failures':5,'runs':100,'failing_runs':5},"                                                              \
	"'same_code':{'retries':5,'other_branches':0,'isolated':0},'by_cell':[],"                                                             \
	"'readings':{'break':0,'rise':0,'flaky':1,'quiet':0},'flake':{'rate':0.05,'days':5},'clean':{'runs':3,'chance':0.8},"                 \
	"'last_failure':{'run':'97','time':'2026-06-28'},'last_run':{'run':'100','time':'2026-06-30'},'idle':{'runs':0,'days':0}," SIGNATURE( \
		"aa", "1")
#define SIGNATURE(id, recent)                                                                      \
	"'signatures':[{'signature':'1:" id "','failures':5,'transient':5,'recent_runs':" recent   \
	"}]"

#define DO(action, reason) ",'action':'" action "','reason':'" reason "'"
#define A_TEST(name) EVIDENCE ",'test':'" name "'"
#define FLAKY(name) A_TEST(name) DO("quarantine", "flake")
#define BROKEN(name)                                                                               \
	A_TEST(name) ",'verdict':'regression','onset':{'time':'2026-06-20'}" DO("issue", "break")
#define UNCLEAR(name) A_TEST(name) ",'verdict':'unclear'" DO("review", "unclear")
#define WELL(name, action, reason) A_TEST(name) ",'verdict':'recovered'" DO(action, reason)
#define WAITING(wanted, reason) ",'wanted':'" wanted "'" DO("none", reason)
#define REPORTED WAITING("issue", "already-reported")
#define GROUP ",'group':'g'"
#define LATER ",'as_of':'2026-07-10'"
#define AGAIN ",'as_of':'2026-07-20','last_failure':{'run':'150','time':'2026-07-20'}"
#define SUMMARY "'kind':'summary','as_of':'2026-07-30'"
#define DIGEST(day, text) "'kind':'digest','as_of':'2026-07-" day "','markdown':'" text "'"
#define LOG(day, cause, triaged)                                                                   \
	"'kind':'log','signature':'1:aa','as_of':'2026-07-" day "',"                               \
	"'cause':{'name':'" cause "','confidence':1,'tests':[]},'triaged':{" triaged "}"
#define LOG_FAILED(day) LOG(day, "timeout", "'failures':1,'last':'2026-07-" day "'")

/* One run of fg-act. */
struct run {
	const char *records[6];
	const char *outcomes; /* of the records */
	const char *tickets;  /* afterwards, oldest first: "TYPE:STATE", and ":N" for N comments */

	/* What a person does first, and to which ticket. */
	void (*person)(struct memory *m, int place);
	int place;

	bool batch;
	const char *listed; /* if set, the tests on the newest pull request's branch */
	const char *base;
};

#define BY(deed, at) .person = person_##deed, .place = (at)

static void add_record(struct fg_record_set *set, const char *members)
{
	char *text = fg_format("{%s}", members);
	cJSON *record = fg_json_object();
	const cJSON *member;

	for (char *at = text; (at = strchr(at, '\''));)
		*at = '"';
	cJSON *parsed = cJSON_Parse(text);

	assert_non_null(parsed);
	cJSON_ArrayForEach (member, parsed)
		fg_json_set(record, member->string, cJSON_Duplicate(member, true));
	const char *problem = fg_record_set_add(set, record, FG_AFTER_GATE);

	assert_string_equal(problem ? problem : "", "");
	cJSON_Delete(parsed);
	free(text);
}

static void add_word(struct fg_buf *words, const char *word)
{
	fg_buf_addf(words, "%s%s", words->length && *word ? " " : "", word);
}

static void assert_words(struct fg_buf *words, const char *expected)
{
	if (expected)
		assert_string_equal(fg_buf_text(words), expected);
	fg_buf_release(words);
}

static void act(const struct fg_act_service *service, const char *ledger, const struct run *run,
		const char *expected)
{
	struct fg_act_settings settings = { .apply = true,
					    .ledger = ledger,
					    .base = run->base ? run->base : "staging",
					    .branch_prefix = "flakeguard/",
					    .commit_message = "{}",
					    .reproduce = "",
					    .batch = run->batch,
					    .now = 1800000000 };
	struct fg_record_set records = { 0 };
	struct fg_buf outcomes = { 0 };

	for (const char *const *members = run->records; *members; members++)
		add_record(&records, *members);
	assert_int_equal(fg_act_remotely(&settings, service, &records), FG_EXIT_OK);
	for (size_t i = 0; i < records.list.count; i++)
		add_word(&outcomes, fg_json_text(records.list.items[i]->json, "outcome"));
	assert_words(&outcomes, expected);
	fg_record_set_release(&records);
}

static void check_tickets(struct memory *m, const struct run *run)
{
	struct fg_buf words = { 0 };
	const char *branch = "main";

	for (size_t i = 0; i < m->tickets.count; i++) {
		const struct memory_ticket *held = &m->tickets.items[i];

		add_word(&words, memory_read(m, held).marker.type_name);
		fg_buf_addf(&words, ":%s", fg_ticket_state_names[held->ticket.state]);
		if (held->comments.count)
			fg_buf_addf(&words, ":%zu", held->comments.count);
		branch = *held->branch ? held->branch : branch;
	}
	assert_words(&words, run->tickets);
	memory_commit files = m->commits.items[memory_resolve(m, branch)];

	for (size_t i = 0; i < files.count; i++)
		add_word(&words,
			 fg_arena_format(&m->arena, "%.*s", (int)strcspn(files.items[i].text, "\t"),
					 files.items[i].text));
	assert_words(&words, run->listed);
}

static void play(const struct run *runs, size_t count, enum id_style style)
{
	char ledger[] = "/tmp/flakeguard-plan-XXXXXX";
	struct memory m = { .style = style };
	struct fg_act_service service = memory_service(&m);
	int fd = mkstemp(ledger);

	assert_true(fd >= 0);
	assert_null(fg_parse_time("2026-07-01", &m.clock));
	for (const struct run *run = runs; run < runs + count; run++) {
		fg_warn("style %d, run %d", (int)style, (int)(run - runs) + 1);
		if (run->person)
			run->person(&m, run->place);
		act(&service, ledger, run, run->outcomes);
		check_tickets(&m, run);
		long writes = m.writes;
		off_t length = lseek(fd, 0, SEEK_END);

		act(&service, ledger, run, NULL);
		assert_int_equal(m.writes, writes);
		assert_int_equal(lseek(fd, 0, SEEK_END), length);
	}
	close(fd);
	unlink(ledger);
	fg_arena_release(&m.arena);
}

#define STORY(name, ...)                                                                           \
	TEST(name)                                                                                 \
	{                                                                                          \
		static const struct run runs[] = { __VA_ARGS__ };                                  \
		for (enum id_style style = 0; style < ID_STYLES; style++)                          \
			play(runs, FG_LENGTH(runs), style);                                        \
	}

/* clang-format off */
STORY(an_issue_follows_the_evidence_and_comments_only_on_what_is_new,
	{ { BROKEN("a") }, .outcomes = "reported", .tickets = "issue:open" },
	{ { BROKEN("a") REPORTED LATER }, .outcomes = "none" },
	{ { BROKEN("a") REPORTED AGAIN }, .outcomes = "refreshed", .tickets = "issue:open" },
	{ { BROKEN("a") REPORTED AGAIN GROUP, BROKEN("b") AGAIN GROUP },
	  .outcomes = "commented reported", .tickets = "issue:open:1" },
	/* Evidence that is older than the ticket's changes nothing. */
	{ { BROKEN("a") REPORTED LATER ",'verdict':'broken'" }, .outcomes = "none" },
	{ { BROKEN("a") REPORTED AGAIN ",'verdict':'broken'" }, .outcomes = "commented" },
	{ { BROKEN("a") REPORTED AGAIN "," SIGNATURE("bb", "1") }, .outcomes = "none" },
	{ { BROKEN("a") REPORTED AGAIN "," SIGNATURE("bb", "2") }, .outcomes = "commented" },
	{ { WELL("a", "close", "fixed") AGAIN, BROKEN("b") REPORTED AGAIN },
	  .outcomes = "unchanged none", .tickets = "issue:open:3" },
	{ { WELL("a", "close", "fixed") AGAIN, WELL("b", "close", "fixed") AGAIN },
	  .outcomes = "closed closed", .tickets = "issue:closed:4" },
	{ { WELL("a", "close", "fixed") AGAIN, WELL("b", "close", "fixed") AGAIN }, BY(reopens, 1),
	  .tickets = "issue:open:4" })

STORY(a_flake_is_quarantined_and_released_and_a_failure_takes_the_release_back,
	{ { FLAKY("t") }, .outcomes = "proposed", .tickets = "tracking:open quarantine:open", .listed = "t" },
	{ { FLAKY("t") }, BY(merges, 2), .outcomes = "unchanged" },
	{ { WELL("t", "release", "clean") LATER }, .outcomes = "proposed",
	  .tickets = "tracking:closed:1 quarantine:merged release:open", .listed = "" },
	{ { A_TEST("t") DO("none", "already-quarantined") AGAIN }, .outcomes = "withdrawn",
	  .tickets = "tracking:open:2 quarantine:merged release:closed:1" },
	{ { WELL("t", "release", "clean") AGAIN }, .outcomes = "proposed",
	  .tickets = "tracking:closed:3 quarantine:merged release:closed:1 release:open" })

STORY(a_stale_quarantine_is_withdrawn,
	{ { FLAKY("broke"), FLAKY("well"), FLAKY("gone"), FLAKY("never") },
	  .outcomes = "proposed proposed proposed proposed" },
	{ { BROKEN("broke") LATER, WELL("well", "close", "withdrawn") LATER,
	    A_TEST("gone") ",'gone':true" DO("none", "stale") LATER,
	    FLAKY("never") WAITING("quarantine", "ignore") LATER },
	  .outcomes = "reported closed withdrawn withdrawn",
	  .tickets = "tracking:open:1 tracking:closed:1 tracking:open tracking:open quarantine:closed:1 "
		     "quarantine:closed:1 quarantine:closed:1 quarantine:closed:1 issue:open" })

STORY(a_new_base_gets_a_new_pull_request_and_keeps_the_tracking_issue,
	{ { FLAKY("t") }, .outcomes = "proposed" },
	{ { FLAKY("t") WAITING("quarantine", "already-proposed") LATER }, .outcomes = "none" },
	{ { FLAKY("t") WAITING("quarantine", "already-proposed") LATER }, .base = "other",
	  .outcomes = "withdrawn" },
	{ { FLAKY("t") LATER }, .base = "other", .outcomes = "proposed",
	  .tickets = "tracking:open quarantine:closed:1 quarantine:open" })

STORY(a_batch_is_one_pull_request_from_which_a_test_that_breaks_is_taken_out,
	{ { FLAKY("a"), FLAKY("b"), FLAKY("c"), FLAKY("d") }, .batch = true,
	  .tickets = "tracking:open quarantine:open", .listed = "a b c d" },
	{ { BROKEN("b") LATER }, .outcomes = "reported",
	  .tickets = "tracking:open:1 quarantine:open:1 issue:open", .listed = "a c d" },
	{ { WELL("a", "release", "clean") LATER, WELL("c", "release", "clean") LATER }, BY(merges, 2),
	  .outcomes = "proposed proposed",
	  .tickets = "tracking:open:1 quarantine:merged:1 issue:open release:open", .listed = "d" })

/* A test with no record counts as recovered only by a release that is newer than the issue. */
STORY(time_and_not_the_id_says_whether_a_release_ended_a_tracking_issue,
	{ { FLAKY("t") }, .outcomes = "proposed" },
	{ { WELL("t", "release", "clean") LATER }, BY(merges, 2), .outcomes = "proposed" },
	{ { FLAKY("t") AGAIN }, BY(merges, 3), .outcomes = "proposed" },
	{ { SUMMARY }, BY(closes, 5),
	  .tickets = "tracking:closed:1 quarantine:merged release:merged tracking:open quarantine:closed" })

STORY(a_tracking_issue_closes_once_its_last_test_has_left_the_list,
	{ { FLAKY("a") GROUP, FLAKY("b") GROUP }, .tickets = "tracking:open quarantine:open" },
	{ { WELL("a", "release", "clean") LATER }, BY(merges, 2), .outcomes = "proposed" },
	{ { WELL("b", "release", "clean") LATER }, .tickets = "tracking:open quarantine:merged release:open release:open" },
	{ { SUMMARY }, BY(merges, 3), .tickets = "tracking:open quarantine:merged release:merged release:open" },
	/* Logs alone say nothing of the tickets about tests. */
	{ { LOG("30", "timeout", "'failures':0") }, BY(merges, 4),
	  .tickets = "tracking:open quarantine:merged release:merged release:merged" },
	{ { SUMMARY }, .tickets = "tracking:closed:1 quarantine:merged release:merged release:merged" })

STORY(a_persons_close_stands_until_it_is_superseded_or_a_new_break_begins,
	{ { BROKEN("a"), FLAKY("b") }, .tickets = "issue:open tracking:open quarantine:open" },
	{ { BROKEN("a") AGAIN }, BY(closes, 1), .outcomes = "closed_by_human" },
	{ { FLAKY("b") AGAIN }, BY(closes, 3), .outcomes = "closed_by_human" },
	{ { BROKEN("a") AGAIN ",'onset':{'time':'2026-07-19'}", FLAKY("b") AGAIN }, BY(supersedes, 3),
	  .outcomes = "reported proposed",
	  .tickets = "issue:closed tracking:open quarantine:closed issue:open quarantine:open" })

/* With separate numbers, the deleted issue 1 must not be mistaken for change 1. */
STORY(a_deleted_issue_is_not_opened_again,
	{ { BROKEN("a"), FLAKY("b") }, .tickets = "issue:open tracking:open quarantine:open" },
	{ { BROKEN("a") AGAIN }, BY(deletes, 1), .outcomes = "unchanged" },
	{ { WELL("a", "close", "fixed") AGAIN }, .tickets = "issue:open tracking:open quarantine:open" })

STORY(the_review_queue_is_one_issue_until_a_person_closes_it,
	{ { UNCLEAR("a") }, .outcomes = "queued" },
	{ { UNCLEAR("a") LATER ",'runs':120" }, .outcomes = "unchanged" },
	{ { UNCLEAR("a") LATER, UNCLEAR("b") LATER }, .outcomes = "queued queued", .tickets = "review:open" },
	{ { SUMMARY ",'as_of':'2026-07-11'" }, .tickets = "review:open" },
	{ { UNCLEAR("a") AGAIN, UNCLEAR("b") AGAIN }, .outcomes = "queued queued" },
	{ { UNCLEAR("c") AGAIN }, BY(closes, 1), .outcomes = "closed_by_human" },
	{ { UNCLEAR("c") AGAIN }, BY(supersedes, 1), .outcomes = "queued", .tickets = "review:closed review:open" })

STORY(a_logs_issue_opens_closes_on_silence_and_reopens,
	/* The gate never files such a cause, and an edited record does not get past that. */
	{ { LOG("01", "code_error", "'failures':1") DO("issue", "log-flake") }, .outcomes = "unchanged", .tickets = "" },
	{ { LOG_FAILED("01") ",'fork':true" DO("issue", "log-flake") }, .outcomes = "unchanged", .tickets = "" },
	{ { LOG_FAILED("01") DO("issue", "log-flake") }, .outcomes = "tracked" },
	{ { LOG_FAILED("02") DO("issue", "log-again") }, .outcomes = "refreshed", .tickets = "log:open" },
	{ { LOG("20", "timeout", "'failures':0,'silent':true") DO("close", "log-silent") }, .outcomes = "closed" },
	{ { LOG_FAILED("21") DO("issue", "log-relapse") }, .outcomes = "reopened", .tickets = "log:open:2" },
	{ { LOG_FAILED("22") DO("issue", "log-again") }, BY(closes, 1), .outcomes = "closed_by_human" },
	{ { LOG_FAILED("22") DO("issue", "log-flake") }, BY(supersedes, 1), .outcomes = "tracked" },
	/* The ledger knows that the deleted issue is newer than the superseded one. */
	{ { LOG_FAILED("23") DO("issue", "log-flake") }, BY(deletes, 2), .outcomes = "unchanged",
	  .tickets = "log:closed:2 log:open" })

STORY(the_digest_is_one_issue_and_is_posted_only_when_it_comes_alone,
	{ { DIGEST("01", "one"), SUMMARY }, .tickets = "" },
	{ { DIGEST("01", "one") }, .tickets = "digest:open" },
	{ { DIGEST("08", "two") }, .tickets = "digest:open" },
	{ { DIGEST("15", "three") }, BY(closes, 1), .tickets = "digest:closed" })
/* clang-format on */

TEST(records_that_no_gate_would_give_are_an_error)
{
	static const struct {
		const char *first, *second, *error;
	} cases[] = {
		{ FLAKY("t"), BROKEN("t"), "two records name the test 't'" },
		{ LOG_FAILED("01"), LOG_FAILED("02"), "two records sum up the signature '1:aa'" },
		{ DIGEST("01", ""), NULL, "the digest's record has no 'markdown'" },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_ticket_index index = { 0 };
		struct fg_quarantine list = { 0 };
		struct fg_plan plan = { .index = &index,
					.list = &list,
					.base = "staging",
					.branch_prefix = "flakeguard/",
					.user = "" };
		struct fg_record_set records = { 0 };

		add_record(&records, cases[i].first);
		if (cases[i].second)
			add_record(&records, cases[i].second);
		assert_false(fg_plan_make(&plan, &records));
		assert_true(fg_starts_with(plan.error, cases[i].error));
		fg_plan_release(&plan);
		fg_record_set_release(&records);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_issue_follows_the_evidence_and_comments_only_on_what_is_new),
		cmocka_unit_test(
			a_flake_is_quarantined_and_released_and_a_failure_takes_the_release_back),
		cmocka_unit_test(a_stale_quarantine_is_withdrawn),
		cmocka_unit_test(a_new_base_gets_a_new_pull_request_and_keeps_the_tracking_issue),
		cmocka_unit_test(
			a_batch_is_one_pull_request_from_which_a_test_that_breaks_is_taken_out),
		cmocka_unit_test(time_and_not_the_id_says_whether_a_release_ended_a_tracking_issue),
		cmocka_unit_test(a_tracking_issue_closes_once_its_last_test_has_left_the_list),
		cmocka_unit_test(
			a_persons_close_stands_until_it_is_superseded_or_a_new_break_begins),
		cmocka_unit_test(a_deleted_issue_is_not_opened_again),
		cmocka_unit_test(the_review_queue_is_one_issue_until_a_person_closes_it),
		cmocka_unit_test(a_logs_issue_opens_closes_on_silence_and_reopens),
		cmocka_unit_test(the_digest_is_one_issue_and_is_posted_only_when_it_comes_alone),
		cmocka_unit_test(records_that_no_gate_would_give_are_an_error),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
