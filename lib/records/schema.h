/*
 * A schema maps a JSON object to a C struct. One table of keys both parses and writes the object,
 * so each key is spelt once, and a value of the wrong type is an error instead of a silent zero.
 * Every typed record is built on this. For example:
 *
 *	struct job { const char *name; long tries; bool has_rate; double rate; };
 *
 *	static const struct fg_schema job_schema = FG_SCHEMA(struct job,
 *		{ FG_KEY(struct job, name, TEXT, REQUIRED) },
 *		{ FG_KEY(struct job, tries, COUNT, OPTIONAL) },
 *		{ FG_KEY_HAS(struct job, rate, SHARE) });
 *
 * Keys that a schema does not list are ignored by reading and left alone by writing. A stage
 * passes them through by writing its own keys into the object that it read.
 */
#ifndef FG_RECORDS_SCHEMA_H
#define FG_RECORDS_SCHEMA_H

#include "base/arena.h"
#include "io/json.h"

typedef FG_LIST(const char *) fg_text_list;
typedef FG_LIST(long) fg_count_list;
typedef FG_LIST(double) fg_real_list;
typedef FG_LIST(fg_time) fg_timestamp_list;

/* The comments give the member's C type, and then the empty value that a missing key reads as. */
enum fg_schema_type {
	FG_SCHEMA_TEXT,	  /* const char *; "" (NULL is written like "") */
	FG_SCHEMA_COUNT,  /* long, a whole number that is not negative; 0 */
	FG_SCHEMA_REAL,	  /* double, written to six digits; 0 */
	FG_SCHEMA_SHARE,  /* the same, from 0 to 1 */
	FG_SCHEMA_FLAG,	  /* bool; false */
	FG_SCHEMA_TIME,	  /* fg_time; FG_NO_TIME, which is never written */
	FG_SCHEMA_ENUM,	  /* an enum that indexes the key's `names`; 0 */
	FG_SCHEMA_OBJECT, /* a struct that the key's `schema` describes; every member empty */
	FG_SCHEMA_INLINE, /* the same, but its keys stand directly in the outer object */

	/* Arrays. Each is an FG_LIST of the type above, and is empty when it has no items. */
	FG_SCHEMA_TEXTS,
	FG_SCHEMA_COUNTS,
	FG_SCHEMA_REALS,
	FG_SCHEMA_TIMES,
	FG_SCHEMA_OBJECTS,
};

enum fg_schema_presence {
	FG_SCHEMA_REQUIRED, /* always written, and reading fails without it */
	FG_SCHEMA_ALWAYS,   /* always written, but a reader can do without it */
	FG_SCHEMA_OPTIONAL, /* written unless it is empty; an object needs FG_KEY_HAS instead */
	FG_SCHEMA_HAS,	    /* the bool has_MEMBER beside the member says whether it is there */
};

struct fg_schema_key {
	const char *name;
	enum fg_schema_type type;
	enum fg_schema_presence presence;
	size_t offset, has_offset;
	const struct fg_schema *schema; /* for OBJECT, INLINE and OBJECTS */
	const char *const *names;	/* for ENUM; the list ends with NULL */
	bool any_name;			/* for ENUM: a name that is not listed reads as 0 */
};

struct fg_schema {
	size_t size;			  /* of the struct */
	const struct fg_schema_key *keys; /* in the order of writing, ending with a NULL name */
};

/* Use this outside functions, where the table that it makes has static storage. */
/* clang-format off */
#define FG_SCHEMA(type, ...) { sizeof(type), (const struct fg_schema_key[]){ __VA_ARGS__, { 0 } } }
/* clang-format on */

/* A key is named after its member. FG_KEY_AS is for one that cannot be, such as "break". */
#define FG_KEY(owner, member, kind, when) FG_KEY_AS(#member, owner, member, kind, when)
#define FG_KEY_HAS(owner, member, kind)                                                            \
	FG_KEY(owner, member, kind, HAS), .has_offset = offsetof(owner, has_##member)

/* The _Generic makes it a compile error to declare a key with another type than its member's. */
#define FG_KEY_AS(key, owner, member, kind, when)                                                  \
	.name = (key), .type = FG_SCHEMA_##kind, .presence = FG_SCHEMA_##when,                     \
	.offset = _Generic(((owner *)0)->member, FG_SCHEMA_C_##kind                                \
			   : offsetof(owner, member))

#define FG_SCHEMA_C_TEXT const char *
#define FG_SCHEMA_C_COUNT long
#define FG_SCHEMA_C_REAL double
#define FG_SCHEMA_C_SHARE double
#define FG_SCHEMA_C_FLAG bool
#define FG_SCHEMA_C_TIME fg_time
#define FG_SCHEMA_C_ENUM default
#define FG_SCHEMA_C_OBJECT default
#define FG_SCHEMA_C_INLINE default
#define FG_SCHEMA_C_TEXTS fg_text_list
#define FG_SCHEMA_C_COUNTS fg_count_list
#define FG_SCHEMA_C_REALS fg_real_list
#define FG_SCHEMA_C_TIMES fg_timestamp_list
#define FG_SCHEMA_C_OBJECTS default

/* Gives every member that the schema lists its empty value. */
void fg_schema_clear(const struct fg_schema *schema, void *value);

/*
 * Sets every member that the schema lists from `object`, where a JSON null counts as missing.
 * Strings and lists are copied into `arena`, so the object may be deleted afterwards.
 *
 * Returns NULL, or a message in the arena about the first key that is wrong, such as "bad
 * 'streak.runs': expected a whole number". Even then the whole struct is filled, with the empty
 * value for each wrong key, so a program that only displays a record may ignore the message.
 */
const char *fg_schema_read(const struct fg_schema *schema, const cJSON *object, void *value,
			   struct fg_arena *arena);

/* The same for the object at `key` in `parent`, which has to be there. */
const char *fg_schema_read_at(const struct fg_schema *schema, const cJSON *parent, const char *key,
			      void *value, struct fg_arena *arena);

/* Sets the keys in `object`. One that is there already keeps its place, and a new one goes last. */
void fg_schema_write(const struct fg_schema *schema, const void *value, cJSON *object);

/* Has the effect of writing `from` and reading that into `to`, at a fraction of the cost. */
void fg_schema_copy(const struct fg_schema *schema, const void *from, void *to,
		    struct fg_arena *arena);

/* Deletes the schema's keys from `object`. */
void fg_schema_remove(const struct fg_schema *schema, cJSON *object);

/* The position of `name` in a list of names that ends with NULL, or -1. */
int fg_schema_find_name(const char *const *names, const char *name);

bool fg_text_list_has(fg_text_list list, const char *text);
bool fg_text_list_has_any(fg_text_list list, fg_text_list texts);

#endif
