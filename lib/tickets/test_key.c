#include "tickets/test_key.h"

#include "base/sha256.h"
#include "secrets/redact.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct fg_test_key fg_literal_test_key(const char *test)
{
	struct fg_test_key key;
	struct fg_sha256 digest = fg_sha256(test, strlen(test), 16);
	bool is_key = fg_starts_with(test, "sha256:") && strlen(test) == sizeof(key.text) - 1;

	snprintf(key.text, sizeof(key.text), "sha256:%.16s",
		 is_key ? test + strlen("sha256:") : digest.hex);
	return key;
}

struct fg_test_key fg_test_key(const char *test)
{
	char *cleared = fg_redacted_test_id(test);
	struct fg_test_key key = fg_literal_test_key(cleared);

	free(cleared);
	return key;
}

struct renames {
	struct fg_map former;
	FG_ARRAY(struct fg_test_key) present; /* by number in `former` */
};

static void add_rename(struct renames *renames, const char *former_key, const char *test)
{
	if (*former_key && fg_map_adds_new(&renames->former, former_key))
		FG_PUSH(renames->present, fg_test_key(test));
}

static void rename_test(cJSON *test, const struct renames *renames)
{
	uint32_t number = fg_map_finds(&renames->former, test->valuestring);

	if (number < renames->present.count)
		fg_allocated(cJSON_SetValuestring(test, renames->present.items[number].text));
}

void fg_rename_ticket_tests(fg_record_list *tickets, const fg_record_list *ledger,
			    const struct fg_quarantine *list)
{
	struct renames renames = { 0 };
	cJSON *test;

	for (size_t i = 0; i < ledger->count; i++)
		add_rename(&renames, fg_json_text(ledger->items[i], "former_key"),
			   fg_json_text(ledger->items[i], "test"));
	for (size_t i = 0; i < list->lines.count; i++) {
		const struct fg_quarantine_line *line = &list->lines.items[i];

		if (line->written_as)
			add_rename(&renames, fg_literal_test_key(line->written_as).text,
				   line->test);
	}
	for (size_t i = 0; i < tickets->count; i++)
		cJSON_ArrayForEach (test, fg_json_get(tickets->items[i], "tests"))
			if (cJSON_IsString(test))
				rename_test(test, &renames);
	fg_map_release(&renames.former);
	free(renames.present.items);
}
