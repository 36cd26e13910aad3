/* Tables, records, flags and settings: the ways in that every program shares. */
#include "unit.h"

#include "config/options.h"
#include "config/settings.h"
#include "io/files.h"
#include "io/jsonl.h"
#include "io/tsv.h"
#include "records/observation.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[] = "/tmp/fg-input-XXXXXX";

static int enter_folder(__attribute__((unused)) void **state)
{
	return !mkdtemp(folder) || chdir(folder);
}

static int leave_folder(__attribute__((unused)) void **state)
{
	unlink("in");
	unlink("said");
	return chdir("/") || rmdir(folder);
}

static void write_input(const char *text)
{
	int fd = open("in", O_WRONLY | O_CREAT | O_TRUNC, 0600);

	fg_write_all(fd, "in", text, strlen(text));
	close(fd);
}

/* Runs `action` in a child, since bad input ends a program. Its output is left in "said". */
static int status_of(void (*action)(void))
{
	int status = 0;

	fflush(NULL);
	pid_t child = fork();

	if (!child) {
		int fd = open("said", O_WRONLY | O_CREAT | O_TRUNC, 0600);

		dup2(fd, STDOUT_FILENO);
		dup2(fd, STDERR_FILENO);
		action();
		_Exit(fg_finish(FG_EXIT_OK));
	}
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(WIFEXITED(status));
	return WEXITSTATUS(status);
}

static void assert_refused(void (*action)(void), const char *input, const char *part)
{
	struct fg_buf said = { 0 };

	write_input(input);
	assert_int_equal(status_of(action), FG_EXIT_TROUBLE);
	fg_read_file("said", &said);
	if (!strstr(fg_buf_text(&said), part))
		fail_msg("expected '%s' in '%s'", part, fg_buf_text(&said));
	fg_buf_release(&said);
}

/* Text that is not empty, and has a letter at each end because a table drops padding. */
static char *random_value(uint64_t *seed, const char *alphabet)
{
	struct fg_buf value = { 0 };

	fg_buf_addc(&value, 'a');
	for (uint32_t left = random_below(seed, 10); left; left--)
		fg_buf_addc(&value, alphabet[random_below(seed, (uint32_t)strlen(alphabet))]);
	fg_buf_addc(&value, 'z');
	return fg_buf_take(&value);
}

/* The input's rows as "run/test/status/cell;". */
static char *rows_of_input(void)
{
	struct fg_buf rows = { 0 };
	struct fg_table table;

	fg_table_open(&table, "in", fg_observation_columns);
	while (fg_table_next(&table))
		fg_buf_addf(&rows, "%s/%s/%s/%s;", table.values[FG_COL_RUN].text,
			    table.values[FG_COL_TEST].text, table.values[FG_COL_STATUS].text,
			    table.values[FG_COL_CELL].text);
	fg_table_close(&table);
	return fg_buf_take(&rows);
}

static void read_table(void)
{
	free(rows_of_input());
}

static void assert_rows(const char *input, const char *expected)
{
	write_input(input);
	char *rows = rows_of_input();

	assert_string_equal(rows, expected);
	free(rows);
}

TEST(every_shape_of_a_table_gives_the_same_rows)
{
	static const char *const shapes[] = {
		"run\ttest\tstatus\n1\ta\tpass\n2\tb\tfail\n",
		"run\ttest\tstatus\n1\ta\tpass\n2\tb\tfail",
		"\xef\xbb\xbfrun\ttest\tstatus\r\n1\ta\tpass\r\n2\tb\tfail\r\n\x1a",
		"run\ttest\tstatus\r1\ta\tpass\r2\tb\tfail\r",
		"Status\tnote\tTEST\tRun\npass\tx\ta\t1\nfail\t\tb\t2\n",
		"run\ttest\tstatus\tcell\n1\ta\tpass\n2\tb\tfail\t\t\t\n",
		"Nightly results\n\nrun,test,status\n1,a,pass\n,,\n2, b ,fail\n\n",
		"sep=;\nrun;test;status\n1;\"a\";pass\n2;b;fail\n",
		"| run | test | status |\n| 1 | a | pass |\n| 2 | b | fail |\n",
		"\"run\"\t\"test\"\t\"status\"\n\"1\"\t\"a\"\t\"pass\"\n2\tb\tfail\n",
		"run\ttest\tstatus\n1\ta\tpass\n\xef\xbb\xbfstatus\trun\ttest\nfail\t2\tb\n",
		"run\ttest\tstatus\n1\ta\tpass\ntest,status,run\nb,fail,2\n",
		"run,test,status\n1,a,pass\nrun\ttest\tstatus\n2\tb\tfail\n",
		"run, test, status \n1, a, pass\nrun, test, status \n2, b, fail\n",
		"run\ttest\tstatus\n1\ta\tpass\n\"run\"\t\"test\"\t\"status\"\n2\t\"b\"\tfail\n",
	};

	for (size_t i = 0; i < FG_LENGTH(shapes); i++)
		assert_rows(shapes[i], "1/a/pass/;2/b/fail/;");
	assert_rows("", "");
	assert_rows("\n\nrun\ttest\tstatus\n", "");
}

TEST(a_later_header_drops_the_columns_that_it_lacks)
{
	assert_rows("run\ttest\tstatus\tcell\n1\ta\tpass\tmac\nrun\ttest\tstatus\n2\tb\tfail\n",
		    "1/a/pass/mac;2/b/fail/;");
}

TEST(a_value_that_spells_a_column_is_no_header)
{
	struct fg_table table;

	assert_rows("run\ttest\tstatus\n1\tstatus\tpass\n", "1/status/pass/;");
	assert_rows("run\ttest\tstatus\tcell\n1\ta[,run,test,status,]\tpass\n",
		    "1/a[,run,test,status,]/pass/;");
	write_input("workflow\trun\tcell\nrun\t7\tlinux\n");
	fg_table_open(&table, "in", fg_manifest_columns);
	assert_true(fg_table_next(&table));
	assert_string_equal(table.values[FG_COL_WORKFLOW].text, "run");
	assert_string_equal(table.values[FG_COL_RUN].text, "7");
	fg_table_close(&table);
}

static void add_csv_field(struct fg_buf *out, const char *text)
{
	fg_buf_addc(out, '"');
	for (; *text; text++)
		if (*text == '"' || *text == '\\')
			fg_buf_addf(out, "%c%c", *text, *text);
		else
			fg_buf_addc(out, *text);
	fg_buf_addc(out, '"');
}

TEST(any_value_survives_every_separator)
{
	uint64_t seed = 1;

	for (int round = 0; round < 200; round++) {
		char separator = "\t,;|"[round % 4];
		struct fg_buf file = { 0 }, expected = { 0 };

		fg_buf_addf(&file, "run%ctest%cstatus\n", separator, separator);
		for (int run = 0; run < 5; run++) {
			char *name = random_value(&seed, "\t\n\\\",;| tn");

			fg_buf_addf(&file, "%d%c", run, separator);
			(separator == '\t' ? fg_tsv_escape : add_csv_field)(&file, name);
			fg_buf_addf(&file, "%cpass%s", separator, run % 2 ? "\r\n" : "\n");
			fg_buf_addf(&expected, "%d/%s/pass/;", run, name);
			free(name);
		}
		assert_rows(file.data, expected.data);
		fg_buf_release(&file);
		fg_buf_release(&expected);
	}
}

TEST(a_bad_table_is_refused_with_its_line)
{
	static const char *const cases[][2] = {
		{ "title\nrun\ttest\n1\ta\n", "in:2: no column 'status'" },
		{ "run\ttest\tstatus\tRun\n", "in:1: two columns are named 'run'" },
		{ "run\ttest\tstatus\n1\ta\tpass\tmore\n", "in:2: 4 fields under a header of 3" },
		{ "run\ttest\tstatus\n1\t\tpass\n", "in:2: no value in column 'test'; fill" },
		{ "run\ttest\tstatus\n1\ta", "in:2: no value in column 'status'; is the file cut" },
		{ "run,test,status\n1,\"a,pass\n2,b,pass\n", "in:2: a quoted value never ends" },
		{ "run,test,status\n1.23457E+11,a,pass\n", "in:2: bad value '1.23457E+11'" },
		{ "\xff\xfer", "UTF-16" },
		{ "PK\3\4", "workbook" },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++)
		assert_refused(read_table, cases[i][0], cases[i][1]);
}

static void read_records(void)
{
	struct fg_jsonl in;
	cJSON *record;

	fg_jsonl_open(&in, (const char *const[]){ "in", NULL });
	while ((record = fg_jsonl_next(&in))) {
		fg_jsonl_require(&in, record, "kind", "fg-stats");
		cJSON_Delete(record);
	}
}

static struct values {
	bool strict;
	long days;
	double least;
	fg_time since;
	const char *name, *output;
	fg_strings labels;
} values;

/* Not FG_SETTING, whose names the build gathers for the programs. */
static const struct fg_option options[] = {
	FG_OPTION(FLAG, "be-strict", &values.strict, "", "", .setting = true),
	FG_OPTION(COUNT, "some-days", &values.days, "N", "", .setting = true, .letter = 'd'),
	FG_OPTION(SHARE, "least", &values.least, "P", "", .setting = true),
	FG_OPTION(TIME, "from", &values.since, "TIME", "", .setting = true),
	FG_OPTION(TEXT, "name", &values.name, "TEXT", "", .setting = true),
	FG_OPTION(LIST, "tag", &values.labels, "TEXT", "", .setting = true),
	FG_OPTION(TEXT, "flag-only", &values.output, "TEXT", ""),
	{ 0 }
};

static int forget_values(__attribute__((unused)) void **state)
{
	fg_strings_release(&values.labels);
	values = (struct values){ .since = FG_NO_TIME };
	return 0;
}

static void read_settings(void)
{
	fg_settings_read("in", options);
}

static void print_settings(void)
{
	fg_settings_print(options);
}

TEST(damaged_input_is_read_or_refused_and_never_crashes)
{
	static const struct {
		void (*read)(void);
		const char *sample;
	} readers[] = {
		{ read_table,
		  "run,test,status\n1,\"a\n\"\"b\",pass\nrun\ttest\tstatus\n2\tb\\t\tfail\n" },
		{ read_records,
		  "{\"kind\":\"test\",\"a\":[1,{\"b\":\"\\u00e9\"}]}\n{\"kind\":1}\n" },
		{ read_settings, "[a]\nname = \"x\" # y\nsome-days: 3\ntag='z'\n" },
	};
	static const char damage[] = "\t\n\r\\\"',;|=#[{ \xff";
	uint64_t seed = 2;

	for (size_t round = 0; round < 90; round++) {
		char *text = fg_strdup(readers[round % 3].sample);
		uint32_t length = (uint32_t)strlen(text);

		for (int i = 0; i < 2; i++)
			text[random_below(&seed, length)] =
				damage[random_below(&seed, sizeof(damage))];
		write_input(text);
		free(text);
		int status = status_of(readers[round % 3].read);

		assert_true(status == FG_EXIT_OK || status == FG_EXIT_TROUBLE);
	}
}

TEST(records_come_from_each_file_in_turn)
{
	struct fg_buf seen = { 0 };
	struct fg_jsonl in;
	cJSON *record;

	write_input(FG_BOM "{\"n\":\"a\"}\r\n \t\n\n{\"n\":\"b\xff\"}");
	fg_jsonl_open(&in, (const char *const[]){ "in", "/dev/null", "in", NULL });
	while ((record = fg_jsonl_next(&in))) {
		fg_buf_addf(&seen, "%s%ld ", fg_json_text(record, "n"), in.lines.number);
		cJSON_Delete(record);
	}
	assert_string_equal(seen.data, "a1 b" FG_REPLACEMENT "4 a1 b" FG_REPLACEMENT "4 ");
	assert_null(fg_jsonl_next(&in));
	fg_buf_release(&seen);
}

TEST(a_bad_record_is_refused_with_its_line)
{
	assert_refused(read_records,
		       "{\"kind\":1}\n{\"kind\":", "in:2: not a record: the last line");
	assert_refused(read_records, "{\"kind\":1} {}\n", "in:1: not a record: expected one");
	assert_refused(read_records, "[1]\n", "in:1: not a record");
	assert_refused(read_records, "{\"kind\":null}\n",
		       "no 'kind'; it should come from fg-stats");
}

TEST(settings_are_read_as_people_type_them)
{
	static const char *const names[][2] = {
		{ "name=a b", "a b" },
		{ "  NAME : a:b=c ; why", "a:b=c" },
		{ "--name = 'a # b' # why", "a # b" },
		{ "name = \"a\" # not \"b\"", "a" },
		{ "name = a#b", "a#b" },
		{ "name = #ci", "#ci" },
		{ "name =   # none yet", "" },
		{ "name = \"a\" or b", "\"a\" or b" },
	};

	for (size_t i = 0; i < FG_LENGTH(names); i++) {
		write_input(names[i][0]);
		read_settings();
		assert_string_equal(values.name, names[i][1]);
	}
	write_input(FG_BOM
		    "# why\r\n[gate]\r\nBe Strict = On\r\n\tsome_days = 7.0\r\n"
		    "least = 25 %\r\nfrom = 2 Jan 1970\r\ntag = a\r\ntag = b\r\ntag = a\r\n");
	read_settings();
	assert_true(values.strict && values.days == 7 && values.least == 0.25);
	assert_int_equal(values.since, FG_DAY);
	assert_int_equal(values.labels.count, 2);
}

TEST(a_setting_may_be_longer_than_a_line_of_inih)
{
	char *text = fg_format("name = %05000d\nsome-days = 2\n", 1);

	write_input(text);
	read_settings();
	assert_int_equal(strlen(values.name), 5000);
	assert_int_equal(values.days, 2);
	free(text);
}

TEST(printed_settings_read_back_the_same)
{
	uint64_t seed = 3;

	for (int round = 0; round < 10; round++) {
		fg_strings tags = { 0 };

		for (int i = 0; i < 40; i++) {
			char *tag = random_value(&seed, i % 2 ? "\" #;=\t" : "' #;:[");

			tag[strlen(tag) - 1] = '\0';
			fg_option_assign(&options[5], tag + 1);
			free(tag);
		}
		assert_int_equal(status_of(print_settings), FG_EXIT_OK);
		tags = values.labels;
		values.labels = (fg_strings){ 0 };
		fg_settings_read("said", options);
		assert_int_equal(values.labels.count, tags.count);
		for (size_t i = 0; i < tags.count; i++)
			assert_string_equal(values.labels.items[i], tags.items[i]);
		fg_strings_release(&tags);
		forget_values(NULL);
	}
}

TEST(a_bad_setting_is_refused_with_its_line)
{
	assert_refused(read_settings, "\nnmae = a\n", "in:2: unknown setting 'nmae'");
	assert_refused(read_settings, "flag-only = a\n", "in:1: unknown setting 'flag-only'");
	assert_refused(read_settings, "least = 75\n", "in:1: bad value '75' for 'least'");
	assert_refused(read_settings, "some-days = 1,000\n", "in:1: bad value '1,000'");
	assert_refused(read_settings, "# a\nbe-strict\n", "in:2: expected 'key = value'");
	values.name = "a\nb";
	assert_refused(print_settings, "", "a settings file cannot");
	values.name = "a\" # b' # c";
	assert_refused(print_settings, "", "a settings file cannot");
}

static struct fg_args parse(bool runs_command, char **argv)
{
	struct fg_command command = { "fg-x", "", "", "", options, NULL, runs_command };

	return fg_parse_command(&command, 1, argv);
}

TEST(flags_mix_with_operands_and_win_over_settings)
{
	write_input("some-days = 1\nname = file\nbe-strict = yes\ntag = a\n");
	struct fg_args args =
		parse(false, (char *[]){ "fg-x", "one", "-d5", "--be-strict=no", "--tag", "--help",
					 "--config", "in", "-", "--", "--two", NULL });

	assert_int_equal(values.days, 5);
	assert_false(values.strict);
	assert_string_equal(values.name, "file");
	assert_int_equal(values.labels.count, 2);
	assert_string_equal(values.labels.items[1], "--help");
	assert_int_equal(args.count, 3);
	assert_string_equal(args.operands[1], "-");
	assert_string_equal(args.operands[2], "--two");
	assert_null(args.operands[3]);
}

TEST(a_command_keeps_its_own_flags)
{
	char *argv[] = { "fg-x", "-d", "2", "--", "pytest", "--help", "-d", "3", NULL };
	struct fg_args args = parse(true, argv);

	assert_int_equal(values.days, 2);
	assert_int_equal(args.count, 0);
	assert_ptr_equal(args.command, argv + 4);
	assert_null(parse(true, (char *[]){ "fg-x", "--", NULL }).command);
}

static char *only_word;

static void parse_only_word(void)
{
	parse(false, (char *[]){ "fg-x", only_word, NULL });
}

TEST(a_bad_flag_is_refused)
{
	static char *const cases[][2] = {
		{ "--some", "unknown option '--some'; see fg-x --help" },
		{ "-x", "unknown option '-x'" },
		{ "--some-days", "--some-days needs a value" },
		{ "--some-days=-1", "expected a whole number" },
		{ "--some-days=2000000001", "expected a whole number" },
		{ "--least=nan", "expected a number from 0 to 1" },
		{ "--be-strict=maybe", "expected yes or no" },
		{ "--from=01/02/2026", "either way round" },
		{ "--config=absent", "cannot open absent" },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		only_word = cases[i][0];
		assert_refused(parse_only_word, "", cases[i][1]);
	}
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, forget_values, forget_values)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(every_shape_of_a_table_gives_the_same_rows),
		CASE(a_later_header_drops_the_columns_that_it_lacks),
		CASE(a_value_that_spells_a_column_is_no_header),
		CASE(any_value_survives_every_separator),
		CASE(a_bad_table_is_refused_with_its_line),
		CASE(damaged_input_is_read_or_refused_and_never_crashes),
		CASE(records_come_from_each_file_in_turn),
		CASE(a_bad_record_is_refused_with_its_line),
		CASE(settings_are_read_as_people_type_them),
		CASE(a_setting_may_be_longer_than_a_line_of_inih),
		CASE(printed_settings_read_back_the_same),
		CASE(a_bad_setting_is_refused_with_its_line),
		CASE(flags_mix_with_operands_and_win_over_settings),
		CASE(a_command_keeps_its_own_flags),
		CASE(a_bad_flag_is_refused),
	};

	return cmocka_run_group_tests(tests, enter_folder, leave_folder);
}
