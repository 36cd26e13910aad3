#include "condition/environment.h"

#include "io/files.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "condition/startup/FlakeGuardSeed.pm.inc"
#include "condition/startup/flakeguard_seed.rb.inc"
#include "condition/startup/seed.cjs.inc"
#include "condition/startup/sitecustomize.py.inc"

/* Each leaves a file called seeded-RUNTIME beside itself once it has set a seed. */
static const struct {
	const char *runtime, *name, *text;
} startup_files[] = {
	{ "Python", "sitecustomize.py", sitecustomize_py },
	{ "Node", "seed.cjs", seed_cjs },
	{ "Ruby", "flakeguard_seed.rb", flakeguard_seed_rb },
	{ "Perl", "FlakeGuardSeed.pm", FlakeGuardSeed_pm },
};

static const char *const seed_variables[] = {
	"FLAKEGUARD_SEED",   "PYTHONHASHSEED",	  "PERL_HASH_SEED",   "SEED",
	"RANDOM_SEED",	     "TEST_SEED",	  "TEST_RANDOM_SEED", "T2_RAND_SEED",
	"GTEST_RANDOM_SEED", "PROPTEST_RNG_SEED",
};

/* Writes the start-up files, unless that has been done. The caller frees the folder's path. */
static char *startup_folder(const char *scratch)
{
	char *folder = fg_format("%s/startup", scratch);
	bool written = fg_exists(folder);

	for (size_t i = 0; !written && i < FG_LENGTH(startup_files); i++) {
		char *path = fg_format("%s/%s", folder, startup_files[i].name);

		fg_replace_file(path, startup_files[i].text, strlen(startup_files[i].text));
		free(path);
	}
	return folder;
}

/* The value that a run would get: that of the last change to the variable, or else our own. */
static const char *current_value(const fg_strings *changes, const char *name)
{
	size_t length = strlen(name);

	for (size_t i = changes->count; i--;) {
		const char *change = changes->items[i];

		if (strcspn(change, "=") == length && !strncmp(change, name, length))
			return change[length] ? change + length + 1 : NULL;
	}
	return getenv(name);
}

/* Joins two parts of a variable that is a list; the user's part may be NULL. */
static void add_joined(fg_strings *changes, const char *name, const char *first,
		       const char *separator, const char *second)
{
	bool both = first && *first && second && *second;

	FG_PUSH(*changes, fg_format("%s=%s%s%s", name, first ? first : "", both ? separator : "",
				    second ? second : ""));
}

static void prepend(fg_strings *changes, const char *name, const char *ours, const char *separator)
{
	add_joined(changes, name, ours, separator, current_value(changes, name));
}

void fg_environment_add_seed(fg_strings *changes, const char *scratch, long seed)
{
	char *folder = startup_folder(scratch);
	char *require = fg_format("--require \"%s/seed.cjs\"", folder);

	for (size_t i = 0; i < FG_LENGTH(seed_variables); i++)
		FG_PUSH(*changes, fg_format("%s=%ld", seed_variables[i], seed));
	prepend(changes, "PYTHONPATH", folder, ":");
	prepend(changes, "NODE_OPTIONS", require, " ");
	prepend(changes, "RUBYLIB", folder, ":");
	prepend(changes, "RUBYOPT", "-rflakeguard_seed", " ");
	prepend(changes, "PERL5LIB", folder, ":");
	prepend(changes, "PERL5OPT", "-MFlakeGuardSeed", " ");
	free(require);
	free(folder);
}

void fg_environment_seeded_runtimes(struct fg_buf *out, const char *scratch)
{
	for (size_t i = 0; i < FG_LENGTH(startup_files); i++) {
		char *mark = fg_format("%s/startup/seeded-%s", scratch, startup_files[i].runtime);

		if (fg_exists(mark))
			fg_buf_addf(out, "%s%s", out->length ? ", " : "", startup_files[i].runtime);
		free(mark);
	}
}

void fg_environment_add_clock(fg_strings *changes, const char *scratch, const char *libfaketime,
			      int64_t clock)
{
	char *folder = startup_folder(scratch);
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	/* An offset gives all processes one clock. With an exponent, no locale can misread it. */
	FG_PUSH(*changes,
		fg_format("FAKETIME=%+llde-3",
			  (long long)clock - (long long)now.tv_sec * 1000 - now.tv_nsec / 1000000));
	/* Timed waits hang or end early if these are changed. */
	fg_strings_add(changes, "FAKETIME_DONT_FAKE_MONOTONIC=1");
	fg_strings_add(changes, "FAKETIME_FORCE_MONOTONIC_FIX=0");
	/* Shifted file times would make each run compile everything again. */
	fg_strings_add(changes, "NO_FAKE_STAT=1");
	add_joined(changes, "LD_PRELOAD", current_value(changes, "LD_PRELOAD"), ":", libfaketime);
	prepend(changes, "ASAN_OPTIONS", "verify_asan_link_order=0", ":");
	prepend(changes, "PYTHONPATH", folder, ":");
	free(folder);
}
