/*
 * lib/fetch against a CI source held in memory. Unlike GitHub, it knows each artifact's job, and it
 * comes with no tracker, no code host and none of the optional functions.
 */
#include "unit.h"

#include "base/map.h"
#include "fetch/fetch.h"
#include "io/files.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>

#define START ((fg_time)1780000000)

/* Runs 1 and 2 each have one job, and one artifact with that job's id. Run 1 is red. */
struct memory_ci {
	long requests;
	bool storage_down;
};

static struct fg_arena arena;

static struct fg_ci_id id_of(long number)
{
	struct fg_ci_id id;

	snprintf(id.text, sizeof(id.text), "%ld", number);
	return id;
}

static bool describe(void *self, struct fg_ci_project *project, struct fg_remote_error *error)
{
	(void)self, (void)error;
	*project = (struct fg_ci_project){ id_of(7), "trunk" };
	return true;
}

static bool list_runs(void *self, fg_time from, fg_time to, fg_ci_runs *runs,
		      struct fg_remote_error *error)
{
	(void)self, (void)from, (void)to, (void)error;
	for (long number = 1; number <= 2; number++)
		FG_LIST_ADD(&arena, *runs,
			    (struct fg_ci_run){ .id = id_of(number),
						.workflow = "ci",
						.event = "push",
						.branch = "trunk",
						.commit = "",
						.url = "",
						.attempt = 1,
						.created = START + number,
						.green = number == 2 });
	return true;
}

static bool list_jobs(void *self, const struct fg_ci_run *run, fg_ci_jobs *jobs,
		      struct fg_remote_error *error)
{
	struct fg_ci_job job = { .id = run->id, .name = "unit", .url = "", .attempt = 1 };

	(void)error;
	((struct memory_ci *)self)->requests++;
	fg_ci_job_conclude(&job, run->green ? "success" : "failure");
	FG_LIST_ADD(&arena, *jobs, job);
	return true;
}

static bool list_artifacts(void *self, const struct fg_ci_run *run, fg_ci_artifacts *artifacts,
			   struct fg_remote_error *error)
{
	(void)error;
	((struct memory_ci *)self)->requests++;
	FG_LIST_ADD(&arena, *artifacts,
		    (struct fg_ci_artifact){ .id = run->id, .name = "junit", .digest = "" });
	return true;
}

static void link_run(void *self, struct fg_ci_run *run)
{
	(void)self;
	for (size_t i = 0; i < run->jobs.count; i++)
		if (!run->jobs.items[i].cell)
			run->jobs.items[i].cell = run->jobs.items[i].name;
	for (size_t i = 0; i < run->artifacts.count; i++) {
		struct fg_ci_artifact *artifact = &run->artifacts.items[i];

		artifact->job = run->jobs.items;
		if (!artifact->kind)
			artifact->kind = artifact->name;
	}
}

static enum fg_ci_file_status download_artifact(void *self, const struct fg_ci_artifact *artifact,
						size_t limit, struct fg_buf *bytes,
						struct fg_remote_error *error)
{
	struct memory_ci *ci = self;

	(void)limit;
	ci->requests++;
	if (ci->storage_down) {
		fg_remote_fail(error, FG_REMOTE_TRANSIENT, "the storage is down");
		return FG_CI_FILE_FAILED;
	}
	fg_buf_release(bytes);
	fg_buf_addf(bytes, "<testsuite><testcase name='t'>%s</testcase></testsuite>",
		    artifact->job->red ? "<failure/>" : "");
	return FG_CI_FILE_READ;
}

static enum fg_ci_file_status download_log(void *self, const struct fg_ci_job *job, size_t limit,
					   struct fg_buf *bytes, struct fg_remote_error *error)
{
	(void)job, (void)limit, (void)bytes, (void)error;
	((struct memory_ci *)self)->requests++;
	return FG_CI_FILE_GONE;
}

static long requests(void *self)
{
	return ((struct memory_ci *)self)->requests;
}

static char *store, *manifest;

static int fetch(struct memory_ci *ci)
{
	const struct fg_ci_source source = {
		.self = ci,
		.project = "acme/shop",
		.how_to_upload = "care",
		.describe = describe,
		.list_runs = list_runs,
		.list_jobs = list_jobs,
		.list_artifacts = list_artifacts,
		.link = link_run,
		.download_artifact = download_artifact,
		.download_log = download_log,
		.requests = requests,
	};
	const struct fg_fetch_settings settings = { .store = store,
						    .samples = 3,
						    .target_requests = 100,
						    .max_megabytes = 1,
						    .since = START,
						    .until = START + FG_DAY };
	size_t length;

	free(manifest);
	FILE *out = open_memstream(&manifest, &length);
	int status = fg_fetch(&settings, &(struct fg_fetch_services){ .source = &source }, out);

	fclose(out);
	fg_store_unlock();
	fg_arena_release(&arena);
	return status;
}

static int make_store(void **state)
{
	(void)state;
	store = fg_format("%s/ci-source-XXXXXX", fg_temporary_folder());
	return !mkdtemp(store);
}

static int remove_store(void **state)
{
	(void)state;
	fg_store_remove(store);
	free(store);
	return 0;
}

TEST(a_source_needs_no_tracker_and_no_code_host)
{
	struct memory_ci first = { 0 }, second = { 0 };

	assert_int_equal(fetch(&first), FG_EXIT_OK);
	assert_non_null(strstr(manifest, "/raw/1/artifact-1\t"));
	assert_non_null(strstr(manifest, "/raw/2/artifact-2\t"));
	assert_false(fg_store_has(store, FG_STORE_TICKETS));
	assert_false(fg_store_has(store, FG_STORE_QUARANTINE));
	assert_int_equal(fetch(&second), FG_EXIT_OK);
	assert_int_equal(second.requests, 0);
}

TEST(a_run_is_printed_only_once_its_red_report_is_here)
{
	assert_int_equal(fetch(&(struct memory_ci){ .storage_down = true }), FG_EXIT_AGAIN);
	assert_null(strstr(manifest, "acme/shop"));
	assert_int_equal(fetch(&(struct memory_ci){ 0 }), FG_EXIT_OK);
	assert_non_null(strstr(manifest, "/raw/1/artifact-1\t"));
}

TEST(a_run_that_an_earlier_release_saved_is_read)
{
	static const char saved[] =
		"{\"jobs\":[{\"id\":101923532058,\"name\":\"e2e\",\"copy\":\"gone\","
		"\"conclusion\":\"timed_out\",\"html_url\":\"https://ci.example/j\",\"run_attempt\":1}],"
		"\"artifacts\":[{\"id\":9,\"name\":\"junit\",\"copy\":\"taken\","
		"\"failed_tests\":[\"t\"]}],\"jobs_attempt\":1,\"artifacts_attempt\":1}";

	fg_store_make(store);
	fg_store_write(store, FG_STORE_FETCHED_RUNS "/1.json", saved, strlen(saved));
	fg_store_write(store, FG_STORE_RAW "/1/artifact-9", "", 0);
	assert_int_equal(fetch(&(struct memory_ci){ 0 }), FG_EXIT_OK);
	assert_non_null(strstr(manifest, "\te2e\t\thttps://ci.example/j\ttimed_out\t"));
	assert_non_null(strstr(manifest, "/raw/1/artifact-9\t"));
}

static void an_id_is_safe_as_a_file_name_and_stays_distinct(void **state)
{
	static const char *const unsafe[] = { "../a", "../b", "a/b", "a/c",
					      "a\\b", ".",    "-x",  "a\nb" };
	struct fg_map ids = { 0 };

	(void)state;
	assert_string_equal(fg_ci_id_format("%s-%d", "fix%2Fa.b", 12).text, "fix%2Fa.b-12");
	for (size_t i = 0; i < FG_LENGTH(unsafe); i++) {
		struct fg_ci_id id = fg_ci_id_format("%s", unsafe[i]);

		assert_null(strpbrk(id.text, "/\\\n.-"));
		assert_true(fg_map_adds_new(&ids, id.text));
	}
	for (int length = 50; length < 80; length++) {
		struct fg_ci_id id = fg_ci_id_format("%0*d", length, 1);

		assert_true(fg_map_adds_new(&ids, id.text));
		assert_string_equal(fg_ci_id_format("%s", id.text).text, id.text);
	}
	fg_map_release(&ids);
}

#define WITH_STORE(test) cmocka_unit_test_setup_teardown(test, make_store, remove_store)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_STORE(a_source_needs_no_tracker_and_no_code_host),
		WITH_STORE(a_run_is_printed_only_once_its_red_report_is_here),
		WITH_STORE(a_run_that_an_earlier_release_saved_is_read),
		cmocka_unit_test(an_id_is_safe_as_a_file_name_and_stays_distinct),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
