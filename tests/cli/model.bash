# shellcheck shell=bash
# A fake language model (tests/fakes/model.py) for one test. After `load common` and `load model`:
#
#	setup() { common_setup; model_start; }	# sets $MODEL_URL, each provider's key, and "${MODEL[@]}"
#	teardown() { model_stop; }		# fails if the fake met a request that a provider would refuse
#	model_use bedrock			"${MODEL[@]}" are the flags that reach the fake; openai at first
#
# With no script it gives the plainest answer that fits the schema, for 100 tokens in and 20 out.
# `model_script STEP...` replaces the script and empties the log. Each request takes the first step that applies:
#	{"match": "REGEX", "times": 1, ...}	only if the body, as JSON, matches; only so often (else always)
#	{"answer": {"hold": true}}		these values, for those of the keys that the schema has
#	{"do": "obey"}				the same, taken from each `SET key=value;` in the evidence
#	{"say": "any text"}			exactly this; "stop" sets the stop reason, "body" the whole reply
#	{"do": "refuse"}			also "ramble", "cut", "down" (503), "drop" (no reply) and "hang"
#	{"status": 429, "message": "Slow down", "type": "rate_limit_error", "headers": {"retry-after": 1}}
#	{"like": "mistral"}			that server's dialect; also together, ollama, gemini and openrouter
#	{"choice": {"error": ...}}		more keys for OpenAI's first choice
#	{"context": 4096}			counts the prompt, and cuts a longer one; with "bytes_per_token", "cached": 0.9
#	{"open": true}				needs no key
#
#	model_requests '.[0].user'		jq over the log of {protocol, path, headers, body, system, user, schema}
#	model_count				the number of requests, retries included

model_start() {
	start_server model MODEL_URL MODEL_KEY
	export MODEL_PID=$!
	unset "${!AWS_@}" ANTHROPIC_AUTH_TOKEN
	export ANTHROPIC_API_KEY=$MODEL_KEY OPENAI_API_KEY=$MODEL_KEY AWS_BEARER_TOKEN_BEDROCK=$MODEL_KEY
	model_use openai
}

model_stop() {
	stop_server MODEL_PID model_control complaints
}

model_use() {
	# shellcheck disable=SC2034 # for the tests
	MODEL=(--model-provider "$1" --model fake-v1:0 --model-url "$MODEL_URL")
}

model_control() {
	curl -sS --fail-with-body --data-binary "${2-}" "$MODEL_URL/_fake/$1"
}

model_script() {
	local IFS=,
	model_control script "[$*]"
}

model_requests() {
	model_control requests | jq -rc "$@"
}

model_count() {
	model_requests length
}
