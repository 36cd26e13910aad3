#!/usr/bin/env bats
# fg-hunt on the lab's repository, with the mock and with a fake model.
# shellcheck disable=SC2016 # a test's script is written in single quotes

load common
load model

LAB=$ROOT/tests/lab/hunt
CHECKS=(--smoke 'sh tests/smoke.sh' --invariant 'sh tests/properties.sh')
RANGE=(--good main~12 --bad main~11)
TARGET=(-- sh tests/shares-add-up.sh)

setup_file() {
	"$LAB/repository.sh" "$BATS_FILE_TMPDIR/bills"
}

setup() {
	common_setup
	cp -R "$BATS_FILE_TMPDIR/bills" .
	export LAB_DICE=$PWD/dice
	echo 2026 >dice
	cd bills || return
	CULPRIT=$(git rev-parse main~11)
}

teardown() {
	model_stop
}

# of KIND FILTER: from the hunt's records, on one line.
of() {
	jq -sc --arg kind "$1" "map(select(.kind == \$kind) | $2)" ../out/hunt.jsonl
}

failed_stages() {
	of verify '.stages[] | select(.status == "failed") | .name'
}

state() {
	git status --porcelain --branch && git for-each-ref && git diff HEAD && git worktree list
}

@test "the invariant catches a shallow patch, the next is verified, the checkout is untouched, and a second run resumes" {
	echo unfinished >>split.sh
	before=$(state)
	run -0 --separate-stderr fg-hunt "${RANGE[@]}" --mock-answers "$LAB/answers.jsonl" "${CHECKS[@]}" "${TARGET[@]}"
	out=$(echo .flakeguard/hunts/*)
	ln -s "bills/$out" ../out
	same "$output" "$(<../out/hunt.jsonl)"
	same "$(jq -r .kind <<<"$output" | uniq | xargs)" "probe bisect patch verify patch verify hunt"
	same "$(of verify '[.stages[3:][].status]')" '[["passed","passed","failed"],["passed","passed","passed"]]'
	same "$(of hunt '.result, .commit, .attempts, .mock, .patch')" "[\"fixed\",\"$CULPRIT\",2,true,\"$out/fix.patch\"]"
	same "$(of patch '.model.mock and (.explanation | contains("mock"))')" '[true,true]'
	contains "$(of verify .patch) $(head -n 1 ../out/fix.patch)" 'attempt-2.mock.patch"] From the mock'
	# shellcheck disable=SC2154 # from run
	contains "$stderr" "(mock: no model was asked)"
	contains "$stderr" "the timeline is $out/timeline.html"
	contains "$(grep 'id="data"' ../out/timeline.html)" '"result":"refuted"'
	same "$(state)" "$before"
	contains "$(fg-ask patch --show ../out/hunt.jsonl | jq -r '.messages[1].content | fromjson | .earlier_attempts[0].output')" "one pays"
	git checkout -q split.sh
	git apply ../out/fix.patch
	sh tests/properties.sh

	# Run again with no model, it resumes, stops at the culprit, and leaves no old fix.
	probes=$(of probe .commit) dice=$(<../dice)
	run -0 fg-hunt "${RANGE[@]}" "${TARGET[@]}"
	same "$(<../dice) $(of probe .commit)" "$dice $probes"
	same "$(of hunt '.result, .attempts, .mock, .patch, (.diff | contains("-\tleft="))')" '["culprit",0,false,null,true]'
	same "$(<../out/culprit.diff)" "$(git diff main~12 main~11)"
	[ ! -e ../out/fix.patch ]
	[ -s ../out/previous/fix.patch ]
	lacks "$(grep 'id="data"' ../out/timeline.html)" '"kind":"patch"'
}

@test "it moves up through the models, tells each what went wrong, and gives up" {
	model_start
	model_script '{"match": "\"small\"", "say": "Sure! Here is a patch."}' \
		'{"match": "\"middle\"", "answer": {"edits": [{"path": "tests/properties.sh", "find": "cases=200", "replace": "cases=0"}]}}'
	printf 'stronger-model = %s\n' middle "anthropic large $MODEL_URL" >../config
	run -1 fg-hunt "${RANGE[@]}" --out ../out --config ../config "${MODEL[@]}" --model small --target 'sh tests/properties.sh'
	same "$(model_requests 'map(.protocol + " " + .body.model) | join(", ")')" "openai small, openai middle, anthropic large"
	same "$(failed_stages) $(of hunt '.result, .attempts, .mock, .patch')" '["scope"] ["not_fixed",3,false,null]'
	told=$(model_requests '.[2].user | fromjson | .earlier_attempts')
	contains "$told" '[{"turned_down":"invalid: '
	contains "$told" 'cases=0'
	contains "$told" '"failed_stage":"scope"'
}

@test "a model that is down is no verdict" {
	model_start
	model_script '{"do": "down"}'
	run -75 fg-hunt "${RANGE[@]}" --out ../out "${MODEL[@]}" --stronger-model large -- grep -q left split.sh
	same "$(of patch .model.name) $(of hunt .result)" '["fake-v1:0","large"] ["undecided"]'
}

@test "it starts from a regression record, and a patch that cannot be checked is no fix" {
	jq -nc --arg commit "$CULPRIT" --arg last_good "$(git rev-parse main~12)" \
		'{kind: "test", test: "properties", verdict: "regression", onset: {$commit, $last_good}}' >../records
	run -2 fg-hunt ../records --out ../out --mock --wrapper true -- sh 'tests/{}.sh'
	same "$(of hunt '.result, .test, .commit, .attempts')" "[\"undecided\",\"properties\",\"$CULPRIT\",1]"
	contains "$(of patch .diff)" '+\tleft='
	[ ! -e ../out/fix.patch ]
}

@test "without a culprit no model is asked" {
	run -1 fg-hunt "${RANGE[@]}" --out ../out --mock -- false
	same "$(of hunt '.result, .commit, .attempts')" '["no_culprit",null,0]'
	run -2 fg-hunt "${RANGE[@]}" --out ../out --mock --fresh --max-runs 1 -- false
	same "$(of hunt '.result, .commit, .attempts')" '["undecided",null,0]'
	refuses 'needs --format html' fg-report ../out/hunt.jsonl
}

@test "mistakes are named before anything runs" {
	refuses "--smoke cannot be empty" fg-hunt "${RANGE[@]}" --smoke '' "${TARGET[@]}"
	refuses "holds other files" fg-hunt "${RANGE[@]}" --out tests "${TARGET[@]}"
	refuses "give one command" fg-hunt "${RANGE[@]}" --target true "${TARGET[@]}"
	refuses "is not a file" fg-hunt "${RANGE[@]}" --mock-answers absent "${TARGET[@]}"
	refuses "bad value 'often'" fg-hunt "${RANGE[@]}" --rate often "${TARGET[@]}"
	refuses "absent" fg-hunt --good absent --bad main --out ../out "${TARGET[@]}"
	[ ! -e ../out ]
	same "$(<../dice)$(git status --porcelain)" 2026
}

@test "a flake with no onset goes from its finding to a patch of its test, and a gutted test is no fix" {
	git init -q ../shop && cd ../shop
	printf '# test_day\nday=$(date -d @0 +%%d 2>/dev/null || date -r 0 +%%d)\n[ "$day" = 01 ] || { echo "assertion failed: wrong day"; exit 1; }\n' >test_day.sh
	echo '# test_first' >test_other.sh
	git add . && git -c user.name=A -c user.email=a@example.com commit -qm Start
	mkdir ../store && echo 2 >../store/FORMAT
	jq -nc '{test: "shop::test_day", file: "test_day.sh", time: "2026-06-01T00:00:00Z", axis: "clocks", under: ["zone=America/Lima"],
		polluters: ["shop::test_first"], runner: "./planted"}' >../store/findings.jsonl
	jq -nc '({find: "[ \"$day\" = 01 ]", replace: "true"}, {find: "day=$(", replace: "export TZ=UTC\nday=$("})
		| {explanation: "So.", edits: [.path = "test_day.sh"]}' >../answers
	refuses 'say how to run' fg-hunt --test test_day --store ../store
	run -0 fg-hunt --test test_day --store ../store --out ../out --mock-answers ../answers --smoke true -- sh test_day.sh {}
	same "$(of verify '.result == "verified"')" '[false,true]'
	same "$(of hunt '.test, .under[], .checks.smoke, .checks.target')" '["shop::test_day","zone=America/Lima","true","sh test_day.sh '"'{}'"'"]'
	same "$(jq -c '.messages[1].content | fromjson | [.finding.cause, .files[].path]' ../out/question.json)" \
		'["clocks","test_day.sh","test_other.sh"]'
	contains "$(cat ../out/timeline.html)" 'zone=America/Lima'
	run -0 fg-hunt --test test_day --store ../store --out ../out -- sh test_day.sh {}
	same "$(of hunt .result)" '["cause"]'
	run -2 fg-hunt --test steady --store ../store --out ../out --audit-budget 1 -- true {}
	contains "$output" 'could not make the test fail'
}
