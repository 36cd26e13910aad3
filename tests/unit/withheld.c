/* Which variables code in a worktree does not get. */
#include "worktree/withheld.h"

#include "unit.h"

TEST(secrets_are_known_by_name_or_by_shape)
{
	static const char *const entries[] = {
		"GITHUB_TOKEN_RO=plain",
		"SECRET_KEY_BASE=plain",
		"MYSQL_PWD=plain",
		"PGPASSWORD=plain",
		"OP_SESSION_me=plain",
		"npm_config__auth=plain",
		"NEXUS_CREDS_PSW=plain",
		"AWS_ACCESS_KEY_ID=plain",
		"SSH_AUTH_SOCK=/run/agent",
		"SLACK_WEBHOOK_URL=plain",
		"GIT_CONFIG_VALUE_0=plain",
		"DATABASE_URL=postgres://app:plain-words@db/shop",
		"MAVEN_OPTS=-Xmx1g -Ddb.password=plain-words",
		"VENDOR=9f86d081884c7d659a2feaa0c55ad015",
	};

	for (size_t i = 0; i < FG_LENGTH(entries); i++)
		if (!fg_withheld_looks_secret(entries[i]))
			fail_msg("passed on %s", entries[i]);
}

TEST(what_builds_need_is_passed_on)
{
	static const char *const entries[] = {
		"PATH=/nix/store/0c55ad0159f86d081884c7d659a2feaa-go/bin:/usr/bin",
		"TMPDIR=/var/folders/zz/9f86d081884c7d659a2feaa0/T/",
		"PWD=/home/dev",
		"OLDPWD=/home",
		"GIT_AUTHOR_NAME=dev",
		"GOPRIVATE=example.com",
		"KEYBOARD=us",
		"XDG_SESSION_TYPE=tty",
		"TOKENIZERS_PARALLELISM=false",
		"GITHUB_TOKEN=",
		"GITHUB_SHA=9f86d081884c7d659a2feaa0c55ad0159f86d081",
		"DATABASE_URL=postgres://app@db/shop",
		"FLAKEGUARD_PASS_ENV=NPM",
		"malformed",
	};

	for (size_t i = 0; i < FG_LENGTH(entries); i++)
		if (fg_withheld_looks_secret(entries[i]))
			fail_msg("withheld %s", entries[i]);
}

TEST(a_random_key_is_withheld_under_any_name)
{
	uint64_t seed = 1;

	for (int round = 0; round < 500; round++) {
		struct fg_buf entry = { 0 };

		fg_buf_addf(&entry, "VENDOR_%u=", random_below(&seed, 100));
		for (uint32_t left = 32 + random_below(&seed, 33); left; left--)
			fg_buf_addc(&entry, "0123456789abcdef"[random_below(&seed, 16)]);
		assert_true(fg_withheld_looks_secret(entry.data));
		fg_buf_release(&entry);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(secrets_are_known_by_name_or_by_shape),
		cmocka_unit_test(what_builds_need_is_passed_on),
		cmocka_unit_test(a_random_key_is_withheld_under_any_name),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
