#include "reports/convert/known_files.h"

#include "base/map.h"
#include "base/sha256.h"
#include "io/files.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A line of the list has hashes of a file, of the options and of its runs, each with a space. */
enum { DIGITS = 24, WORD = DIGITS + 1, RUNS_AT = 2 * WORD };

enum {
	UNSEEN_LIMIT =
		100000, /* files that stay on the list though they were not named this time */
	FINE_TICK_MS = 20,
	COARSE_TICK_MS = 2000,
};

struct outcome {
	struct fg_buf runs;
	bool excluded;
};

struct new_file {
	struct fg_sha256 key;
	uint32_t path;
};

struct listed {
	const char *line;
	bool seen, outdated;
};

struct fg_known_files {
	const char *list;
	struct fg_sha256 options_hash; /* of those that decide rows */
	const char *strictness;
	bool names_runs;
	long other_options; /* files passed over though the options have changed */
	struct fg_buf text; /* of the list */
	struct fg_map keys, paths, runs_read;
	FG_ARRAY(struct listed) listed;	   /* by key */
	FG_ARRAY(struct outcome) outcomes; /* by path */
	FG_ARRAY(struct new_file) new_files;
};

static void add_word(struct fg_buf *out, const char *word)
{
	fg_buf_add(out, word ? word : "", word ? strlen(word) + 1 : 1);
}

/* Every option counts unless it is named here, so a new one cannot be forgotten. */
static bool leaves_rows_alone(const char *option)
{
	return FG_EQUALS_ANY(option, "known", "former-runs", "jobs", "manifest", "skip-bad",
			     "strict", "no-env");
}

static struct fg_sha256 hash_options(const struct fg_option *option)
{
	struct fg_buf all = { 0 };

	for (; option->name; option++) {
		const fg_strings *list = option->type == FG_OPTION_LIST ? option->target : NULL;

		if (leaves_rows_alone(option->name))
			continue;
		add_word(&all, option->name);
		for (size_t i = 0; list && i < list->count; i++)
			add_word(&all, list->items[i]);
		fg_setting_value(option, &all);
		fg_buf_addc(&all, '\n');
	}
	struct fg_sha256 options_hash = fg_sha256(all.data, all.length, DIGITS);

	fg_buf_release(&all);
	return options_hash;
}

/* A line that is damaged or cut off only means that its file is read again. */
static void take_lines(struct fg_known_files *known)
{
	char *line = known->text.data;

	for (char *end; line && (end = strchr(line, '\n')); line = end + 1) {
		*end = '\0';
		if (end - line > RUNS_AT && (end - line) % WORD == 0 &&
		    fg_map_add(&known->keys, line, DIGITS) == known->listed.count)
			FG_PUSH(known->listed, (struct listed){ .line = line });
	}
}

struct fg_known_files *fg_known_files_open(const char *list, const struct fg_option *options,
					   bool strict, bool names_runs)
{
	struct fg_known_files *known = fg_alloc(1, sizeof(*known));

	known->list = list;
	known->names_runs = names_runs;
	known->strictness = strict ? "strict" : "";
	known->options_hash = hash_options(options);
	if (fg_exists(list))
		fg_read_file(list, &known->text);
	/* It will be overwritten, so it must not be some other file that was named by mistake. */
	if (fg_buf_text(&known->text)[strspn(fg_buf_text(&known->text), "0123456789abcdef \n")])
		fg_die("%s is no list of known reports; remove it, or give --known another file",
		       list);
	take_lines(known);
	return known;
}

static struct fg_sha256 key_of(const struct fg_known_files *known, const struct fg_job_values *job,
			       const char *path, size_t named_length, const struct stat *status)
{
	struct fg_buf all = { 0 };

	add_word(&all, FG_VERSION " with report ids");
	add_word(&all, known->strictness);
	for (size_t i = 0; i < FG_JOB_COLUMNS; i++)
		add_word(&all, job->values[i]);
	add_word(&all, path);
	fg_buf_addf(&all, "%zu %ju %jd %jd.%ld %jd.%ld", named_length, (uintmax_t)status->st_ino,
		    (intmax_t)status->st_size, (intmax_t)status->st_mtim.tv_sec,
		    status->st_mtim.tv_nsec, (intmax_t)status->st_ctim.tv_sec,
		    status->st_ctim.tv_nsec);
	struct fg_sha256 key = fg_sha256(all.data, all.length, DIGITS);

	fg_buf_release(&all);
	return key;
}

/* Within one tick of the file system's clock, a file can change again and keep its times. */
static bool has_settled(const struct stat *status)
{
	const struct timespec *changed = &status->st_ctim;
	struct timespec now;

	clock_gettime(CLOCK_REALTIME, &now);
	return (double)(now.tv_sec - changed->tv_sec) * 1e3 +
		       (double)(now.tv_nsec - changed->tv_nsec) / 1e6 >
	       (changed->tv_nsec ? FINE_TICK_MS : COARSE_TICK_MS);
}

bool fg_known_files_has(struct fg_known_files *known, const struct fg_job_values *job,
			const char *path, size_t named_length, const struct stat *status)
{
	struct fg_sha256 key = key_of(known, job, path, named_length, status);
	uint32_t number = fg_map_finds(&known->keys, key.hex);

	if (number != FG_NONE) {
		struct listed *file = &known->listed.items[number];
		bool same_options = fg_starts_with(file->line + WORD, known->options_hash.hex);

		/* Without the layout that it was read with, it would be stored twice. */
		if (same_options || !(known->names_runs || job->values[FG_COL_RUN])) {
			known->other_options += !same_options;
			return file->seen = true;
		}
		file->outdated = true;
	}
	number = fg_map_adds(&known->paths, path);
	if (number == known->outcomes.count)
		FG_PUSH(known->outcomes, (struct outcome){ 0 });
	known->outcomes.items[number].excluded |= !has_settled(status);
	FG_PUSH(known->new_files, (struct new_file){ key, number });
	return false;
}

/* Of the file that is, or as an archive holds, `path`; NULL for a pipe. */
static struct outcome *outcome_of(struct fg_known_files *known, const char *path)
{
	for (size_t length = strlen(path); length; length--) {
		uint32_t number = path[length] && path[length] != '/'
					  ? FG_NONE
					  : fg_map_find(&known->paths, path, length);

		if (number != FG_NONE)
			return &known->outcomes.items[number];
	}
	return NULL;
}

void fg_known_files_note_run(struct fg_known_files *known, const char *path, const char *run)
{
	if (!known)
		return;
	struct outcome *outcome = outcome_of(known, path);
	struct fg_sha256 key = fg_sha256(run, strlen(run), DIGITS);

	fg_map_adds(&known->runs_read, key.hex);
	if (outcome && !strstr(fg_buf_text(&outcome->runs), key.hex))
		fg_buf_addf(&outcome->runs, "%s ", key.hex);
}

void fg_known_files_exclude(struct fg_known_files *known, const char *path)
{
	struct outcome *outcome = known ? outcome_of(known, path) : NULL;

	if (outcome)
		outcome->excluded = true;
}

static bool has_run_read(const struct fg_known_files *known, const char *line)
{
	for (const char *run = line + RUNS_AT; *run; run += WORD)
		if (fg_map_find(&known->runs_read, run, DIGITS) != FG_NONE)
			return true;
	return false;
}

/* Returns whether every file that was passed over stays. */
static bool add_listed(const struct fg_known_files *known, struct fg_buf *out)
{
	bool whole = true;

	for (size_t i = 0; i < known->listed.count; i++) {
		const struct listed *file = &known->listed.items[i];

		if (file->outdated || has_run_read(known, file->line))
			whole &= !file->seen;
		else if (file->seen || known->listed.count - i <= UNSEEN_LIMIT)
			fg_buf_addf(out, "%s\n", file->line);
	}
	return whole;
}

static void release(struct fg_known_files *known)
{
	for (size_t i = 0; i < known->outcomes.count; i++)
		fg_buf_release(&known->outcomes.items[i].runs);
	free(known->outcomes.items);
	free(known->new_files.items);
	free(known->listed.items);
	fg_map_release(&known->keys);
	fg_map_release(&known->paths);
	fg_map_release(&known->runs_read);
	fg_buf_release(&known->text);
	free(known);
}

bool fg_known_files_close(struct fg_known_files *known, bool used)
{
	struct fg_buf out = { 0 };
	bool whole = add_listed(known, &out);

	for (size_t i = 0; whole && i < known->new_files.count; i++) {
		const struct new_file *file = &known->new_files.items[i];
		const struct outcome *outcome = &known->outcomes.items[file->path];
		const char *runs = outcome->runs.data;

		if (!outcome->excluded && runs)
			fg_buf_addf(&out, "%s %s %s\n", file->key.hex, known->options_hash.hex,
				    runs);
	}
	if (used && known->other_options)
		fg_warn("warning: passed over %ld file%s already read with a --layout. Give it every time, or set layout in .flakeguard/config",
			known->other_options, fg_plural(known->other_options));
	if (used)
		fg_replace_file(known->list, fg_buf_text(&out), out.length);
	fg_buf_release(&out);
	release(known);
	return whole || !used;
}
