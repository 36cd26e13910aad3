/* Tickets' identity and order, and reading what earlier releases stored. */
#include "io/files.h"
#include "tickets/log_ticket.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define V1 "tests/fixtures/v1/"

/* Lines are written with ' for ". */
#define ENTRY(members) "{'v':1,'time':'2026-06-01'," members "}\n"
#define TICKET(members) "{'kind':'ticket'," members "}\n"
#define REPORTED(ticket) ENTRY("'test':'t','outcome':'reported'" ticket)
#define LOG(members) "'type':'log','signature':'s'," members

static void write_lines(char *path, const char *lines)
{
	int fd = mkstemp(path);
	char *text = fg_strdup(lines);

	for (char *at = text; (at = strchr(at, '\''));)
		*at = '"';
	assert_int_equal(write(fd, text, strlen(text)), strlen(text));
	close(fd);
	free(text);
}

static void read_index(struct fg_ticket_index *index, const char *entries, const char *tickets)
{
	char ledger_path[] = "/tmp/flakeguard-index-XXXXXX",
	     tickets_path[] = "/tmp/flakeguard-index-XXXXXX";

	write_lines(ledger_path, entries);
	write_lines(tickets_path, tickets);
	*index = (struct fg_ticket_index){ 0 };
	fg_ticket_index_read(index, ledger_path, tickets_path, &(struct fg_quarantine){ 0 });
	unlink(ledger_path);
	unlink(tickets_path);
}

struct index_case {
	const char *entries, *tickets;
	const char *id; /* of the ticket that is found, or NULL */
};

static void assert_id(const struct fg_ticket *ticket, const char *id)
{
	assert_string_equal(ticket ? ticket->id.text : "none", id ? id : "none");
}

TEST(only_the_same_ticket_overrules_a_line_of_the_ledger)
{
	/* clang-format off */
	static const struct index_case cases[] = {
		{ REPORTED(",'type':'issue','number':7"), TICKET("'type':'issue','number':7,'state':'closed'"), NULL },
		{ REPORTED(",'type':'issue','number':7"), TICKET("'type':'release','number':7,'state':'closed'"), "7" },
		{ REPORTED(",'type':'issue','id':'FG-7'"), TICKET("'type':'issue','id':'FG-7','state':'closed'"), NULL },
		/* Having no number does not make a report local, and a local one does not count here. */
		{ REPORTED(",'type':'issue','id':'FG-7'"), "", "FG-7" },
		{ REPORTED(""), "", NULL },
	};
	/* clang-format on */
	struct fg_ticket_index index;

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		read_index(&index, cases[i].entries, cases[i].tickets);
		assert_id(fg_ticket_index_find(&index, "t", "").open[FG_TICKET_ISSUE], cases[i].id);
		fg_ticket_index_release(&index);
	}
}

TEST(the_newest_issue_of_a_log_is_found_by_time)
{
	/* clang-format off */
	static const struct index_case cases[] = {
		{ "", TICKET(LOG("'number':1,'state':'closed','created':'2026-06-02'"))
		      TICKET(LOG("'number':2,'state':'closed','created':'2026-06-01'")), "1" },
		{ ENTRY(LOG("'number':1,'outcome':'tracked'")),
		  TICKET(LOG("'number':2,'state':'closed','superseded':true,'as_of':'2026-05-01'")), "1" },
		{ ENTRY(LOG("'number':3,'outcome':'tracked'")),
		  TICKET(LOG("'number':2,'state':'closed','superseded':true,'as_of':'2026-07-01'")), NULL },
	};
	/* clang-format on */
	struct fg_ticket_index index;

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		read_index(&index, cases[i].entries, cases[i].tickets);
		assert_id(fg_log_ticket_find(&index, "s"), cases[i].id);
		fg_ticket_index_release(&index);
	}
}

TEST(an_id_is_a_number_only_if_json_would_keep_it)
{
	static const struct {
		const char *text;
		long number;
	} cases[] = { { "7", 7 }, { "07", 0 }, { "7a", 0 }, { "", 0 }, { "1234567890123456", 0 } };

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_ticket_id id = fg_ticket_id(FG_TICKET_KIND_ISSUE, 0, cases[i].text);

		assert_int_equal(fg_ticket_id_number(&id), cases[i].number);
	}
}

/* Writing gives the same bytes only if reading lost nothing. */
static void assert_marker_survives(const char *body)
{
	struct fg_arena arena = { 0 };
	struct fg_marker marker;
	struct fg_buf written = { 0 };

	assert_int_equal(fg_marker_read(&marker, body, &arena), FG_MARKER_VERSION);
	if (!strstr(body, "future"))
		marker.json = "{}"; /* so that every key must come from a member */
	fg_marker_write(&written, body, &marker, NULL);
	assert_string_equal(written.data, body);
	fg_buf_release(&written);
	fg_arena_release(&arena);
}

TEST(markers_of_release_0_1_are_read_whole_and_later_keys_are_kept)
{
	struct fg_buf text = { 0 };
	size_t count = 0;

	fg_read_file(V1 "issues.jsonl", &text);
	for (char *rest = text.data, *line; *(line = strsep(&rest, "\n")); count++) {
		cJSON *issue = cJSON_Parse(line);

		assert_marker_survives(fg_json_text(issue, "body"));
		cJSON_Delete(issue);
	}
	assert_int_equal(count, 8);
	assert_marker_survives("<!-- flakeguard:1 {\"future\":[1],\"type\":\"future\",\"tests\":[],"
			       "\"log\":{\"job\":\"j\",\"future\":2}} -->");
	fg_buf_release(&text);
}

TEST(a_marker_with_a_key_of_the_wrong_type_is_still_ours)
{
	struct fg_arena arena = { 0 };
	struct fg_marker marker;

	assert_int_equal(
		fg_marker_read(
			&marker,
			"<!-- flakeguard:1 {\"type\":\"issue\",\"as_of\":3,\"tests\":[\"t\"]} -->",
			&arena),
		FG_MARKER_VERSION);
	assert_true(marker.as_of == FG_NO_TIME);
	assert_string_equal(marker.tests.items[0], "t");
	fg_arena_release(&arena);
}

TEST(ledger_lines_of_release_0_1_are_read_whole)
{
	struct fg_ledger ledger = { 0 };
	struct fg_buf stored = { 0 }, written = { 0 };

	fg_ledger_read(&ledger, V1 "ledger.jsonl");
	fg_read_file(V1 "ledger.jsonl", &stored);
	/* The first line is about a record, whose verdict is there only for people. */
	assert_int_equal(ledger.entries.items[0].ticket.origin, FG_TICKET_LOCAL);
	for (size_t i = 1; i < ledger.entries.count; i++)
		fg_ledger_format(&written, &ledger.entries.items[i]);
	assert_string_equal(fg_buf_text(&written), strchr(stored.data, '\n') + 1);
	fg_buf_release(&stored);
	fg_buf_release(&written);
	fg_ledger_release(&ledger);
}

TEST(tickets_of_release_0_1_are_read_whole_and_so_is_an_id_that_is_no_number)
{
	char path[] = "/tmp/flakeguard-index-XXXXXX";
	struct fg_buf stored = { 0 }, saved = { 0 };
	struct fg_arena arena = { 0 };
	fg_tickets tickets = { 0 };

	fg_read_file(V1 "tickets.jsonl", &stored);
	fg_buf_adds(&stored,
		    "{\"kind\":\"ticket\",\"id\":\"FG-9\",\"type\":\"future\",\"state\":\"open\","
		    "\"closed_by_human\":false,\"superseded\":true,\"tests\":[]}\n");
	write_lines(path, stored.data);
	fg_tickets_read(&tickets, path, &arena);
	assert_int_equal(tickets.count, 9);
	fg_tickets_save(&tickets, path);
	fg_read_file(path, &saved);
	for (char *before = stored.data, *after = saved.data; *before;) {
		cJSON *a = cJSON_Parse(strsep(&before, "\n")),
		      *b = cJSON_Parse(strsep(&after, "\n"));

		assert_true(cJSON_Compare(a, b, true));
		cJSON_Delete(a);
		cJSON_Delete(b);
	}
	unlink(path);
	fg_buf_release(&stored);
	fg_buf_release(&saved);
	fg_tickets_release(&tickets);
	fg_arena_release(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_same_ticket_overrules_a_line_of_the_ledger),
		cmocka_unit_test(the_newest_issue_of_a_log_is_found_by_time),
		cmocka_unit_test(an_id_is_a_number_only_if_json_would_keep_it),
		cmocka_unit_test(markers_of_release_0_1_are_read_whole_and_later_keys_are_kept),
		cmocka_unit_test(a_marker_with_a_key_of_the_wrong_type_is_still_ours),
		cmocka_unit_test(ledger_lines_of_release_0_1_are_read_whole),
		cmocka_unit_test(
			tickets_of_release_0_1_are_read_whole_and_so_is_an_id_that_is_no_number),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
