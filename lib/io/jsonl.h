/*
 * JSON Lines: one JSON object a line, called a record. The stages of a pipeline read them from
 * files in turn or from standard input, and print them to standard output.
 */
#ifndef FG_IO_JSONL_H
#define FG_IO_JSONL_H

#include "base/alloc.h"
#include "io/json.h"
#include "io/lines.h"

struct fg_jsonl {
	struct fg_lines lines; /* the place of the last record, for fg_lines_die() */
	const char *const *paths;
};

/* `paths` ends with NULL, as from fg_input_paths(). */
void fg_jsonl_open(struct fg_jsonl *in, const char *const *paths);

/* The next record, which the caller deletes; NULL after the last. A bad line ends the program. */
cJSON *fg_jsonl_next(struct fg_jsonl *in);

/* The object on the current line, or NULL if it holds anything else. */
cJSON *fg_jsonl_parse(const struct fg_lines *line);

/* Dies unless the record just read has `key`, naming the `stage` that adds it. */
void fg_jsonl_require(const struct fg_jsonl *in, const cJSON *record, const char *key,
		      const char *stage);

void fg_jsonl_print(const cJSON *record);

/* A new record of the given kind. */
cJSON *fg_record_new(const char *kind);

/* Records that the list owns. */
typedef FG_ARRAY(cJSON *) fg_record_list;

/* Appends every record in the files. */
void fg_record_list_read(fg_record_list *list, const char *const *paths);
void fg_record_list_release(fg_record_list *list);

/* Adds the value and a line end. */
void fg_jsonl_add(struct fg_buf *out, const cJSON *value);

/*
 * For a file of one value, such as a cache. Reading gives NULL if the file is missing or is not
 * JSON. Writing replaces the file atomically, and deletes `value`.
 */
cJSON *fg_json_load(const char *path);
void fg_json_save(const char *path, cJSON *value);

#endif
