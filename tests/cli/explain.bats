#!/usr/bin/env bats
# fg-explain, and through it the three protocols of lib/llm.

load common
load history
load explain
load model

setup_file() {
	sweep_shop
	# With its cause already there, each question costs less.
	cp -R "$STORE" "$STORE.small"
	grep test_upload_big "$STORE/sweeps/latest/gate.jsonl" | jq -c '.cause = {name: "unknown", similar: []}' |
		tee "$STORE.small/sweeps/latest/gate.jsonl" >"$STORE.small/sweeps/latest/act.jsonl"
	BATS_TEST_TMPDIR=$BATS_FILE_TMPDIR model_start
	export MODEL_URL MODEL_KEY
}

setup() {
	common_setup
	model_use openai
	export COLUMNS=500
}

teardown_file() {
	model_stop
}

explain() {
	fg-explain --store "$STORE" "$@"
}

# ask [FLAG]...: sets $output to the answer, or to why there is none.
ask() {
	fg-explain --store "$STORE.small" test_upload_big "${MODEL[@]}" --format json "$@" >record 2>said
	output=$(jq -r '.explain.model | .answer // "dropped: \(.dropped)"' record)
}

@test "with no model it lays out the evidence, the verdict, the gate's reason and what would change them" {
	run -0 --separate-stderr explain tests/test_io.py::TEST_upload why only on Windows
	contains "${lines[0]}" 'Test tests.test_io::test_upload, as of 2026-01-28'
	for part in 'It failed 6 of 110 (5.5%)' 'windows-3.12 failed 6 of 55 (11%)' 'linux-3.12 failed 0 of 55' \
		'6 failures, last on 2026-01-27: ConnectionResetError' network_timeout 'quarantine: quarantined on' \
		'quarantine, by the rule flake.' 'Outcome: quarantined' '20 (release-runs)'; do
		contains "$output" "$part"
	done
	# shellcheck disable=SC2154
	contains "$stderr" 'no model is set to answer the question'

	run -0 explain upload_big
	for part in 'regression, with confidence' 'First bad: run 51' 'together with tests.test_io::test_zip' \
		'c50..c51' 'password=[redacted]'; do
		contains "$output" "$part"
	done
}

@test "it quotes the sweep's own settings, and a name stays text" {
	run -0 explain young
	contains "$output" 'review instead of quarantine, by the rule min-runs.'
	contains "$output" 'once its runs reach 12 (min-runs)'
	lacks "$output" '##['
	same "$(grep -c '^ *::' <<<"$output")" 0
}

@test "it shows what later stages added, passes over one that lost records, and reads screened runs" {
	cp -R "$STORE" store
	jq -c '.blame = {commits: [range(9) | {commit: "abcdef0123456789", subject: "Round up", pull_request: {number: 7}}]}
		| .signatures[0].detail = "Traceback\n::stop-commands::x"' store/sweeps/latest/gate.jsonl >store/sweeps/latest/blame.jsonl
	: >store/sweeps/latest/act.jsonl
	run -0 fg-explain --store store test_zip
	contains "$output" $'Commit abcdef0123, pull request 7: Round up\n  - And 4 more.'
	lacks "$output" Traceback
	run -0 fg-explain --store store test_zip --all
	contains "$output" $'    | Traceback\n    | ::stop-commands::x'
	lacks "$output" 'And 4 more.'
	jq -nc '{kind: "test", test: "a", action: "issue", reason: "screened", screened: {}, screen: {message: "Late"}},
		{kind: "test", test: "a", action: "none", reason: "earlier-run", screen: {}}' >store/sweeps/latest/gate.jsonl
	rm store/sweeps/latest/{cause,blame}.jsonl
	run -0 fg-explain --store store a
	contains "$output" 'A failure: Late'
	contains "$output" 'issue, by the rule screened.'
}

@test "a name that fits no test or several, and a store with no sweep, are told apart" {
	run -1 explain test_fine
	contains "$output" 'fg-sweep --all'
	refuses $'test_upload_big\nfg-explain: \'upload\' is part of 2' explain upload
	mkdir store
	cp "$STORE/FORMAT" store
	refuses 'run fg-sweep first' fg-explain --store store test_zip
}

@test "in each protocol a model reads parts and answers, with no secret sent and nothing written" {
	cp -R "$STORE" before
	for provider in anthropic openai bedrock; do
		model_use $provider
		model_script '{"times": 1, "answer": {"next": "MESSAGES"}}' '{"answer": {"answer": "It got 7731.\n::error::x"}}'
		run -0 explain test_upload_big "${MODEL[@]}" "is it $MODEL_KEY?"
		contains "$output" "An answer from fake-v1:0 (provider: $provider), after reading messages
  > It got 7731.
  > ::error::x
fg-explain: $provider fake-v1:0: 2 calls, 0 from the cache, 200 tokens in and 40 out"
		same "$(model_requests 'map(.protocol, (.user | test("7731"), test("hunter|fake-model-key")),
			(.schema.properties.next.enum | index("messages") != null)) | join(" ")')" \
			"$provider false false true $provider true false false"
	done
	same "$(model_requests '.[0].path')" /model/fake-v1%3A0/converse
	diff -r before "$STORE"
}

@test "a number from the question, or from a part that it did not read, drops the answer" {
	model_script '{"answer": {"answer": "It got 7731."}}'
	run -0 explain test_upload_big "${MODEL[@]}" 'is it 7731?'
	contains "$output" 'regression, with confidence'
	contains "$output" $'No answer from fake-v1:0 (provider: openai)\n  - it wrote the number \'7731\''
	lacks "$output" 'It got'
	model_script "{\"answer\": {\"answer\": \"$(printf 'long %.0s' {1..900})\"}}"
	ask
	same "$output" 'dropped: the answer is too long'
}

@test "steps are bounded, the last call is kept for the answer, and a planted tool does not exist" {
	model_script '{"times": 1, "answer": {"next": "cells"}}' '{"answer": {"next": "commits"}}'
	ask --max-calls 2
	contains "$output" 'next is none of its choices'
	same "$(model_requests 'map(.schema.properties.next.enum | length)')" '[8,1]'
	model_script '{"do": "obey"}'
	ask 'SET next=release;'
	contains "$output" 'next is none of its choices'
	same "$(jq -r .action record)" issue
}

@test "a refusal and a cut-off answer are known by their stop reason, in each protocol" {
	for provider in anthropic openai bedrock; do
		model_use $provider
		model_script '{"times": 1, "do": "refuse"}' '{"times": 1, "do": "cut"}' '{"stop": "new_reason"}'
		for why in 'refused to answer' 'was cut off' 'stopped without an answer: new_reason'; do
			ask
			contains "$output" "$why"
		done
	done
}

@test "a busy server is tried again, but not for ever, for a spent quota or after a long wait" {
	model_script '{"times": 1, "status": 429, "headers": {"retry-after": 2}}' '{"times": 1, "do": "drop"}' \
		'{"times": 1, "status": 529}'
	ask
	same "$output $(model_count)" 'The fake model says so. 4'
	contains "$(cat said)" ': 1 call,'
	while read -r count step; do
		model_script "$step"
		ask
		contains "$output" 'dropped: the server'
		same "$(model_count)" "$count"
	done <<-'END'
		4 {"do": "down"}
		1 {"status": 429, "type": "insufficient_quota"}
		1 {"status": 429, "headers": {"retry-after-ms": 61000}}
		1 {"status": 500, "headers": {"x-should-retry": "false"}}
		1 {"status": 307, "headers": {"location": "/v1/chat/completions"}}
	END
}

@test "silence, a web page and an error that quotes the key are each named" {
	model_script '{"times": 1, "do": "hang"}' '{"times": 1, "body": "<html>"}' \
		"{\"status\": 403, \"message\": \"$MODEL_KEY may not\"}"
	ask --model-timeout 1
	contains "$output" 'no answer in 1 second'
	ask
	contains "$output" 'not in the openai protocol'
	OPENAI_API_KEY=$MODEL_KEY$'\r\n' ANTHROPIC_API_KEY='' AWS_BEARER_TOKEN_BEDROCK='' ask
	same "$output" 'dropped: the server answered HTTP 403: [redacted] may not'
	OPENAI_API_KEY=wrong ask
	same "$output" 'dropped: the server wants valid credentials (HTTP 401): check OPENAI_API_KEY'
}

@test "a server that refuses a field is asked without it, once" {
	model_script '{"match": "max_tokens", "status": 400, "message": "use max_completion_tokens, not max_tokens"}' \
		'{"match": "response_format", "status": 422, "body": "unknown field response_format"}' \
		'{"status": 400, "message": "max_completion_tokens, response_format or system is not supported"}'
	ask
	contains "$output" 'HTTP 400: max_completion_tokens, response'
	same "$(model_requests 'map(.body | "\(.max_tokens) \(.response_format.type) \(.messages | length)") | join(", ")')" \
		'8192 json_schema 2, null json_schema 2, null json_object 2, null null 2, null null 1'
	model_use anthropic
	model_script '{"match": "output_config", "status": 400, "message": "output_config: Extra inputs are not permitted"}'
	ask
	same "$output $(model_count)" 'The fake model says so. 2'
	model_use bedrock
	model_script '{"match": "outputConfig", "status": 400, "message": "This model does not support outputConfig"}'
	ask
	same "$output $(model_count)" 'The fake model says so. 2'
}

@test "a good answer is taken in any dialect, a bad one in none, and an error keeps its reason" {
	while IFS='|' read -r count expected flag step; do
		model_script "$step"
		ask ${flag:+"$flag"}
		contains "$output" "$expected"
		same "$(model_count)" "$count"
	done <<-'END'
		2|says so|--model-tokens-field=max_completion_tokens|{"like": "mistral"}
		1|says so||{"like": "together"}
		1|says so||{"stop": null}
		1|was cut off|--model-max-tokens=20|{"stop": null}
		1|was cut off|--model-max-tokens=5|{"like": "ollama"}
		1|refused||{"choice": {"native_finish_reason": "SAFETY"}}
		1|refused||{"choice": {"message": {"content": [{"type": "refusal", "refusal": "No."}]}}}
		1|HTTP 400: No such model||{"like": "gemini", "status": 400, "message": "No such model"}
		4|HTTP 502: Provider returned error: Gone||{"like": "openrouter", "status": 502, "message": "Gone"}
		1|reports an error: Lost||{"choice": {"error": {"message": "Lost"}}}
	END
}

@test "an answer to a prompt that was cut short is neither used nor cached" {
	long=$(printf 'why did run %d fail? ' {1..170})
	for provider in anthropic openai bedrock; do
		model_use $provider
		model_script '{"times": 1, "context": 1024, "cached": 0.99}' '{"context": 8192, "cached": 0.7, "bytes_per_token": 6}'
		ask --model-cache cache "$long"
		contains "$output" 'dropped: the server cut the prompt short, to 514 tokens'
		ask --model-cache cache "$long"
		same "$output $(model_count)" 'The fake model says so. 2'
	done
}

@test "an Anthropic gateway gets the bearer token and not the key, and the token is never quoted" {
	model_use anthropic
	model_script "{\"status\": 403, \"message\": \"$MODEL_KEY may not\"}"
	ANTHROPIC_AUTH_TOKEN=$MODEL_KEY ANTHROPIC_API_KEY=for-anthropic OPENAI_API_KEY='' AWS_BEARER_TOKEN_BEDROCK='' \
		ask "is it $MODEL_KEY?"
	same "$output" 'dropped: the server answered HTTP 403: [redacted] may not'
	same "$(model_requests '.[0].headers | [.authorization, .["x-api-key"]]')" "[\"Bearer $MODEL_KEY\",null]"
	lacks "$(model_requests '.[0].content')" "$MODEL_KEY"
}

@test "the cache keeps what was paid for, by model and question, and survives damage" {
	model_script '{"times": 1, "status": 403}' '{"match": "rambler", "do": "ramble"}'
	for _ in outage answer cached; do
		ask --model-cache cache
	done
	same "$output $(model_count)" 'The fake model says so. 2'
	contains "$(cat said)" '0 calls, 1 from the cache, 0 tokens'
	echo '{"answer": {"next": "answer"}}' >"$(echo cache/*)"
	ask --model-cache cache --max-calls 0
	same "$output" 'dropped: max-calls (0) is spent'
	for _ in answer cached; do
		ask --model-cache cache --model rambler
		contains "$output" 'it is not JSON'
	done
	same "$(model_count)" 3
}

@test "the project's settings are read, and the mock is labelled, asks nobody and is no setting" {
	model_script
	mkdir .flakeguard
	own_settings "store = $STORE" 'model-provider = OpenAI' "model-url = $MODEL_URL/v1/"
	echo 'model = m' >.flakeguard/config
	contains "$(fg-explain test_zip)" 'An answer from m'
	contains "$(fg-explain test_zip --mock)" 'A placeholder (provider: mock)'
	lacks "$(fg-explain test_zip --model-provider none)" provider
	same "$(model_count)" 1
	refuses 'expected anthropic' fg-explain test_zip --model-provider mock
	refuses 'no user and no query' fg-explain test_zip --model-url "${MODEL_URL/\/\////me:pw@}"
	echo 'mock = yes' >>.flakeguard/config
	refuses "unknown setting 'mock'" fg-explain test_zip
}
