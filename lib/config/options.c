#include "config/options.h"

#include "config/settings.h"
#include "config/sources.h"
#include "config/trust.h"
#include "io/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { HELP_COLUMN = 26 };

/* They are kept until the program ends. */
static FG_ARRAY(const char *) operands;

void fg_usage_error(const char *format, ...)
{
	struct fg_buf message = { 0 };

	FG_BUF_ADD_VARARGS(&message, format);
	fg_die("%s; see %s --help", fg_buf_text(&message), fg_program);
}

static void print_option(const struct fg_option *option)
{
	struct fg_buf value = { 0 };
	int width = option->letter ? printf("  -%c, --%s", option->letter, option->name)
				   : printf("  --%s", option->name);

	if (option->type != FG_OPTION_FLAG) {
		width += printf(" %s", option->value_name);
		fg_setting_value(option, &value);
	}
	printf("%*s%s", FG_MAX(2, HELP_COLUMN - width), "", option->help);
	if (option->type == FG_OPTION_LIST)
		fputs("; may repeat", stdout);
	if (value.length && !fg_equal(value.data, "0"))
		printf(" (%s)", value.data);
	putchar('\n');
	fg_buf_release(&value);
}

static void print_help(const struct fg_command *command, const struct fg_option *common)
{
	printf("usage: %s [options] %s\n%s\n\n", command->name, command->operands,
	       command->summary);
	for (const struct fg_option *option = command->options; option->name; option++)
		if (option->help)
			print_option(option);
	for (; common->name; common++)
		if (common->help)
			print_option(common);
	printf("\nexample:\n  %s\n\nThe manual: man %s\n", command->example, command->name);
}

/*
 * Prints "TYPE NAME SCOPE" for each setting, where SCOPE is "any" if a checkout may give it any
 * value, or else "guarded". The build gives this list to the pipelines, so a setting that has no
 * row in trust.c fails the build.
 */
static void print_setting_list(const struct fg_option *options)
{
	static const char *const types[] = {
		[FG_OPTION_FLAG] = "FLAG",   [FG_OPTION_TEXT] = "TEXT",	  [FG_OPTION_LIST] = "LIST",
		[FG_OPTION_COUNT] = "COUNT", [FG_OPTION_SHARE] = "SHARE", [FG_OPTION_TIME] = "TIME",
	};

	for (const struct fg_option *option = options; option->name; option++) {
		if (!option->setting)
			continue;
		const struct fg_setting *row = fg_setting_find(option->name, strlen(option->name));

		if (!row)
			fg_die("lib/config/trust.c: add a row for the setting %s", option->name);
		printf("%s %s %s\n", types[option->type], option->name,
		       row->trust == FG_TRUST_ANYONE ? "any" : "guarded");
	}
}

/* Not getopt_long(): it accepts abbreviations, which a later release's new flag would break. */
static const struct fg_option *find(const struct fg_option *options, const char *word)
{
	size_t length = strcspn(word + 2, "=");

	for (; options->name; options++)
		if (word[1] == '-' ? strlen(options->name) == length &&
					     !strncmp(options->name, word + 2, length)
				   : options->letter == word[1])
			return options;
	return NULL;
}

/* The value of the flag at `*at`, which moves on if the value is the next word. */
static const char *value_of(const struct fg_option *option, char **argv, int *at)
{
	const char *word = argv[*at], *equals = word[1] == '-' ? strchr(word, '=') : NULL;

	if (equals)
		return equals + 1;
	if (word[1] != '-' && word[2])
		return word + 2;
	if (option->type == FG_OPTION_FLAG)
		return "yes";
	if (!argv[*at + 1])
		fg_usage_error("%s needs a value: --%s %s", word, option->name, option->value_name);
	return argv[++*at];
}

/* After --print-config, a pipeline may give each of its programs the settings of them all. */
static bool is_others_setting(char **argv, const char *word)
{
	size_t length = strcspn(word + 2, "=");

	return fg_equal(argv[1], "--print-config") && word[1] == '-' && word[2 + length] &&
	       fg_setting_find(word + 2, length);
}

/* Assigns the flags that belong to `wanted`, and collects the operands. */
static char **scan(const struct fg_command *command, const struct fg_option *wanted,
		   const struct fg_option *others, char **argv)
{
	bool only_operands = false;

	operands.count = 0;
	for (int at = 1; argv[at]; at++) {
		const char *word = argv[at];

		if (only_operands || word[0] != '-' || !word[1]) {
			FG_PUSH(operands, word);
			continue;
		}
		if (fg_equal(word, "--")) {
			if (command->runs_command)
				return argv[at + 1] ? argv + at + 1 : NULL;
			only_operands = true;
			continue;
		}
		const struct fg_option *mine = find(wanted, word);
		const struct fg_option *option = mine ? mine : find(others, word);

		if (!option && is_others_setting(argv, word))
			continue;
		if (!option)
			fg_usage_error("unknown option '%s'", word);
		const char *value = value_of(option, argv, &at);
		const char *problem = mine ? fg_option_assign(option, value) : NULL;

		if (problem)
			fg_die("bad value '%s' for --%s: %s", value, option->name, problem);
	}
	return NULL;
}

struct fg_args fg_parse_command(const struct fg_command *command, int argc, char **argv)
{
	const char *config = NULL;
	struct fg_sources sources = { 0 };
	bool print_config = false, list_settings = false, help = false, version = false;
	const struct fg_option common[] = {
		FG_OPTION(TEXT, "config", &config, "FILE", "read settings; flags win over them"),
		FG_OPTION(FLAG, "print-config", &print_config, "", "print the settings in force"),
		FG_OPTION(FLAG, "list-settings", &list_settings, "", NULL),
		FG_OPTION(FLAG, "help", &help, "", "print this help", .letter = 'h'),
		FG_OPTION(FLAG, "version", &version, "", "print the version"),
		{ 0 }
	};

	fg_program = command->name;
	if (argc < 1)
		fg_die("started with no arguments at all");
	scan(command, common, command->options, argv);
	if (help)
		print_help(command, common);
	else if (version)
		printf("%s (FlakeGuard) %s\n", command->name, FG_VERSION);
	else if (list_settings)
		print_setting_list(command->options);
	if (help || version || list_settings)
		exit(fg_finish(FG_EXIT_OK));
	if (!config && command->usual_config && fg_exists(command->usual_config))
		config = command->usual_config;
	fg_sources_read(&sources, command->options, config);
	char **rest = scan(command, command->options, common, argv);

	fg_sources_finish(&sources);
	if (print_config) {
		fg_settings_print(command->options);
		/* Not exit(): a leak checker would count the caller's lists. */
		_Exit(fg_finish(FG_EXIT_OK));
	}
	FG_PUSH(operands, NULL);
	return (struct fg_args){ operands.items, operands.count - 1, rest, config };
}

const char *const *fg_input_paths(const struct fg_args *args)
{
	static const char *const standard_input[] = { "-", NULL };

	if (args->count)
		return args->operands;
	if (isatty(STDIN_FILENO))
		fg_usage_error("no input: name a file, or pipe one in");
	return standard_input;
}
