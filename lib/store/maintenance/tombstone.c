#include "store/maintenance/tombstone.h"

#include "base/sha256.h"
#include "io/tsv.h"
#include "store/store.h"

#include <stdlib.h>
#include <string.h>

static char *path_of(const char *store, const char *name)
{
	return fg_format("%s/" FG_STORE_TOMBSTONES "/%s", store, name);
}

static void add_tombstone(struct fg_update *update, const struct fg_buf *text)
{
	char *name = fg_format("%s.tsv", fg_sha256(text->data, text->length, FG_SHA256_DIGITS).hex);
	char *path = path_of(update->store, name);

	if (!fg_exists(path)) {
		fg_replace_file(path, text->data, text->length);
		fg_strings_add(&update->found.new_tombstones, name);
	}
	free(path);
	free(name);
}

/* `run` and `workflow` are escaped, as the key is. */
static bool is_of_run(const char *key, const char *run, const char *workflow)
{
	size_t start = strcspn(key, "\t") + 1;

	if (workflow && (strlen(workflow) != start - 1 || !fg_starts_with(key, workflow)))
		return false;
	return fg_starts_with(key + start, run) && start + strlen(run) == fg_run_key_length(key);
}

void fg_tombstone_write(struct fg_update *update, const char *run, const char *workflow)
{
	struct fg_buf text = { 0 }, id = { 0 }, in = { 0 };
	struct fg_map workflows = { 0 };

	fg_tsv_escape(&id, run);
	fg_tsv_escape(&in, workflow ? workflow : "");
	fg_job_index_header(&text);
	for (int table = 0; table < FG_TABLES; table++) {
		struct fg_job_cursor jobs = { .segments = fg_update_indexed(
						      update, fg_stored_tables[table]) };

		for (const struct fg_stored_job *job; (job = fg_job_cursor_next(&jobs));) {
			if (!is_of_run(job->key, fg_buf_text(&id),
				       workflow ? fg_buf_text(&in) : NULL))
				continue;
			fg_map_add(&workflows, job->key, strcspn(job->key, "\t"));
			fg_job_index_line(&text, job);
		}
	}
	if (!fg_map_count(&workflows))
		fg_die("the store at %s holds no run '%s'; its runs are in the third column of what "
		       "fg-store files lists",
		       update->store, run);
	if (fg_map_count(&workflows) > 1)
		fg_die("the workflows '%s' and '%s' each have a run '%s'; choose one with --workflow",
		       fg_map_key(&workflows, 0), fg_map_key(&workflows, 1), run);
	add_tombstone(update, &text);
	fg_map_release(&workflows);
	fg_buf_release(&text);
	fg_buf_release(&id);
	fg_buf_release(&in);
}

const char *fg_tombstone_problem(const char *store, const char *name)
{
	char *path = path_of(store, name);
	const char *problem = NULL;

	if (!fg_exists(path))
		problem = "is missing";
	else if (!fg_starts_with(name, fg_sha256_file(path).hex))
		problem = "is damaged";
	free(path);
	return problem;
}

static void read_text(const char *store, const char *name, struct fg_buf *text)
{
	const char *problem = fg_tombstone_problem(store, name);
	char *path = path_of(store, name);

	if (problem)
		fg_die("%s %s; restore it from a copy of the store, or run fg-store repair", path,
		       problem);
	fg_read_file(path, text);
	free(path);
}

static struct fg_job_index *read_all(const char *store, const fg_strings *names)
{
	struct fg_buf all = { 0 }, one = { 0 };

	fg_job_index_header(&all);
	size_t header = all.length;

	for (size_t i = 0; i < names->count; i++) {
		fg_buf_cut(&one, 0);
		read_text(store, names->items[i], &one);
		if (one.length > header)
			fg_buf_adds(&all, one.data + header);
	}
	struct fg_job_index *index = fg_job_index_parse(all.data);

	if (!index)
		fg_die("%s/" FG_STORE_TOMBSTONES
		       " holds a file that fg-store did not write; remove it",
		       store);
	fg_buf_release(&all);
	fg_buf_release(&one);
	return index;
}

struct fg_job_index *fg_tombstones_read(const struct fg_update *update)
{
	return read_all(update->store, &update->found.catalog.forgotten);
}

/* Another store may have used the same run id for another commit, and that run stays. */
static bool is_forgotten(const struct fg_job_index *forgotten, const char *key, const char *commit)
{
	size_t length = fg_run_key_length(key) + 1;

	for (size_t i = 0; i < forgotten->jobs.count; i++) {
		const struct fg_stored_job *job = &forgotten->jobs.items[i];

		if (!strncmp(job->key, key, length) && fg_commits_agree(job->commit, commit))
			return true;
	}
	return false;
}

static bool is_forgotten_job(void *forgotten, const struct fg_stored_job *job)
{
	return is_forgotten(forgotten, job->key, job->commit);
}

static bool is_forgotten_row(void *forgotten, const struct fg_encoded_job *job,
			     const struct fg_table *row)
{
	return is_forgotten(forgotten, job->key, row->values[FG_COL_COMMIT].text);
}

void fg_tombstones_apply(struct fg_update *update, long removed[FG_TABLES])
{
	fg_strings *names = &update->found.new_tombstones;

	if (!names->count)
		return;
	struct fg_job_index *forgotten = read_all(update->store, names);
	const struct fg_row_filter filter = { is_forgotten_job, is_forgotten_row, forgotten };

	for (int table = 0; table < FG_TABLES; table++)
		removed[table] += fg_update_filter(update, fg_stored_tables[table], &filter);
	for (size_t i = 0; i < names->count; i++)
		fg_strings_add(&update->found.catalog.forgotten, names->items[i]);
	fg_strings_release(names);
	fg_job_index_free(forgotten);
	update->changed = update->purges = true;
}

void fg_tombstones_copy(struct fg_update *update, const char *from)
{
	fg_strings names = { 0 };
	struct fg_buf text = { 0 };

	fg_store_list(from, FG_STORE_TOMBSTONES, &names);
	for (size_t i = 0; i < names.count; i++) {
		if (!fg_sha256_is_file_name(names.items[i], ".tsv"))
			continue;
		fg_buf_cut(&text, 0);
		read_text(from, names.items[i], &text);
		add_tombstone(update, &text);
	}
	fg_buf_release(&text);
	fg_strings_release(&names);
}
