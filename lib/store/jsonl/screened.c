#include "store/jsonl/screened.h"

#include "base/map.h"
#include "io/files.h"
#include "io/jsonl.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Counted back from the latest flake of any test, so that a quiet project loses nothing. */
#define RETENTION (90 * FG_DAY)

/* The tests that have flaked in a screened run, or that have a ticket for such a flake. */
struct flaky_tests {
	struct fg_map ids;
	FG_ARRAY(fg_time) latest_flake; /* by id; FG_NO_TIME if only a ticket names the test */
	fg_time keep_from;
};

static void read_file(fg_record_list *records, const char *path)
{
	const char *const paths[] = { path, NULL };
	struct fg_jsonl in;

	fg_jsonl_open(&in, paths);
	for (cJSON *record; (record = fg_jsonl_next(&in));)
		if (cJSON_IsObject(fg_json_get(record, "screen")))
			FG_PUSH(*records, record);
		else
			cJSON_Delete(record);
}

static void read_stored(fg_record_list *records, const char *store, const char *name)
{
	char *path = fg_store_path(store, name);

	if (fg_exists(path))
		read_file(records, path);
	free(path);
}

static void read_downloaded(fg_record_list *records, const char *store)
{
	char *folder = fg_store_path(store, FG_STORE_NEW_SCREENED);
	fg_strings names = { 0 };

	fg_store_list(store, FG_STORE_NEW_SCREENED, &names);
	for (size_t i = 0; i < names.count; i++)
		if (fg_ends_with(names.items[i], ".jsonl"))
			read_stored(records, folder, names.items[i]);
	fg_strings_release(&names);
	free(folder);
}

/* The gate orders runs by time, so a record that has none takes the time of its file. */
static void read_given(fg_record_list *records, const char *path)
{
	size_t first = records->count;
	bool has_summary = false;
	struct stat status;

	read_file(records, path);
	if (stat(path, &status))
		fg_die_errno("cannot look at %s", path);
	for (size_t i = first; i < records->count; i++) {
		has_summary |= fg_json_is(records->items[i], "kind", "summary");
		if (!fg_json_get(records->items[i], "as_of"))
			fg_json_set_time(records->items[i], "as_of", status.st_mtime);
	}
	if (!has_summary)
		fg_die("%s holds no summary from fg-screen; give the file that its --records wrote",
		       path);
}

static void add_flaky_test(struct flaky_tests *flaky, const char *test, fg_time time)
{
	uint32_t id = fg_map_adds(&flaky->ids, test);

	if (id == flaky->latest_flake.count)
		FG_PUSH(flaky->latest_flake, time);
	flaky->latest_flake.items[id] = FG_MAX(flaky->latest_flake.items[id], time);
	if (time != FG_NO_TIME)
		flaky->keep_from = FG_MAX(flaky->keep_from, time - RETENTION);
}

static void find_flaky_tests(struct flaky_tests *flaky, const fg_record_list *records,
			     const char *store)
{
	fg_record_list tickets = { 0 };

	for (size_t i = 0; i < records->count; i++) {
		const cJSON *record = records->items[i];
		fg_time time = fg_json_time(record, "as_of");

		if (fg_json_is(record, "screen.result", "flake") && time != FG_NO_TIME &&
		    !fg_time_is_wrong(time))
			add_flaky_test(flaky, fg_json_text(record, "test"), time);
	}
	read_stored(&tickets, store, FG_STORE_TICKETS);
	for (size_t i = 0; i < tickets.count; i++) {
		const cJSON *test = cJSON_GetArrayItem(fg_json_get(tickets.items[i], "tests"), 0);

		add_flaky_test(flaky, fg_json_string(test), FG_NO_TIME);
	}
	fg_record_list_release(&tickets);
}

static bool is_retained(const struct flaky_tests *flaky, const cJSON *record)
{
	fg_time time = fg_json_time(record, "as_of");
	const cJSON *fork = fg_json_get(record, "screen.fork");

	/* A value of the wrong type counts as a fork, whose runs must never close a ticket. */
	if (time == FG_NO_TIME || (fork && !cJSON_IsFalse(fork)) ||
	    fg_json_is(record, "kind", "ticket"))
		return false;
	if (fg_json_is(record, "kind", "summary"))
		return time >= flaky->keep_from;
	uint32_t id = fg_map_finds(&flaky->ids, fg_json_text(record, "test"));

	/* A test's latest flake stays however old it is, since its ticket may still be open. */
	return id != FG_NONE && (time >= flaky->keep_from || time == flaky->latest_flake.items[id]);
}

static cJSON *copy_keys(const cJSON *from, const char *const *keys)
{
	cJSON *copy = fg_json_object();

	for (; *keys; keys++)
		fg_json_copy(copy, *keys, from, *keys);
	return copy;
}

/* A summary lists every test that passed. Only the passes of flaky tests can close a ticket. */
static cJSON *reduce_summary(const struct flaky_tests *flaky, const cJSON *record)
{
	static const char *const keys[] = { "kind", "as_of", NULL };
	static const char *const run_keys[] = { "verdict", "suite",  "run", "attempt", "cell",
						"commit",  "branch", "url", NULL };
	cJSON *reduced = copy_keys(record, keys);
	cJSON *screen =
		fg_json_set(reduced, "screen", copy_keys(fg_json_get(record, "screen"), run_keys));
	cJSON *passed = fg_json_set_array(screen, "passed");
	const cJSON *test;

	cJSON_ArrayForEach (test, fg_json_get(record, "screen.passed"))
		if (cJSON_IsString(test) && fg_map_finds(&flaky->ids, test->valuestring) != FG_NONE)
			fg_json_set_text(passed, NULL, test->valuestring);
	return reduced;
}

static cJSON *reduce(const struct flaky_tests *flaky, const cJSON *record)
{
	static const char *const test_keys[] = { "kind", "test", "as_of", "file", "screen", NULL };

	return fg_json_is(record, "kind", "summary") ? reduce_summary(flaky, record)
						     : copy_keys(record, test_keys);
}

static int by_key(const void *a, const void *b)
{
	return strcmp((*(cJSON *const *)a)->string, (*(cJSON *const *)b)->string);
}

/* Sorts each object's keys and drops its nulls, so that equal records print as equal lines. */
static void canonicalize(cJSON *value)
{
	fg_record_list members = { 0 };

	for (cJSON *child = value->child; child; child = child->next)
		canonicalize(child);
	while (cJSON_IsObject(value) && value->child)
		FG_PUSH(members, cJSON_DetachItemViaPointer(value, value->child));
	FG_SORT(members, by_key);
	for (size_t i = 0; i < members.count; i++)
		if (cJSON_IsNull(members.items[i]))
			cJSON_Delete(members.items[i]);
		else
			cJSON_AddItemToArray(value, members.items[i]); /* which keeps its key */
	free(members.items);
}

static void add_line(fg_strings *lines, cJSON *record)
{
	struct fg_buf line = { 0 };

	canonicalize(record);
	fg_buf_add_json(&line, record);
	FG_PUSH(*lines, fg_buf_take(&line));
}

static int by_bytes(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* "as_of" is the first key of each line, so this order is that of time. */
static void write_unique_lines(const char *store, fg_strings *lines)
{
	struct fg_buf text = { 0 };

	FG_SORT(*lines, by_bytes);
	for (size_t i = 0; i < lines->count; i++)
		if (!i || !fg_equal(lines->items[i - 1], lines->items[i]))
			fg_buf_addf(&text, "%s\n", lines->items[i]);
	fg_store_remove_stale(store, FG_STORE_SCREENED_FOLDER);
	fg_store_write(store, FG_STORE_SCREENED, fg_buf_text(&text), text.length);
	fg_buf_release(&text);
}

void fg_screened_runs_add(const char *store, const char *const *paths)
{
	struct flaky_tests flaky = { .keep_from = FG_NO_TIME };
	struct fg_wrong_times wrong = { 0 };
	fg_record_list records = { 0 };
	fg_strings lines = { 0 };

	for (; *paths; paths++)
		read_given(&records, *paths);
	read_stored(&records, store, FG_STORE_SCREENED);
	read_downloaded(&records, store);
	find_flaky_tests(&flaky, &records, store);
	for (size_t i = 0; i < records.count; i++) {
		cJSON *record = records.items[i];
		fg_time time = fg_json_time(record, "as_of");

		if (fg_time_is_wrong(time)) {
			/* It is kept whole, since it may be this machine's clock that is wrong. */
			fg_wrong_times_add(&wrong, 1, time, fg_json_text(record, "screen.run"));
			add_line(&lines, record);
		} else if (is_retained(&flaky, record)) {
			cJSON *reduced = reduce(&flaky, record);

			add_line(&lines, reduced);
			cJSON_Delete(reduced);
		}
	}
	fg_wrong_times_warn(&wrong, "record");
	/* In this order, a kill in between only has the downloads read again. */
	write_unique_lines(store, &lines);
	fg_store_remove_in(store, FG_STORE_NEW_SCREENED);
	fg_strings_release(&lines);
	fg_record_list_release(&records);
	fg_map_release(&flaky.ids);
	free(flaky.latest_flake.items);
}

void fg_screened_runs_read(struct fg_buf *out, const char *store, fg_time as_of)
{
	fg_record_list records = { 0 };

	read_stored(&records, store, FG_STORE_SCREENED);
	for (size_t i = 0; i < records.count; i++) {
		fg_time time = fg_json_time(records.items[i], "as_of");

		if (fg_time_is_wrong(time) || (as_of != FG_NO_TIME && time > as_of))
			continue;
		fg_buf_add_json(out, records.items[i]);
		fg_buf_addc(out, '\n');
	}
	fg_record_list_release(&records);
}
