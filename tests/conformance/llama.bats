#!/usr/bin/env bats
# A real llama-server accepts our requests, and we read its answers and errors. The model is untrained.

load ../cli/common
load ../cli/history
load ../cli/explain
load conda

setup_file() {
	local llama
	llama=$(conda_tools llama 'llama.cpp=9222=cpu*')
	sweep_shop
	"$(python_tools)/python" "$BATS_TEST_DIRNAME/tiny_model.py" tiny.gguf
	export OPENAI_API_KEY=made-up-key ANTHROPIC_API_KEY=made-up-key LLAMA_URL LLAMA_PID
	"$llama/llama-server" -m tiny.gguf --host 127.0.0.1 --port 0 --offline --no-webui --chat-template chatml \
		-t 1 -c 6144 -np 1 --seed 1 --api-key $OPENAI_API_KEY >llama.log 2>&1 3>&- &
	LLAMA_PID=$!
	for _ in {1..300}; do
		LLAMA_URL=$(sed -nE 's,.*listening on (http://127.0.0.1:[0-9]+).*,\1,p' llama.log)
		[ -z "$LLAMA_URL" ] || return 0
		sleep 0.1
	done
	cat llama.log
	return 1
}

teardown_file() {
	kill "$LLAMA_PID"
}

# ask [WORD]...: prints the answer, or why there is none; the calls and tokens go to `said`.
ask() {
	fg-explain --store "$STORE" test_upload --format json --model-provider openai --model tiny \
		--model-url "$LLAMA_URL" --model-max-tokens 1000 "$@" 2>said |
		jq -r '.explain.model | .dropped // "answered"'
}

@test "the server enforces our schema, so even an untrained model's replies fit it" {
	for question in why when where how 'what now'; do
		# Its answers are noise, which only our checks of their content may drop.
		ask "$question" | tee /dev/stderr | grep -qE '^answered|it wrote the number|the answer is empty'
		grep -E ' [1-9][0-9]* tokens in and [1-9][0-9]* out' said
	done
}

@test "either name for the limit of tokens cuts an answer off" {
	contains "$(ask --model-max-tokens 3)" 'cut off'
	contains "$(ask --model-max-tokens 3 --model-tokens-field max_completion_tokens)" 'cut off'
}

@test "a wrong key and a question too long for the model are named" {
	contains "$(OPENAI_API_KEY=wrong ask)" 'HTTP 401'
	contains "$(ask "$(printf 'a %.0s' {1..1900})")" 'HTTP 400: request ('
}

@test "its Anthropic endpoint takes our request but ignores the schema, which we notice" {
	contains "$(ask --model-provider anthropic)" 'not in the form asked for'
	grep -E ' and [1-9][0-9]* out' said
	contains "$(ask --model-provider anthropic --model-max-tokens 1)" 'cut off'
}
