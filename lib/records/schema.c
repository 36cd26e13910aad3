#include "records/schema.h"

#include "base/text.h"

#include <math.h>
#include <string.h>

/* cJSON prints larger whole numbers with an exponent. */
#define LARGEST_COUNT 1e15

/* The layout of every FG_LIST. Copying it in and out with memcpy() avoids aliasing its type. */
struct list {
	char *items;
	size_t count;
};

static const struct {
	const char *expected;
	enum fg_schema_type item; /* of a list */
	size_t item_size;
} types[] = {
	[FG_SCHEMA_TEXT] = { .expected = "a string" },
	[FG_SCHEMA_COUNT] = { .expected = "a whole number, 0 or more" },
	[FG_SCHEMA_REAL] = { .expected = "a number" },
	[FG_SCHEMA_SHARE] = { .expected = "a number from 0 to 1" },
	[FG_SCHEMA_FLAG] = { .expected = "true or false" },
	[FG_SCHEMA_TIME] = { .expected = "a time such as 2026-06-01T08:00:00Z" },
	[FG_SCHEMA_ENUM] = { .expected = "a string" },
	[FG_SCHEMA_OBJECT] = { .expected = "an object" },
	[FG_SCHEMA_TEXTS] = { "an array", FG_SCHEMA_TEXT, sizeof(const char *) },
	[FG_SCHEMA_COUNTS] = { "an array", FG_SCHEMA_COUNT, sizeof(long) },
	[FG_SCHEMA_REALS] = { "an array", FG_SCHEMA_REAL, sizeof(double) },
	[FG_SCHEMA_TIMES] = { "an array", FG_SCHEMA_TIME, sizeof(fg_time) },
	[FG_SCHEMA_OBJECTS] = { "an array", FG_SCHEMA_OBJECT, 0 },
};

/* Describes one item of a list as a key with no name. */
static struct fg_schema_key item_of(const struct fg_schema_key *list)
{
	return (struct fg_schema_key){ .type = types[list->type].item,
				       .schema = list->schema,
				       .names = list->names };
}

static size_t item_size(const struct fg_schema_key *list)
{
	return list->schema ? list->schema->size : types[list->type].item_size;
}

int fg_schema_find_name(const char *const *names, const char *name)
{
	for (int i = 0; names[i]; i++)
		if (fg_equal(names[i], name))
			return i;
	return -1;
}

bool fg_text_list_has(fg_text_list list, const char *text)
{
	for (size_t i = 0; i < list.count; i++)
		if (fg_equal(list.items[i], text))
			return true;
	return false;
}

bool fg_text_list_has_any(fg_text_list list, fg_text_list texts)
{
	for (size_t i = 0; i < texts.count; i++)
		if (fg_text_list_has(list, texts.items[i]))
			return true;
	return false;
}

static void clear_member(const struct fg_schema_key *key, void *member)
{
	switch (key->type) {
	case FG_SCHEMA_TEXT:
		*(const char **)member = "";
		break;
	case FG_SCHEMA_COUNT:
		*(long *)member = 0;
		break;
	case FG_SCHEMA_REAL:
	case FG_SCHEMA_SHARE:
		*(double *)member = 0;
		break;
	case FG_SCHEMA_FLAG:
		*(bool *)member = false;
		break;
	case FG_SCHEMA_TIME:
		*(fg_time *)member = FG_NO_TIME;
		break;
	case FG_SCHEMA_ENUM:
		*(int *)member = 0;
		break;
	case FG_SCHEMA_OBJECT:
	case FG_SCHEMA_INLINE:
		fg_schema_clear(key->schema, member);
		break;
	default:
		memcpy(member, &(struct list){ 0 }, sizeof(struct list));
	}
}

void fg_schema_clear(const struct fg_schema *schema, void *value)
{
	for (const struct fg_schema_key *key = schema->keys; key->name; key++) {
		clear_member(key, (char *)value + key->offset);
		if (key->presence == FG_SCHEMA_HAS)
			*(bool *)((char *)value + key->has_offset) = false;
	}
}

struct reader {
	struct fg_arena *arena;
	const char *error; /* the first one */
};

/* The keys and indexes that lead to a value, innermost first. It is spelt out only for an error. */
struct path {
	const struct path *outer;
	const char *name; /* NULL for an item of a list */
	size_t index;
};

static void add_path(struct fg_buf *out, const struct path *path)
{
	if (path->outer)
		add_path(out, path->outer);
	if (path->name)
		fg_buf_addf(out, "%s%s", path->outer ? "." : "", path->name);
	else
		fg_buf_addf(out, "[%zu]", path->index);
}

/* Lists the names only when they are few enough to be of help. */
static void add_choices(struct fg_buf *out, const char *const *names)
{
	enum { MOST_LISTED = 10 };
	size_t first = !*names[0], count = 0;

	while (names[count])
		count++;
	for (size_t i = first; i < count && count <= MOST_LISTED; i++) {
		const char *joint = i + 1 < count ? ", " : " or ";

		fg_buf_addf(out, "%s%s", i == first ? ": expected " : joint, names[i]);
	}
}

/* Notes that the value is wrong, or is missing if `json` is NULL. */
static void fail(struct reader *reader, const struct fg_schema_key *key, const cJSON *json,
		 const struct path *path)
{
	struct fg_buf text = { 0 };

	if (reader->error)
		return;
	bool unknown_name = key->type == FG_SCHEMA_ENUM && cJSON_IsString(json);

	fg_buf_adds(&text, !json ? "this record has no '" : unknown_name ? "unknown " : "bad '");
	add_path(&text, path);
	if (!json) {
		fg_buf_addc(&text, '\'');
	} else if (unknown_name) {
		fg_buf_addf(&text, " '%.80s'", fg_json_string(json));
		add_choices(&text, key->names);
	} else {
		fg_buf_addf(&text, "': expected %s", types[key->type].expected);
	}
	reader->error = fg_arena_strdup(reader->arena, fg_buf_text(&text));
	fg_buf_release(&text);
}

static bool is_number_in(const cJSON *json, double low, double high)
{
	return cJSON_IsNumber(json) && isfinite(json->valuedouble) && json->valuedouble >= low &&
	       json->valuedouble <= high;
}

static void read_object(struct reader *reader, const struct fg_schema *schema, const cJSON *object,
			char *value, const struct path *path);
static void read_list(struct reader *reader, const struct fg_schema_key *key, const cJSON *array,
		      void *member, const struct path *path);

/* Fills a member that has been cleared. Returns false if `json` is not of the key's type. */
static bool read_member(struct reader *reader, const struct fg_schema_key *key, const cJSON *json,
			void *member, const struct path *path)
{
	fg_time time = FG_NO_TIME;
	int index;

	switch (key->type) {
	case FG_SCHEMA_TEXT:
		if (!cJSON_IsString(json))
			return false;
		*(const char **)member = fg_arena_strdup(reader->arena, json->valuestring);
		return true;
	case FG_SCHEMA_COUNT:
		if (!is_number_in(json, 0, LARGEST_COUNT) ||
		    json->valuedouble != floor(json->valuedouble))
			return false;
		*(long *)member = (long)json->valuedouble;
		return true;
	case FG_SCHEMA_REAL:
	case FG_SCHEMA_SHARE:
		if (key->type == FG_SCHEMA_SHARE ? !is_number_in(json, 0, 1)
						 : !is_number_in(json, -INFINITY, INFINITY))
			return false;
		*(double *)member = json->valuedouble;
		return true;
	case FG_SCHEMA_FLAG:
		*(bool *)member = cJSON_IsTrue(json);
		return cJSON_IsBool(json);
	case FG_SCHEMA_TIME:
		/* An empty column of a table becomes an empty string, and means no time. */
		if (!cJSON_IsString(json) ||
		    (*json->valuestring && fg_parse_time(json->valuestring, &time)))
			return false;
		*(fg_time *)member = time;
		return true;
	case FG_SCHEMA_ENUM:
		index = *fg_json_string(json) ? fg_schema_find_name(key->names, json->valuestring)
					      : -1;
		*(int *)member = FG_MAX(index, 0);
		return index >= 0 || (key->any_name && cJSON_IsString(json));
	case FG_SCHEMA_OBJECT:
		if (cJSON_IsObject(json))
			read_object(reader, key->schema, json, member, path);
		return cJSON_IsObject(json);
	default:
		if (cJSON_IsArray(json))
			read_list(reader, key, json, member, path);
		return cJSON_IsArray(json);
	}
}

static void read_list(struct reader *reader, const struct fg_schema_key *key, const cJSON *array,
		      void *member, const struct path *path)
{
	struct fg_schema_key item = item_of(key);
	size_t size = item_size(key);
	struct list list = { .items = fg_arena_alloc(reader->arena,
						     (size_t)cJSON_GetArraySize(array), size) };

	for (const cJSON *json = array->child; json; json = json->next, list.count++) {
		struct path here = { .outer = path, .index = list.count };

		clear_member(&item, list.items + list.count * size);
		if (!read_member(reader, &item, json, list.items + list.count * size, &here))
			fail(reader, &item, json, &here);
	}
	memcpy(member, &list, sizeof(list));
}

static void read_object(struct reader *reader, const struct fg_schema *schema, const cJSON *object,
			char *value, const struct path *path)
{
	for (const struct fg_schema_key *key = schema->keys; key->name; key++) {
		if (key->type == FG_SCHEMA_INLINE) {
			read_object(reader, key->schema, object, value + key->offset, path);
			continue;
		}
		struct path here = { .outer = path, .name = key->name };
		const cJSON *json = fg_json_get(object, key->name);
		bool found = json && read_member(reader, key, json, value + key->offset, &here);

		if (!found && (json || key->presence == FG_SCHEMA_REQUIRED))
			fail(reader, key, json, &here);
		if (key->presence == FG_SCHEMA_HAS)
			*(bool *)(value + key->has_offset) = found;
	}
}

const char *fg_schema_read(const struct fg_schema *schema, const cJSON *object, void *value,
			   struct fg_arena *arena)
{
	struct reader reader = { .arena = arena };

	fg_schema_clear(schema, value);
	read_object(&reader, schema, object, value, NULL);
	return reader.error;
}

const char *fg_schema_read_at(const struct fg_schema *schema, const cJSON *parent, const char *key,
			      void *value, struct fg_arena *arena)
{
	const struct fg_schema_key keys[] = {
		{ .name = key,
		  .type = FG_SCHEMA_OBJECT,
		  .presence = FG_SCHEMA_REQUIRED,
		  .schema = schema },
		{ 0 },
	};

	return fg_schema_read(&(struct fg_schema){ schema->size, keys }, parent, value, arena);
}

static void write_list(const struct fg_schema_key *key, const void *member, cJSON *parent);

static void write_member(const struct fg_schema_key *key, const void *member, cJSON *parent)
{
	bool even_if_empty = key->presence != FG_SCHEMA_OPTIONAL;
	const char *text;

	switch (key->type) {
	case FG_SCHEMA_TEXT:
		text = *(const char *const *)member;
		if (even_if_empty || (text && *text))
			fg_json_set_text(parent, key->name, text ? text : "");
		break;
	case FG_SCHEMA_COUNT:
		if (even_if_empty || *(const long *)member)
			fg_json_set_count(parent, key->name, *(const long *)member);
		break;
	case FG_SCHEMA_REAL:
	case FG_SCHEMA_SHARE:
		if (even_if_empty || *(const double *)member != 0)
			fg_json_set_real(parent, key->name, *(const double *)member);
		break;
	case FG_SCHEMA_FLAG:
		if (even_if_empty || *(const bool *)member)
			fg_json_set_flag(parent, key->name, *(const bool *)member);
		break;
	case FG_SCHEMA_TIME:
		fg_json_set_time(parent, key->name, *(const fg_time *)member);
		break;
	case FG_SCHEMA_ENUM:
		if (even_if_empty || *(const int *)member)
			fg_json_set_text(parent, key->name, key->names[*(const int *)member]);
		break;
	case FG_SCHEMA_OBJECT:
		fg_schema_write(key->schema, member, fg_json_set_object(parent, key->name));
		break;
	case FG_SCHEMA_INLINE:
		fg_schema_write(key->schema, member, parent);
		break;
	default:
		write_list(key, member, parent);
	}
}

static void write_list(const struct fg_schema_key *key, const void *member, cJSON *parent)
{
	struct fg_schema_key item = item_of(key);
	struct list list;

	memcpy(&list, member, sizeof(list));
	if (!list.count && key->presence == FG_SCHEMA_OPTIONAL)
		return;
	cJSON *array = fg_json_set_array(parent, key->name);

	for (size_t i = 0; i < list.count; i++)
		write_member(&item, list.items + i * item_size(key), array);
}

void fg_schema_write(const struct fg_schema *schema, const void *value, cJSON *object)
{
	for (const struct fg_schema_key *key = schema->keys; key->name; key++)
		if (key->presence != FG_SCHEMA_HAS ||
		    *(const bool *)((const char *)value + key->has_offset))
			write_member(key, (const char *)value + key->offset, object);
}

static void copy_member(const struct fg_schema_key *key, const void *from, void *to,
			struct fg_arena *arena)
{
	struct fg_schema_key item = item_of(key);
	struct list list, copy;
	const char *text;

	switch (key->type) {
	case FG_SCHEMA_TEXT:
		text = *(const char *const *)from;
		*(const char **)to = text ? fg_arena_strdup(arena, text) : "";
		break;
	case FG_SCHEMA_COUNT:
		*(long *)to = *(const long *)from;
		break;
	case FG_SCHEMA_REAL:
	case FG_SCHEMA_SHARE:
		*(double *)to = fg_json_round(*(const double *)from);
		break;
	case FG_SCHEMA_FLAG:
		*(bool *)to = *(const bool *)from;
		break;
	case FG_SCHEMA_TIME:
		*(fg_time *)to = *(const fg_time *)from;
		break;
	case FG_SCHEMA_ENUM:
		*(int *)to = *(const int *)from;
		break;
	case FG_SCHEMA_OBJECT:
	case FG_SCHEMA_INLINE:
		if (key->schema)
			fg_schema_copy(key->schema, from, to, arena);
		break;
	default:
		memcpy(&list, from, sizeof(list));
		copy = (struct list){ fg_arena_alloc(arena, list.count, item_size(key)),
				      list.count };
		for (size_t at = 0; at < list.count * item_size(key); at += item_size(key))
			copy_member(&item, list.items + at, copy.items + at, arena);
		memcpy(to, &copy, sizeof(copy));
	}
}

void fg_schema_copy(const struct fg_schema *schema, const void *from, void *to,
		    struct fg_arena *arena)
{
	for (const struct fg_schema_key *key = schema->keys; key->name; key++) {
		bool has = key->presence != FG_SCHEMA_HAS ||
			   *(const bool *)((const char *)from + key->has_offset);

		if (key->presence == FG_SCHEMA_HAS)
			*(bool *)((char *)to + key->has_offset) = has;
		if (has)
			copy_member(key, (const char *)from + key->offset, (char *)to + key->offset,
				    arena);
		else
			clear_member(key, (char *)to + key->offset);
	}
}

void fg_schema_remove(const struct fg_schema *schema, cJSON *object)
{
	for (const struct fg_schema_key *key = schema->keys; key->name; key++)
		if (key->type == FG_SCHEMA_INLINE)
			fg_schema_remove(key->schema, object);
		else
			cJSON_DeleteItemFromObjectCaseSensitive(object, key->name);
}
