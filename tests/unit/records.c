/* Properties of every schema, checked on random records, and the arena that holds them. */
#include "unit.h"

#include "edits.h"

#include "records/record.h"

static const struct fg_schema *const schemas[] = {
	&fg_evidence_schema,	&fg_classification_schema, &fg_decision_schema,
	&fg_screen_test_schema, &fg_screen_summary_schema, &fg_screen_pass_schema,
	&fg_screened_schema,	&fg_log_record_schema,	   &fg_triage_schema,
};

/* A key of a random record, and where it is. */
struct member {
	cJSON *parent;
	const struct fg_schema_key *key;
};

struct generator {
	uint64_t seed;
	FG_ARRAY(struct member) members;
};

static void add_random_keys(struct generator *g, const struct fg_schema *schema, cJSON *object);

/* Adds a value that is not empty, since an optional key that is empty would not be written back. */
static void add_random_value(struct generator *g, const struct fg_schema_key *key, cJSON *parent)
{
	static const char *const texts[] = { "a", "\"quoted\" \\", "two\nlines\t\x01", "日本",
					     " " };
	static const enum fg_schema_type items[] = {
		[FG_SCHEMA_TEXTS] = FG_SCHEMA_TEXT,	[FG_SCHEMA_COUNTS] = FG_SCHEMA_COUNT,
		[FG_SCHEMA_REALS] = FG_SCHEMA_REAL,	[FG_SCHEMA_TIMES] = FG_SCHEMA_TIME,
		[FG_SCHEMA_OBJECTS] = FG_SCHEMA_OBJECT,
	};
	long number = 1 + random_below(&g->seed, 999999), names = 2;

	while (key->names && key->names[names])
		names++;
	if (key->type == FG_SCHEMA_TEXT)
		fg_json_set_textf(parent, key->name, "%s%ld", texts[number % FG_LENGTH(texts)],
				  number);
	else if (key->type == FG_SCHEMA_COUNT)
		fg_json_set_count(parent, key->name, number % 2 ? number : number * number);
	else if (key->type == FG_SCHEMA_REAL || key->type == FG_SCHEMA_SHARE)
		fg_json_set_real(parent, key->name,
				 (double)number / (key->type == FG_SCHEMA_REAL ? -7 : 1e6));
	else if (key->type == FG_SCHEMA_FLAG)
		fg_json_set_flag(parent, key->name,
				 key->presence == FG_SCHEMA_OPTIONAL || number % 2);
	else if (key->type == FG_SCHEMA_TIME)
		fg_json_set_time(parent, key->name, 1000000000 + 997 * number);
	else if (key->names)
		fg_json_set_text(parent, key->name, key->names[1 + number % (names - 1)]);
	else if (key->type == FG_SCHEMA_OBJECT)
		add_random_keys(g, key->schema, fg_json_set_object(parent, key->name));
	else {
		struct fg_schema_key item = { .type = items[key->type], .schema = key->schema };
		cJSON *array = fg_json_set_array(parent, key->name);

		for (long left = number % 4 + (key->presence == FG_SCHEMA_OPTIONAL); left > 0;
		     left--)
			add_random_value(g, &item, array);
	}
}

static void add_random_keys(struct generator *g, const struct fg_schema *schema, cJSON *object)
{
	for (const struct fg_schema_key *key = schema->keys; key->name; key++) {
		bool always =
			key->presence == FG_SCHEMA_REQUIRED || key->presence == FG_SCHEMA_ALWAYS;

		if (key->type == FG_SCHEMA_INLINE) {
			add_random_keys(g, key->schema, object);
		} else if (always || random_below(&g->seed, 3)) {
			add_random_value(g, key, object);
			FG_PUSH(g->members, (struct member){ object, key });
		}
	}
}

static void assert_same_json(const cJSON *a, const cJSON *b)
{
	struct fg_buf a_text = { 0 }, b_text = { 0 };

	fg_buf_add_json(&a_text, a);
	fg_buf_add_json(&b_text, b);
	assert_string_equal(fg_buf_text(&a_text), fg_buf_text(&b_text));
	fg_buf_release(&a_text);
	fg_buf_release(&b_text);
}

/* The record is made without the writer, and the struct must outlive the JSON that was read. */
TEST(a_record_survives_being_read_and_written)
{
	struct generator g = { .seed = 1 };

	for (size_t i = 0; i < 100 * FG_LENGTH(schemas); i++) {
		const struct fg_schema *schema = schemas[i % FG_LENGTH(schemas)];
		cJSON *made = fg_json_object(), *written = fg_json_object();
		struct fg_arena arena = { 0 };
		struct fg_buf text = { 0 };
		void *value = fg_arena_alloc(&arena, 1, schema->size);

		add_random_keys(&g, schema, made);
		fg_buf_add_json(&text, made);
		cJSON *parsed = fg_json_parse(text.data, text.length);

		memset(value, 0xa5, schema->size);
		assert_null(fg_schema_read(schema, parsed, value, &arena));
		cJSON_Delete(parsed);
		fg_schema_write(schema, value, written);
		assert_same_json(written, made);
		fg_schema_remove(schema, written);
		assert_null(written->child);
		cJSON_Delete(made);
		cJSON_Delete(written);
		fg_buf_release(&text);
		fg_arena_release(&arena);
	}
	free(g.members.items);
}

TEST(a_key_of_the_wrong_type_and_a_missing_required_key_are_named)
{
	struct generator g = { .seed = 2 };

	for (size_t i = 0; i < 200 * FG_LENGTH(schemas); i++) {
		const struct fg_schema *schema = schemas[i % FG_LENGTH(schemas)];
		cJSON *record = fg_json_object();
		struct fg_arena arena = { 0 };
		void *value = fg_arena_alloc(&arena, 1, schema->size);

		for (g.members.count = 0; !g.members.count;)
			add_random_keys(&g, schema, record);
		struct member m = g.members.items[random_below(&g.seed, (uint32_t)g.members.count)];
		bool is_string = cJSON_IsString(fg_json_get(m.parent, m.key->name));

		fg_json_set(m.parent, m.key->name,
			    is_string ? cJSON_CreateNumber(4) : cJSON_CreateString("4"));
		const char *error = fg_schema_read(schema, record, value, &arena);

		assert_non_null(error);
		assert_non_null(
			strstr(error, fg_arena_format(&arena, "%s': expected", m.key->name)));
		cJSON_DeleteItemFromObjectCaseSensitive(m.parent, m.key->name);
		error = fg_schema_read(schema, record, value, &arena);
		assert_int_equal(error != NULL, m.key->presence == FG_SCHEMA_REQUIRED);
		assert_true(!error ||
			    fg_ends_with(error, fg_arena_format(&arena, "%s'", m.key->name)));
		cJSON_Delete(record);
		fg_arena_release(&arena);
	}
	free(g.members.items);
}

TEST(writing_leaves_other_keys_and_the_order_alone)
{
	cJSON *record = edit(fg_json_object(), "z=[1,{'y':null}] reason=flake a=2.5");
	cJSON *expected = edit(fg_json_object(), "z=[1,{'y':null}] reason=stale a=2.5 action=none");
	struct fg_decision decision = { .has_action = true, .reason = FG_REASON_STALE };

	fg_schema_write(&fg_decision_schema, &decision, record);
	assert_same_json(record, expected);
	cJSON_Delete(record);
	cJSON_Delete(expected);
}

TEST(reading_goes_on_after_the_first_error)
{
	cJSON *record = edit(fg_json_object(), "action=delete reason=7 quarantined=true");
	struct fg_arena arena = { 0 };
	struct fg_decision decision;

	assert_string_equal(
		fg_schema_read(&fg_decision_schema, record, &decision, &arena),
		"unknown action 'delete': expected none, review, issue, quarantine, release or close");
	assert_false(decision.has_action);
	assert_int_equal(decision.reason, FG_NO_REASON);
	assert_string_equal(decision.reason_text, "");
	assert_true(decision.quarantined);
	cJSON_Delete(record);
	fg_arena_release(&arena);
}

TEST(every_enum_value_has_a_name_of_its_own)
{
	for (int i = 0; i < FG_REASONS; i++)
		assert_int_equal(fg_schema_find_name(fg_reason_names, fg_reason_names[i]), i);
	for (int i = 0; i < FG_ACTIONS; i++)
		assert_int_equal(fg_schema_find_name(fg_action_names, fg_action_names[i]), i);
	for (int i = 0; i < FG_VERDICTS; i++)
		assert_int_equal(fg_schema_find_name(fg_verdict_names, fg_verdict_names[i]), i);
}

TEST(an_arena_keeps_what_it_was_given_as_lists_grow)
{
	struct fg_arena arena = { 0 };
	fg_count_list numbers = { 0 };
	fg_text_list texts = { 0 };

	for (long i = 0; i < 50000; i++) {
		FG_LIST_ADD(&arena, numbers, i);
		FG_LIST_ADD(&arena, texts, fg_arena_format(&arena, "%ld", i));
	}
	for (size_t i = 0; i < numbers.count; i++) {
		assert_int_equal(numbers.items[i], i);
		assert_int_equal(strtol(texts.items[i], NULL, 10), i);
	}
	fg_arena_release(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_record_survives_being_read_and_written),
		cmocka_unit_test(a_key_of_the_wrong_type_and_a_missing_required_key_are_named),
		cmocka_unit_test(writing_leaves_other_keys_and_the_order_alone),
		cmocka_unit_test(reading_goes_on_after_the_first_error),
		cmocka_unit_test(every_enum_value_has_a_name_of_its_own),
		cmocka_unit_test(an_arena_keeps_what_it_was_given_as_lists_grow),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
