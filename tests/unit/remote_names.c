#include "unit.h"

#include "io/address.h"
#include "sync/transport/names.h"

#include <stdlib.h>

#define HASH "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

static void addresses_are_told_from_folders(void **state)
{
	(void)state;
	for (const char *const *each = FG_WORDS("s3://b/p", "s3:b", "git:origin", "rclone:a:b",
						"https://host/a", "me@host:a");
	     *each; each++)
		assert_true(fg_is_address(*each));
	for (const char *const *each =
		     FG_WORDS("", "git", "./s3://b", "/ws/job@2/a:b", "job@2/store", "at-12:30");
	     *each; each++)
		assert_false(fg_is_address(*each));
}

static void credentials_are_not_shown(void **state)
{
	static const char *const cases[][2] = {
		{ "git:https://me:p@ss/w@host/a.git", "git:https://host/a.git" },
		{ "git:https://token@host/a.git?key=1", "git:https://host/a.git" },
		{ "git:git@host:a.git", "git:git@host:a.git" },
		{ "rclone:s3:bucket/a,b", "rclone:s3:bucket/a,b" },
		{ "rclone::s3,key=a,flag,url='http://u:p@h:1',b=\"x\"\":y\":bucket",
		  "rclone::s3:bucket" },
		{ "rclone:mine,pass=x:a", "rclone:mine:a" },
		{ "rclone:", "rclone:" },
		{ "/a/b", "/a/b" },
	};

	(void)state;
	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		char *shown = fg_address_shown(cases[i][0], NULL);

		assert_string_equal(shown, cases[i][1]);
		free(shown);
	}
}

static void only_our_own_names_are_paths(void **state)
{
	char *path = fg_file_id_path(FG_AREA_HEADS, 12, 34, &(struct fg_buf){ 0 });
	struct fg_file_id id;

	(void)state;
	assert_string_equal(path, "heads/12-34-" HASH);
	assert_true(fg_file_id_parse(path, &id));
	assert_int_equal(id.number, 12);
	assert_int_equal(id.time, 34);
	free(path);
	for (const char *const *each = FG_WORDS(
		     "heads", "heads/", "heads/../1-2-" HASH, "other/1-2-" HASH, "/heads/1-2-" HASH,
		     "heads/1-2-" HASH "/x", "heads/1-2-" HASH ".partial", "heads/1-" HASH,
		     "heads/-1-2-" HASH, "heads/1-99999999999999999999-" HASH);
	     *each; each++)
		assert_false(fg_file_id_parse(*each, &id));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(addresses_are_told_from_folders),
		cmocka_unit_test(credentials_are_not_shown),
		cmocka_unit_test(only_our_own_names_are_paths),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
