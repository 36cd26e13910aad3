#!/usr/bin/env bats
# fg-comment's story on every service that has comments. comment.bats has GitHub's corner cases.
# shellcheck disable=SC2154 # contract.bash and changes.bash set them

load common
load contract
load changes

comment() {
	fg-comment "${where[@]}" --run "$id" "$@"
}

story() {
	local body before
	history
	sweep >/dev/null
	before=$(find .flakeguard -type f -exec cksum {} + | sort)
	ci "$BREAK"

	push readme "$BREAK"
	run -0 --separate-stderr comment
	contains "$output" '### 1 already broken on main'
	same "$(fake_writes)" ''
	comment --apply
	body=$(body_of 1)
	contains "$body" '### 1 already broken on main'
	contains "$body" 'This change is probably not the cause.'
	contains "$body" 'Like failures: ['

	push taxes "$BREAK, $GUILT, $FLAKE"
	comment --apply
	body=$(body_of 2)
	contains "$body" '### 1 new failure, 1 known flake, 1 already broken on main'
	lacks "$body" 'not the cause'
	contains "$body" 'in 5 earlier runs'
	[[ $body == *'Probably new'*test_rounding*'cannot round 0.125'*'pytest tests/test_tax.py::test_rounding'*'Probably flaky'*test_drain*test_total* ]]
	comment --apply

	ci ''
	push taxes ''
	comment --apply
	same "$(headline_of 2)" Passed
	push quiet ''
	run -0 comment --apply
	same "$output" ''
	same "$(fake_writes | cut -d ' ' -f 1 | sed 's/PATCH/PUT/' | xargs)" 'POST POST PUT'

	# A fork is told too, on its own change, whatever its branch is called. Nothing of all this is stored.
	push quiet "$FLAKE, $GUILT" '"fork": true'
	comment --apply
	push main "$GUILT" '"fork": true'
	comment --apply
	same "$(headline_of 3); $(headline_of 4); $(headline_of 5)" '0 comments; 1 new failure, 1 known flake; 1 new failure'
	same "$(find .flakeguard -type f -exec cksum {} + | sort)" "$before"

	# A stranger's copy of our comment is not taken for ours.
	body=$(body_of 5)
	fake delete-comments '{"number": 5}'
	fake comment "$(jq -n --arg body "$body" '{number: 5, author: "outsider", $body}')"
	comment --apply
	same "$(headline_of 5)" '2 comments'
}

@test "GitHub: main breaks; the innocent and the guilty are each told so; a flake is named; a push mends it" {
	on github
	story
}

@test "GitLab: the same story" {
	on gitlab
	story
}

@test "Jenkins with pull requests on GitHub: the same story" {
	thorough_only
	on jenkins github
	story
}

@test "Jenkins with merge requests on GitLab: the same story" {
	thorough_only
	on jenkins gitlab
	story
}
