/*
 * Works out from a test's source the id that its framework's report will give it, so that a lint
 * finding can be matched with the test's history. Each language has a template for ids, the key
 * `id` in lint/data/languages.ini.
 */
#ifndef FG_LINT_PARSE_TEST_ID_H
#define FG_LINT_PARSE_TEST_ID_H

#include "lint/parse/outline.h"

/* For the tests of one file. It borrows the outline, the language and the path. */
struct fg_test_id_builder {
	const struct fg_outline *outline;
	const char *path, *id_template;
	char *unit; /* the Go package or Rust module that the file belongs to, or NULL */
};

/* `path` is relative to `root`. This may read the go.mod or Cargo.toml above it. */
void fg_test_id_builder_init(struct fg_test_id_builder *builder, const struct fg_outline *outline,
			     struct fg_language *language, const char *root, const char *path);
void fg_test_id_builder_release(struct fg_test_id_builder *builder);

/* The id of the test whose block is `test`, or "" if its name is computed. The caller frees it. */
char *fg_test_id_build(const struct fg_test_id_builder *builder, uint32_t test);

#endif
