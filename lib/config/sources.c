#include "config/sources.h"

#include "base/number.h"
#include "config/checkout.h"
#include "config/settings.h"
#include "io/files.h"

#include <stdlib.h>
#include <string.h>

/* The option's row in the table, unless it is no setting or anyone may give it. */
static const struct fg_setting *guarded(const struct fg_option *option)
{
	const struct fg_setting *setting =
		option->setting ? fg_setting_find(option->name, strlen(option->name)) : NULL;

	return setting && setting->trust != FG_TRUST_ANYONE ? setting : NULL;
}

/* NULL if the user has no home. The XDG rules say to ignore a relative path. */
static char *own_file(void)
{
	const char *folder = getenv("XDG_CONFIG_HOME"), *home = getenv("HOME");

	if (folder && *folder == '/')
		return fg_format("%s/flakeguard/config", folder);
	return home && *home == '/' ? fg_format("%s/.config/flakeguard/config", home) : NULL;
}

static bool admit_from_checkout(void *context, const struct fg_option *option, const char *value,
				const char *path, long line)
{
	struct fg_sources *sources = context;
	const struct fg_setting *setting = guarded(option);

	if (!setting || fg_checkout_may_set(setting, value))
		return true;
	const struct fg_refusal refusal = { .option = option,
					    .value = fg_strdup(value),
					    .place = fg_format("%s:%ld", path, line) };

	FG_PUSH(sources->refusals, refusal);
	return false;
}

/* A list takes one value a line. Only text can be set to nothing. */
static void read_variable(const struct fg_option *option, const struct fg_setting *setting)
{
	char *name = fg_setting_variable(setting);
	const char *given = getenv(name), *ends = option->type == FG_OPTION_LIST ? "\r\n" : "";
	char *copy = given ? fg_strdup(given) : NULL, *rest = copy;

	for (const char *value; (value = strsep(&rest, ends));) {
		const char *problem = *value || option->type == FG_OPTION_TEXT
					      ? fg_option_assign(option, value)
					      : NULL;

		if (problem)
			fg_die("bad value '%s' in %s: %s", value, name, problem);
	}
	free(copy);
	free(name);
}

/* A checkout can put a link where a default path, such as .flakeguard/store, leads. */
static void note_default(struct fg_sources *sources, const struct fg_option *option,
			 const struct fg_setting *setting)
{
	if (setting->trust != FG_TRUST_FOLDER || option->type != FG_OPTION_TEXT)
		return;
	const struct fg_refusal refusal = { .option = option,
					    .unchanged = *(const char **)option->target };

	if (refusal.unchanged)
		FG_PUSH(sources->refusals, refusal);
}

static bool has_value(const struct fg_option *option, const char *value)
{
	struct fg_buf text = { 0 };
	bool truth;

	if (option->type == FG_OPTION_LIST)
		return fg_strings_have(option->target, value);
	if (option->type == FG_OPTION_FLAG)
		return fg_parse_bool(value, &truth) && truth == *(bool *)option->target;
	fg_setting_value(option, &text);
	bool same = fg_equal(fg_buf_text(&text), value);

	fg_buf_release(&text);
	return same;
}

static void compare_refusals(struct fg_sources *sources)
{
	for (size_t i = 0; i < sources->refusals.count; i++) {
		struct fg_refusal *refusal = &sources->refusals.items[i];

		refusal->in_force |= refusal->place && has_value(refusal->option, refusal->value);
	}
}

void fg_sources_read(struct fg_sources *sources, const struct fg_option *options,
		     const char *config)
{
	char *own = own_file();

	for (const struct fg_option *option = options; option->name; option++)
		if (guarded(option))
			note_default(sources, option, guarded(option));
	/* Some CI jobs make the checkout their home. */
	if (own && fg_exists(own))
		fg_settings_read_some(own, options,
				      fg_is_in_current_repository(own) ? admit_from_checkout : NULL,
				      sources);
	if (config)
		fg_settings_read_some(config, options,
				      fg_is_checkout_file(config) ? admit_from_checkout : NULL,
				      sources);
	for (const struct fg_option *option = options; option->name; option++)
		if (guarded(option))
			read_variable(option, guarded(option));
	compare_refusals(sources);
	free(own);
}

/* The value of a line is not quoted, since an address may hold a password. */
static void refuse(const struct fg_refusal *refusal, const struct fg_setting *setting)
{
	char *own = own_file(), *variable = fg_setting_variable(setting);
	char *remedy = own && !fg_is_in_current_repository(own)
			       ? fg_format("give --%s, set %s, or put it in %s", setting->name,
					   variable, own)
			       : fg_format("give --%s, or set %s", setting->name, variable);

	if (!refusal->place)
		fg_die("%s %s; to use it all the same, %s", refusal->unchanged, setting->risk,
		       remedy);
	if (setting->trust != FG_TRUST_USER_OPTIONAL)
		fg_die("%s: a checkout's file cannot set '%s', because it %s; remove the line, and "
		       "if you want the setting, %s",
		       refusal->place, setting->name, setting->risk, remedy);
	fg_warn("error: %s: a checkout's file cannot set '%s', because it %s; going on without "
		"it. If you want the setting, %s",
		refusal->place, setting->name, setting->risk, remedy);
	free(remedy);
	free(variable);
	free(own);
}

/* Programs that use the store also copy and write to these, by paths that are no settings. */
static void check_usual_folders(void)
{
	static const struct {
		const char *path, *flag;
	} folders[] = { { ".flakeguard/quarantine", "--quarantine" },
			{ ".flakeguard/hunts", "--out" } };

	for (size_t i = 0; i < FG_LENGTH(folders); i++)
		if (fg_exists(folders[i].path) && !fg_folder_stays_in_checkout(folders[i].path))
			fg_die("%s leads out of the checkout, or holds a link that does; remove the link, and name its target with %s",
			       folders[i].path, folders[i].flag);
}

void fg_sources_finish(struct fg_sources *sources)
{
	compare_refusals(sources);
	for (size_t i = 0; i < sources->refusals.count; i++) {
		struct fg_refusal *refusal = &sources->refusals.items[i];
		const struct fg_setting *setting = guarded(refusal->option);

		if (refusal->place
			    ? !refusal->in_force
			    : *(const char **)refusal->option->target == refusal->unchanged &&
				      !fg_checkout_may_set(setting, refusal->unchanged))
			refuse(refusal, setting);
		if (!refusal->place)
			check_usual_folders();
		free(refusal->value);
		free(refusal->place);
	}
	free(sources->refusals.items);
	*sources = (struct fg_sources){ 0 };
}
