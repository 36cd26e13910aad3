/* The parts of lib/llm that send nothing. */
#include "unit.h"

#include "llm/endpoint.h"
#include "llm/providers/sigv4.h"
#include "llm/reply.h"
#include "llm/schema.h"
#include "secrets/redact.h"

#include <stdlib.h>
#include <string.h>

static const char schema_text[] =
	"{\"type\":\"object\",\"properties\":{\"kind\":{\"type\":\"string\",\"enum\":[\"flaky\"]},"
	"\"lines\":{\"type\":[\"array\",\"null\"],\"items\":{\"type\":\"object\",\"properties\":"
	"{\"n\":{\"type\":\"integer\"}}}}}}";

TEST(answers_must_fit_the_schema)
{
	static const char *const cases[][2] = {
		{ "{\"kind\":\"FLAKY\",\"lines\":[{\"n\":3}]}", NULL },
		{ " ```json\n{\"kind\":\"flaky\",\"lines\":null}\n```\n", NULL },
		{ "Here:\n```JSON {\"kind\":\"flaky\",\"lines\":null}```\nAnything else?", NULL },
		{ "<think>```{}```?</think>\n{\"kind\":\"flaky\",\"lines\":null}", NULL },
		{ "Hm.</think>```\n{\"kind\":\"flaky\",\"lines\":null}\n```", NULL },
		{ "<think>Maybe\n```\n{\"kind\":\"flaky\",\"lines\":null}\n```", "not JSON" },
		{ "```\n{\"kind\":\"flaky\",\"lines\":null}\n```\nor\n```\n{}\n```", "not JSON" },
		{ "```\n{\"kind\":\"flaky\",\"lines\":null}", "not JSON" },
		{ "No. The log says {\"kind\":\"flaky\",\"lines\":null}", "not JSON" },
		{ "{\"kind\":\"</think>\",\"lines\":null}", "none of its choices" },
		{ "", "not JSON" },
		{ "```\n```", "not JSON" },
		{ "{\"kind\":\"flaky\",\"lines\":null} I hope that helps", "not JSON" },
		{ "{\"kind\":\"flaky\\u0000 not\",\"lines\":null}", "none of its choices" },
		{ "{\"kind\":\"\\ud83d\",\"lines\":null}", "none of its choices" },
		{ "[]", "the object has the wrong type" },
		{ "{\"kind\":\"flaky\"}", "lines is missing" },
		{ "{\"kind\":null,\"lines\":null}", "kind has the wrong type" },
		{ "{\"kind\":\"fixed\",\"lines\":null}", "none of its choices" },
		{ "{\"kind\":\"flaky\",\"lines\":[{\"n\":1.5}]}", "n has the wrong type" },
		{ "{\"kind\":\"flaky\",\"lines\":[{\"n\":1e999}]}", "n has the wrong type" },
		{ "{\"kind\":\"flaky\",\"lines\":null,\"action\":\"close\"}", "not asked for" },
		{ "{\"kind\":\"flaky\",\"lines\":null,\"kind\":\"fixed\"}", "not asked for" },
	};
	cJSON *schema = cJSON_Parse(schema_text);

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_llm_answer answer = fg_llm_answer_parse(cases[i][0], schema);

		assert_int_equal(answer.status, cases[i][1] ? FG_LLM_INVALID : FG_LLM_ANSWERED);
		assert_string_equal(fg_json_text(answer.object, "kind"),
				    cases[i][1] ? "" : "flaky");
		if (cases[i][1])
			assert_non_null(strstr(answer.why, cases[i][1]));
		fg_llm_answer_release(&answer);
	}
	cJSON_Delete(schema);
}

TEST(a_damaged_answer_is_invalid_or_still_fits)
{
	static const char marks[] = "{}[]\",:0n` \n\\\xff";
	cJSON *schema = cJSON_Parse(schema_text);
	uint64_t seed = 1;

	for (int round = 0; round < 3000; round++) {
		char text[] = "```\n{\"kind\":\"flaky\",\"lines\":[{\"n\":3}]}\n```";

		text[random_below(&seed, sizeof(text) - 1)] =
			marks[random_below(&seed, sizeof(marks))];

		struct fg_llm_answer answer = fg_llm_answer_parse(text, schema);

		assert_true(answer.status == FG_LLM_ANSWERED
				    ? fg_json_is(answer.object, "kind", "flaky")
				    : !answer.object);
		fg_llm_answer_release(&answer);
	}
	cJSON_Delete(schema);
}

TEST(only_a_plain_stop_is_an_answer)
{
	const char *const *const reasons[] = {
		[FG_LLM_ANSWERED] = FG_WORDS("stop", "STOP", "eos", "eos_token", "end_turn",
					     "stop_sequence", "COMPLETE"),
		[FG_LLM_REFUSED] = FG_WORDS("refusal", "content_filter", "guardrail_intervened",
					    "SAFETY", "RECITATION"),
		[FG_LLM_CUT_OFF] = FG_WORDS("length", "model_length", "MAX_TOKENS",
					    "model_context_window_exceeded"),
		[FG_LLM_INVALID] = FG_WORDS("", "token", "tool_calls", "pause_turn", "incomplete",
					    "not_finished", "stop_by_policy"),
		[FG_LLM_REJECTED] = FG_WORDS("error", "abort", "insufficient_system_resource"),
	};

	for (size_t status = 0; status < FG_LENGTH(reasons); status++)
		for (const char *const *reason = reasons[status]; *reason; reason++)
			assert_int_equal(fg_llm_stop_status(*reason), status);
}

TEST(a_cut_prompt_is_told_from_a_cached_or_compact_one)
{
	static const struct {
		const char
			*line; /* the evidence is 1000 of these, and the instructions 500 words */
		long tokens;
		bool cut;
	} cases[] = {
		{ "the test failed again\n", 4700, false },
		{ "the test failed again\n", 4096, false }, /* the instructions were cached */
		{ "the test failed again\n", 2900, false }, /* a tokenizer that joins words */
		{ "the test failed again\n", 9, false },    /* all but the end was cached */
		{ "the test failed again\n", 0, false },
		{ "the test failed again\n", 2050, true },
		{ "the test failed again\n", 3072, true },
		{ "the test failed again\n", 1700, true },
		{ "                                ================================\n", 2048,
		  false },
		{ "テストはタイムアウトのために失敗しました", 2050, true },
	};
	struct fg_buf system = { 0 }, user = { 0 };

	for (int word = 0; word < 500; word++)
		fg_buf_adds(&system, "answer ");
	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		fg_buf_cut(&user, 0);
		for (int line = 0; line < 1000; line++)
			fg_buf_adds(&user, cases[i].line);
		assert_int_equal(fg_llm_prompt_was_cut(system.data, user.data, cases[i].tokens),
				 cases[i].cut);
	}
	fg_buf_release(&system);
	fg_buf_release(&user);
}

TEST(every_object_is_closed)
{
	cJSON *schema = cJSON_Parse(schema_text), *strict = fg_llm_schema_strict(schema);

	assert_true(fg_json_has_string(fg_json_get(strict, "required"), "lines"));
	assert_true(
		cJSON_IsFalse(fg_json_get(strict, "properties.lines.items.additionalProperties")));
	cJSON_Delete(strict);
	cJSON_Delete(schema);
}

TEST(endpoints_and_their_credentials)
{
	static const char *const variables[] = { "ANTHROPIC_API_KEY", "OPENAI_API_KEY",
						 "AWS_BEARER_TOKEN_BEDROCK" };
	static const struct {
		const char *provider, *base, *key, *region, *url, *unavailable;
	} cases[] = {
		{ "anthropic", "", "k\n", "", "https://api.anthropic.com/v1/messages", NULL },
		{ "anthropic", "https://h.test/v1/", "k", "", "https://h.test/v1/messages", NULL },
		{ "openai", "", "k", "", "https://api.openai.com/v1/chat/completions", NULL },
		{ "openai", "http://h.test:1/x", "", "", "http://h.test:1/x/chat/completions",
		  NULL },
		{ "openai", "http://localhost", "k", "", "http://localhost/v1/chat/completions",
		  NULL },
		{ "bedrock", "", "k", "eu-west-1",
		  "https://bedrock-runtime.eu-west-1.amazonaws.com/model/a%2Fb%3A0/converse",
		  NULL },
		{ "anthropic", "", " ", "", NULL, "no credentials" },
		{ "bedrock", "", "", "eu-west-1", NULL, "no credentials" },
		{ "bedrock", "", "k", "", NULL, "no region" },
		{ "bedrock", "", "k", "h.test/", NULL, "no region" },
		{ "openai", "http://h.test", "k", "", NULL, "plain http" },
		{ "openai", "", "k\nX: y", "", NULL, "line break" },
	};

	unsetenv("ANTHROPIC_AUTH_TOKEN");
	unsetenv("AWS_ACCESS_KEY_ID");
	unsetenv("AWS_DEFAULT_REGION");
	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		struct fg_llm_settings settings = FG_LLM_DEFAULTS;
		struct fg_llm_endpoint to;

		settings.provider = cases[i].provider;
		settings.url = cases[i].base;
		settings.model = "a/b:0";
		setenv("AWS_REGION", cases[i].region, 1);
		for (size_t j = 0; j < FG_LENGTH(variables); j++)
			setenv(variables[j], cases[i].key, 1);
		fg_llm_endpoint_open(&to, &settings);
		if (cases[i].url) {
			assert_null(to.unavailable);
			assert_string_equal(to.url, cases[i].url);
			assert_int_equal(to.credentials_leave_provider,
					 fg_starts_with(cases[i].base, "https://h.test"));
		} else {
			assert_non_null(strstr(to.unavailable, cases[i].unavailable));
		}
		fg_llm_endpoint_close(&to);
	}
}

/* The signature is the one that botocore 1.43 makes for this request. */
TEST(a_path_is_signed_encoded_twice)
{
	struct fg_sigv4_signer signer = { "id", "secret", "session", "eu-west-1", "bedrock" };
	fg_strings headers = { 0 };

	fg_sigv4_sign(&signer, "https://h.test/model/a%2Fb%3A0/converse", "{}", 1780300800,
		      &headers);
	assert_string_equal(
		headers.items[headers.count - 1],
		"Authorization: AWS4-HMAC-SHA256 "
		"Credential=id/20260601/eu-west-1/bedrock/aws4_request, "
		"SignedHeaders=host;x-amz-date;x-amz-security-token, "
		"Signature=b3b6857ca35bc28b2349ce33499ffd10c18d22580c573ea4159c1a58bc52763b");
	fg_strings_release(&headers);
}

/* It runs first: the environment's secrets are noted once. */
TEST(keys_are_cleared_from_evidence_in_json)
{
	struct fg_buf out = { 0 };

	setenv("AWS_BEARER_TOKEN_BEDROCK", "shapeless-key\n", 1);
	fg_buf_add_redacted(&out, "\"shapeless-key\\nAKIA"
				  "ABCDEFGHIJKLMNOP\"");
	assert_string_equal(out.data, "\"[redacted]\\n[redacted]\"");
	fg_buf_release(&out);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(keys_are_cleared_from_evidence_in_json),
		cmocka_unit_test(answers_must_fit_the_schema),
		cmocka_unit_test(a_damaged_answer_is_invalid_or_still_fits),
		cmocka_unit_test(only_a_plain_stop_is_an_answer),
		cmocka_unit_test(a_cut_prompt_is_told_from_a_cached_or_compact_one),
		cmocka_unit_test(every_object_is_closed),
		cmocka_unit_test(endpoints_and_their_credentials),
		cmocka_unit_test(a_path_is_signed_encoded_twice),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
