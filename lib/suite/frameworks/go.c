/* go test, alone or under gotestsum. Its evidence is the stream of events that -json prints. */
#include "suite/interface/command.h"

#include "base/map.h"
#include "io/files.h"

#include <stdlib.h>
#include <string.h>

#define EVENTS "go-events"

struct package {
	long running, failed;
	bool summed_up; /* the test program got as far as printing its own PASS or FAIL */
	bool ended, ended_badly;
};

struct events {
	struct fg_suite *suite;
	struct fg_map names;
	FG_ARRAY(struct package) packages;
};

static bool under_gotestsum(const struct fg_suite *suite)
{
	return fg_equal(suite->program, "gotestsum");
}

/* A rerun could not follow either of these. */
static bool recognises(const struct fg_suite *suite)
{
	return !fg_suite_has_option(suite, "--raw-command -C") &&
	       !fg_suite_program_is_wrapper(suite, NULL);
}

static const char *own_events_file(const struct fg_suite *suite)
{
	const char *path = fg_suite_option(suite, "--jsonfile");

	return path ? path : fg_suite_getenv(suite, "GOTESTSUM_JSONFILE");
}

static void prepare(struct fg_suite *suite)
{
	if (under_gotestsum(suite) && !*own_events_file(suite))
		fg_suite_setenv(suite, "GOTESTSUM_JSONFILE", "%s",
				fg_suite_own_report(suite, EVENTS));
}

static void note_event(struct events *events, const cJSON *event)
{
	const char *name = fg_json_text(event, "Package"), *test = fg_json_text(event, "Test");
	const char *output = fg_json_text(event, "Output");
	bool failed = fg_json_is(event, "Action", "fail"),
	     skipped = fg_json_is(event, "Action", "skip");
	bool ends = failed || skipped || fg_json_is(event, "Action", "pass");

	if (!*name)
		return;
	uint32_t number = fg_map_adds(&events->names, name);

	if (number == events->packages.count)
		FG_PUSH(events->packages, (struct package){ 0 });
	struct package *package = &events->packages.items[number];

	if (*test) {
		package->running += fg_json_is(event, "Action", "run") - ends;
		package->failed += failed;
	} else {
		package->summed_up |= fg_equal(output, "FAIL\n") || fg_equal(output, "PASS\n");
		package->ended |= ends;
		package->ended_badly |= failed;
	}
	if (*test && skipped && package->failed)
		fg_suite_diagnose(events->suite, FG_SUITE_UNCERTAIN,
				  "%s was skipped after a test failed", test);
	if (strstr(output, "WARNING: DATA RACE"))
		fg_suite_diagnose(events->suite, FG_SUITE_UNCERTAIN, "%s has a data race", name);
}

static void read_events(struct events *events, const char *text)
{
	for (size_t length; *text; text += length + (text[length] != '\0')) {
		length = strcspn(text, "\n");
		cJSON *event = *text == '{' ? fg_json_parse(text, length) : NULL;

		note_event(events, event);
		cJSON_Delete(event);
	}
}

/* The folder of a package of the module that we are in, or NULL. The caller frees it. */
static char *find_package(const char *name)
{
	char *folder = fg_realpath("."), *found = NULL;
	struct fg_buf text = { 0 };

	for (char *slash = folder + strlen(folder); slash && !text.length;
	     slash = strrchr(folder, '/')) {
		*slash = '\0';
		char *path = fg_format("%s/go.mod", folder);

		if (fg_exists(path)) {
			fg_buf_addc(&text, '\n');
			fg_read_file(path, &text);
		}
		free(path);
	}
	char *module = text.length ? strstr(text.data, "\nmodule ") : NULL;

	if (module) {
		module += strlen("\nmodule");
		module += strspn(module, " \t\"");
		module[strcspn(module, " \t\"\r\n")] = '\0';
		const char *below = fg_path_inside(name, module);

		found = below ? fg_format("%s/%s", folder, below) : NULL;
	}
	fg_buf_release(&text);
	free(folder);
	return found;
}

/* Code that is told whether a test failed may do more when it passes, and no event shows that. */
static void check_source(struct fg_suite *suite, const char *name)
{
	char *folder = find_package(name);
	fg_strings files = { 0 };
	struct fg_buf source = { 0 };

	if (folder && fg_is_folder(folder))
		fg_list_folder(folder, &files);
	for (size_t i = 0; i < files.count; i++) {
		char *path = fg_format("%s/%s", folder, files.items[i]);

		if (fg_ends_with(path, "_test.go") && fg_exists(path) && !fg_is_folder(path))
			fg_read_file(path, &source);
		free(path);
	}
	if (!source.length)
		fg_suite_diagnose(suite, FG_SUITE_UNCERTAIN, "the source of %s was not found",
				  name);
	else if (fg_suite_count_matches(&source, "\\bfunc TestMain\\(") >
		 fg_suite_count_matches(&source, "\\bos\\.Exit\\(\\w+\\.Run\\(\\)\\)"))
		fg_suite_diagnose(suite, FG_SUITE_UNCERTAIN,
				  "the TestMain of %s may check more when its tests pass", name);
	else if (
		fg_suite_count_matches(
			&source,
			"\\.Failed\\(\\)|(?:[!=(,&|]|\\bif|\\breturn)[ \\t]*\\w+(?:\\.T\\(\\))?\\.Run\\([^)]"))
		fg_suite_diagnose(suite, FG_SUITE_UNCERTAIN,
				  "a test of %s may leave out subtests when one fails", name);
	fg_buf_release(&source);
	fg_strings_release(&files);
	free(folder);
}

static void check_package(struct fg_suite *suite, const char *name, const struct package *package)
{
	if (!package->ended)
		fg_suite_diagnose(suite, FG_SUITE_CUT_SHORT, "the tests of %s did not end", name);
	else if (!package->ended_badly)
		return;
	else if (!package->failed && !package->running)
		fg_suite_diagnose(suite, FG_SUITE_SECOND_FAULT,
				  "%s failed, though none of its tests did", name);
	else if (package->running || !package->summed_up)
		fg_suite_diagnose(suite, FG_SUITE_CUT_SHORT,
				  "a panic or an exit ended the tests of %s", name);
	else
		check_source(suite, name);
}

static bool stops_early(const struct fg_suite *suite)
{
	return strstr(fg_suite_getenv(suite, "GOFLAGS"), "-failfast") ||
	       fg_suite_has_option(suite, "-failfast --failfast -test.failfast --max-fails");
}

static void diagnose(struct fg_suite *suite)
{
	struct events events = { .suite = suite };
	struct fg_buf file = { 0 };

	if (under_gotestsum(suite) && fg_exists(own_events_file(suite)))
		fg_read_file(own_events_file(suite), &file);
	read_events(&events, fg_buf_text(under_gotestsum(suite) ? &file : &suite->console));
	for (uint32_t i = 0; i < events.packages.count; i++)
		check_package(suite, fg_map_key(&events.names, i), &events.packages.items[i]);
	if (suite->failed && stops_early(suite))
		fg_suite_diagnose(suite, FG_SUITE_CUT_SHORT,
				  "go test was told to stop early at a failure");
	if (fg_suite_has_option(suite, "--post-run-command --rerun-fails* -bench -fuzz"))
		fg_suite_diagnose(suite, FG_SUITE_UNCERTAIN,
				  "the command does more than run each test once");
	if (suite->status == 1 && suite->failed && events.packages.count)
		fg_suite_diagnose(suite, FG_SUITE_ONLY_TESTS_FAILED, "each package ran to its end");
	fg_map_release(&events.names);
	free(events.packages.items);
	fg_buf_release(&file);
}

static const struct fg_suite_option_names option_names = {
	.valued =
		"-asmflags -bench -benchtime -*profile -buildmode -count -covermode -coverpkg -cpu -exec "
		"-fuzz* -gcflags -ldflags -mod -modfile -o -outputdir -overlay -p -parallel -run "
		"-shuffle -skip -tags -timeout -toolexec -trace -vet",
	.plain =
		"-a -asan -benchmem -cover -failfast -fullpath -json -msan -race -short -trimpath -v -work -x",
	.dropped = "-bench* -*profile -count -failfast -fuzz* -json -o -outputdir -run -trace",
};

/* Adds the arguments of go test itself, and returns where those of the test program start. */
static size_t go_arguments(const struct fg_suite *suite, fg_strings *own)
{
	const fg_strings *words = &suite->arguments;
	size_t at = 0;

	while (under_gotestsum(suite) && at < words->count && !fg_equal(words->items[at++], "--"))
		;
	/* Go takes a flag with one hyphen or two. */
	for (; at < words->count && !fg_suite_word_matches(words->items[at], "-args --args"); at++)
		fg_strings_add(own, words->items[at] + fg_starts_with(words->items[at], "--"));
	return at;
}

static void rerun_options(const struct fg_suite *suite, fg_strings *kept)
{
	struct fg_suite go = { 0 };
	size_t at = go_arguments(suite, &go.arguments);

	fg_suite_split_arguments(&go, &option_names, kept, NULL);
	for (size_t i = at; i < suite->arguments.count; i++)
		fg_strings_add(kept, i == at ? "-args" : suite->arguments.items[i]);
	fg_suite_release(&go);
}

static bool is_partial(const struct fg_suite *suite)
{
	struct fg_suite go = { 0 };
	fg_strings packages = { 0 };

	go_arguments(suite, &go.arguments);
	fg_suite_split_arguments(&go, &option_names, NULL, &packages);
	bool partial = fg_suite_has_option(&go, "-run") ||
		       (packages.count && !fg_strings_have(&packages, "./..."));

	fg_strings_release(&packages);
	fg_suite_release(&go);
	return partial;
}

const struct fg_framework fg_go_framework = {
	.name = "go",
	.programs = (const char *const[]){ "go test", "gotestsum", NULL },
	.recognises = recognises,
	.prepare = prepare,
	.console_patterns =
		(const struct fg_console_pattern[]){
			{ "^(?:\\{.*\"Output\":\")?FAIL(?:\\t|\\\\t)\\S+ \\[(?:build|setup) failed\\]",
			  FG_SUITE_SECOND_FAULT, "a Go package could not be built" },
			{ "^(?:\\{.*\"Output\":\")?panic: .*\\[recovered", FG_SUITE_CUT_SHORT,
			  "a panic ended the tests of a Go package" },
			{ 0 },
		},
	.diagnose = diagnose,
	.rerun_options = rerun_options,
	.is_partial = is_partial,
};
