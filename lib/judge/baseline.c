/*
 * The file is lines of fields with tabs between them, compressed. One set of functions
 * both writes and reads it, so the two cannot disagree about the order.
 */
#include "judge/baseline.h"

#include "io/files.h"
#include "io/tsv.h"
#include "io/zstd.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HEADER "flakeguard judge 1 " FG_VERSION "\n"

struct file {
	struct fg_memory *memory;
	struct fg_buf text;
	struct fg_buf packed; /* when writing: the text before that, as frames of zstd */
	char *next, *end;     /* of the fields that are still to be read; NULL when writing */
	bool bad;	      /* from then on every field reads as empty */
};

static char *read_field(struct file *f)
{
	static char nothing[] = "";
	char *field = f->next;

	f->bad |= field >= f->end;
	if (f->bad)
		return nothing;
	size_t length = strcspn(field, "\t\n");

	field[length] = '\0';
	f->next += length + 1;
	return field;
}

static void end_line(struct file *f)
{
	enum { FRAME = 1 << 20 };

	if (f->next)
		return;
	f->text.data[f->text.length - 1] = '\n';
	/* With many failing tests, all of the text would take as much room as the memory itself. */
	if (f->text.length < FRAME)
		return;
	fg_buf_cut(&f->text, f->text.length - 1);
	fg_zstd_compress(&f->packed, &f->text);
	fg_buf_set(&f->text, "\n"); /* the next call may need a last byte to replace */
}

static void text(struct file *f, const char **value)
{
	if (!f->next) {
		fg_tsv_escape(&f->text, *value);
		fg_buf_addc(&f->text, '\t');
		return;
	}
	char *field = read_field(f);

	if (*field)
		fg_tsv_unescape(field, strlen(field));
	*value = fg_arena_strdup(&f->memory->arena, field);
}

/* In hexadecimal, which is exact and quick. */
static void real(struct file *f, double *value)
{
	if (!f->next)
		fg_buf_addf(&f->text, *value ? "%a\t" : "\t", *value);
	else
		f->bad |= !isfinite(*value = strtod(read_field(f), NULL));
}

static void count(struct file *f, uint32_t *value)
{
	if (!f->next)
		fg_buf_addf(&f->text, *value == FG_NONE ? "-1\t" : "%" PRIu32 "\t", *value);
	else
		*value = (uint32_t)strtol(read_field(f), NULL, 10);
}

static void flag(struct file *f, bool *value)
{
	uint32_t number = *value;

	count(f, &number);
	*value = number;
}

static void moment(struct file *f, fg_time *value)
{
	if (!f->next)
		fg_buf_addf(&f->text, "%lld\t", (long long)*value);
	else
		*value = strtoll(read_field(f), NULL, 10);
}

static void index_in(struct file *f, uint32_t *value, size_t limit, bool may_be_none)
{
	count(f, value);
	f->bad |= *value >= limit && !(may_be_none && *value == FG_NONE);
}

static void place_index(struct file *f, uint32_t *value)
{
	index_in(f, value, f->memory->places.count, true);
}

/* Each item takes a byte at least, which bounds what a wrong length could allocate. */
static uint32_t length_of(struct file *f, size_t length)
{
	uint32_t number = (uint32_t)length;

	count(f, &number);
	f->bad |= f->next && number > f->end - f->next;
	return f->bad ? 0 : number;
}

/* An array's length. When it is read, the array gets so many zeroed items. */
#define LENGTH(f, array)                                                                           \
	do {                                                                                       \
		size_t length = length_of(f, (array).count);                                       \
		if ((f)->next) {                                                                   \
			(array).items = fg_alloc(length, sizeof(*(array).items));                  \
			(array).count = (array).room = length;                                     \
		}                                                                                  \
	} while (0)

static void names(struct file *f, struct fg_map *map)
{
	for (uint32_t i = 0, end = length_of(f, fg_map_count(map)); i < end && !f->bad; i++) {
		const char *name = f->next ? NULL : fg_map_key(map, i);

		text(f, &name);
		f->bad |= f->next && fg_map_adds(map, name) != i;
	}
	end_line(f);
}

static void endings(struct file *f, struct fg_endings *ended)
{
	count(f, &ended->flakes);
	count(f, &ended->breaks);
	count(f, &ended->outages);
	real(f, &ended->last_day);
}

static void known_failure(struct file *f, struct fg_known_failure *failure)
{
	size_t signatures = fg_map_count(&f->memory->signatures);

	index_in(f, &failure->full, signatures, false);
	index_in(f, &failure->message, signatures, false);
	index_in(f, &failure->version1, signatures, false);
	endings(f, &failure->ended);
	count(f, &failure->ended_in);
	for (size_t i = 0; i < FG_MEMORY_EXAMPLES; i++)
		place_index(f, &failure->examples[i]);
	LENGTH(f, failure->changes);
	for (uint32_t i = 0; i < failure->changes.count; i++)
		count(f, &failure->changes.items[i]);
	count(f, &failure->episodes);
	count(f, &failure->episode_changes);
	real(f, &failure->episode_day);
	count(f, &failure->proved_on);
	flag(f, &failure->proved_twice);
	count(f, &failure->change_failures);
}

static void known_cell(struct file *f, struct fg_failing_test *test, uint32_t index)
{
	struct fg_cell_memory *model = &test->model_cells;

	if (f->next)
		FG_PUSH(model->cells, (struct fg_cell_past){ 0 });
	struct fg_known_cell *cell = &test->cells.items[index];
	struct fg_cell_past *past = &model->cells.items[index];

	index_in(f, &cell->cell, fg_map_count(&f->memory->cell_names), false);
	count(f, &past->streak);
	count(f, &past->last_step);
	flag(f, &past->just_passed);
	real(f, &past->onsets);
	real(f, &past->expected);
	index_in(f, &cell->first_bad, f->memory->places.count, !past->streak);
	index_in(f, &cell->failure, test->failures.count, cell->first_bad == FG_NONE);
	place_index(f, &cell->last_good);
	flag(f, &cell->is_break);
	flag(f, &cell->is_mass);
	real(f, &cell->day);
}

static void failing_test(struct file *f, struct fg_failing_test *test)
{
	for (int i = 0; i < FG_RATE_LEVELS; i++) {
		real(f, &test->state.steady[i]);
		real(f, &test->state.broken[i]);
	}
	flag(f, &test->started);
	real(f, &test->day);
	endings(f, &test->ended);
	count(f, &test->ended_in);
	real(f, &test->transient);
	real(f, &test->transient_day);
	count(f, &test->model_cells.steps);
	count(f, &test->model_cells.failing);
	count(f, &test->model_cells.long_failing);
	count(f, &test->model_cells.just_passed);
	LENGTH(f, test->failures);
	for (uint32_t i = 0; i < test->failures.count; i++)
		known_failure(f, &test->failures.items[i]);
	LENGTH(f, test->cells);
	for (uint32_t i = 0; i < test->cells.count; i++)
		known_cell(f, test, i);
}

static void known_test(struct file *f, struct fg_known_test *test)
{
	bool has_failed = test->failing;

	count(f, &test->clean_runs);
	count(f, &test->clean_results);
	real(f, &test->clean_since);
	count(f, &test->runs);
	count(f, &test->change_runs);
	count(f, &test->workflow);
	place_index(f, &test->last_place);
	real(f, &test->last_day);
	flag(f, &has_failed);
	if (has_failed && !test->failing)
		test->failing = fg_alloc(1, sizeof(*test->failing));
	if (has_failed)
		failing_test(f, test->failing);
	end_line(f);
}

static void project_counts(struct file *f, struct fg_project_counts *counts)
{
	double *all[] = { &counts->tests,     &counts->results, &counts->test_runs,
			  &counts->transient, &counts->pairs,	&counts->lasting };

	for (size_t i = 0; i < FG_LENGTH(all); i++)
		real(f, all[i]);
}

static void place(struct file *f, struct fg_record_place *where)
{
	text(f, &where->run);
	text(f, &where->commit);
	text(f, &where->cell);
	text(f, &where->url);
	moment(f, &where->time);
	end_line(f);
}

static void whole_memory(struct file *f)
{
	struct fg_memory *m = f->memory;

	text(f, &m->mainlines);
	moment(f, &m->as_of);
	count(f, &m->runs);
	project_counts(f, &m->counts);
	project_counts(f, &m->counts_in_use);
	real(f, &m->counted_runs);
	real(f, &m->day);
	real(f, &m->model_day);
	count(f, &m->model_runs);
	end_line(f);
	names(f, &m->test_names);
	names(f, &m->cell_names);
	names(f, &m->signatures);
	names(f, &m->changes);
	names(f, &m->job_names);
	names(f, &m->workflows);
	names(f, &m->run_ids);
	LENGTH(f, m->places);
	for (uint32_t i = 0; i < m->places.count; i++)
		place(f, &m->places.items[i]);
	LENGTH(f, m->cell_places);
	for (uint32_t i = 0; i < m->cell_places.count; i++)
		place_index(f, &m->cell_places.items[i]);
	LENGTH(f, m->job_cells);
	for (uint32_t i = 0; i < m->job_cells.count; i++)
		index_in(f, &m->job_cells.items[i], m->cell_places.count, false);
	LENGTH(f, m->errors);
	for (uint32_t i = 0; i < m->errors.count; i++) {
		endings(f, &m->errors.items[i].ended);
		place_index(f, &m->errors.items[i].example);
		index_in(f, &m->errors.items[i].example_test, fg_map_count(&m->test_names), true);
	}
	LENGTH(f, m->tests);
	for (uint32_t i = 0; i < m->tests.count; i++)
		known_test(f, &m->tests.items[i]);
	end_line(f);
	f->bad |= m->tests.count != fg_map_count(&m->test_names) ||
		  m->cell_places.count != fg_map_count(&m->cell_names) ||
		  m->errors.count != fg_map_count(&m->signatures) ||
		  m->job_cells.count != fg_map_count(&m->job_names);
}

void fg_memory_save(struct fg_memory *memory, const char *path)
{
	struct file f = { .memory = memory };

	fg_buf_adds(&f.text, HEADER);
	whole_memory(&f);
	fg_zstd_compress(&f.packed, &f.text);
	fg_replace_file(path, f.packed.data, f.packed.length);
	fg_buf_release(&f.text);
	fg_buf_release(&f.packed);
}

bool fg_memory_load(struct fg_memory *memory, const struct fg_buf *bytes)
{
	struct file f = { .memory = memory,
			  .text = fg_zstd_decompress(fg_buf_text(bytes), bytes->length) };

	fg_memory_start(memory);
	f.bad = !fg_starts_with(fg_buf_text(&f.text), HEADER);
	if (!f.bad) {
		f.next = f.text.data + strlen(HEADER);
		f.end = f.text.data + f.text.length;
		whole_memory(&f);
	}
	fg_buf_release(&f.text);
	if (!f.bad)
		fg_memory_make_model(memory);
	return !f.bad;
}
