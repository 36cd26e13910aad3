#!/usr/bin/env bats
# Verdicts on histories that leave no doubt, through fg-stats and fg-classify together.
# The classifier's own rules are tested by the table in tests/unit/classify.c.

load common
load history

@test "a test that fails from a commit on is a regression, with its onset" {
	add t 40.6F
	classify
	record t '.verdict, .onset.commit, .onset.last_good, .onset.time, .confidence > 0.9, .cells' \
		'regression c41 c40 2026-01-21T12:00:00Z true null'
}

@test "commits on which it did not run stay inside the onset's range" {
	add t 40.3-2s6F
	add other 51.
	classify
	record t '.verdict, .onset.last_good, .onset.commit' 'regression c40 c46'
}

@test "a flake that breaks is a regression, dated by the break" {
	add t "${FLAKE}10F"
	classify
	record t '.verdict, .onset.commit' 'regression c56'
}

@test "a sharp rise is a regression, with a range around its start" {
	add t 150.F.FF.F.FF..F.FF.F.F.
	classify
	record t '.verdict, .change.to, (.onset | (.last_good[1:] | tonumber < 151), .commit)' 'regression often true c151'
}

@test "a break in one cell is a regression there" {
	add t 40.8F cell=windows-3.12
	add t 48. cell=linux-3.12
	classify
	record t '.verdict, .onset.commit, .cells' 'regression c41 ["windows-3.12"]'
}

@test "failing on a commit that had passed is an environment break" {
	add t 40.6F frozen=37
	classify
	record t '.verdict, .onset.run, (.why | contains("c37, had passed"))' 'environment_break 41 true'
}

@test "broken, chronic, flaky, healthy, recovered and unclear" {
	add broken 160F
	add chronic "49.$FLAKE$FLAKE."
	add flaky "105-$FLAKE"
	add healthy 160.
	add mended 40.10F110.
	add once 155.F4.
	add quiet F2.F3.F.F2.F3.F143.
	add starting 159.F
	classify --all
	verdicts 'broken:broken chronic:chronic flaky:flaky healthy:healthy mended:recovered once:unclear quiet:recovered starting:unclear'
	record test 'select(.onset or .group or .why == "" or .confidence < 0 or .confidence > 1) | .test' ''
}

@test "a short silence is no recovery" {
	add t "${FLAKE}10."
	classify
	verdicts t:flaky
}

@test "failures on one axis value are platform specific, steady or not" {
	for python in 3.11 3.12; do
		add flake 2.F3.F4.F2.F5.F3.F4.F3.F2.F3. cell=windows-$python from=${python#3.1}
		add flake 41. cell=linux-$python
		add always 41F cell=windows-$python
		add always 41. cell=linux-$python
	done
	classify
	record test '.verdict, .cell_globs, .onset' 'platform_specific ["windows-*"] null platform_specific ["windows-*"] null'
}

@test "a test is not platform specific for running on one platform" {
	add t "$FLAKE" cell=windows
	add t 55s cell=linux
	add other 55. cell=linux
	classify
	record t '.verdict, .cells' 'flaky null'
}

@test "an outage that healed counts against no test" {
	add t% 30.FF10. tests=40
	classify
	record incident '.tests, .failures, .runs, .message' '40 80 2 boom'
	record test 'select(.verdict != "healthy" or .failures != 2 or .counted.failures != 0) | .test' ''
	classify --incident-size 0
	record incident .id ''
}

@test "an outage in the very last run is not yet a break, nor a flake" {
	add t% 40.F tests=40
	classify
	record test 'select(.verdict != "unclear") | .test' ''
	record t1 '.why | contains("failed together")' true
}

@test "one commit that breaks 40 tests gives 40 regressions in one group" {
	add t% 40.5F tests=40
	add earlier 30.15F
	classify
	same "$(jq -sc 'map(select(.group)) | [length, (map([.verdict, .onset.commit, .group]) | unique | map(.[:2]))]' records)" \
		'[40,[["regression","c41"]]]'
	record earlier '.verdict, .group' 'regression null'
	record incident .id ''
}

@test "a test that stays broken after an outage is still reported" {
	add t% 30.F10. tests=40
	add stuck 30.11F
	classify
	record stuck '.verdict, .onset.commit' 'regression c31'
}

@test "parametrised cases that flake alike share a group and are no incident" {
	add 'm::test_a[%]' "$FLAKE" tests=12
	add 'm::test_a[odd]' "1.$FLAKE" message=another
	add m::test_b "2.$FLAKE"
	classify
	same "$(jq -sc 'map(select(.verdict == "flaky")) | group_by(.group) | map(length)' records)" '[2,12]'
	record incident .id ''
}

@test "a pass on retry or in a second attempt is a flake, but a namesake's pass is not" {
	add attempt 20.a10.a3.
	add namesake 25.10d
	add retry 20.f10.f3.
	classify
	verdicts 'attempt:flaky namesake:regression retry:flaky'
	record test .same_code.retries '2 0 2'
}

@test "passing on every retry is no fix" {
	add t 20.10F10f
	classify
	record t '.verdict | IN("recovered", "healthy")' false
}

@test "re-running an old commit is no recovery" {
	add t 40.6F
	add t . from=38 attempt=2 time=2026-01-25
	classify
	record t '.verdict, .streak.runs, .last_run.run' 'regression 6 46'
	add t . from=47 commit=c38
	classify
	record t '.verdict, .streak.runs, .onset.commit' 'regression 6 c41'
	add t 6. from=48 commit=c38
	classify
	record t '.verdict' 'recovered'
}

@test "on another branch only a pass on retry counts" {
	add bug 40. branch=main
	add bug 3F.F. branch=topic from=30
	add flake 40. branch=main
	add flake f branch=one from=30
	add flake f branch=two from=38
	add unmerged f branch=one from=30
	classify
	record test '.test, .verdict, .failures, .same_code.other_branches' 'flake flaky 0 2 unmerged unclear 0 1'
}

@test "passes from forks, caches, other branches and lone runs mend no break" {
	add t 40.6F branch=main
	add t 30. from=47 branch=main fork=1
	add t 30. from=47 branch=main source=cached
	add t 30. from=47 branch=main source=isolated
	add t 30. from=47 branch=topic
	classify
	record t '.verdict, .executions, .clean.runs, .gone' 'regression 46 0 null'
}

@test "running alone can prove a flake" {
	add t 30.F3.
	add t . from=31 source=isolated
	classify
	record t '.verdict, .executions, .same_code.isolated' 'flaky 34 1'
}

@test "a verdict that needs a missing column is not given" {
	add break 100.10F without=time,commit
	add flake "$FLAKE$FLAKE" without=time,commit
	classify
	verdicts 'break:broken flake:flaky'
	record break '.onset' '{"run":"101"}'
}

@test "a break in a cell that is gone is over, and one that follows a rename is not" {
	add dropped 20.10F cell=py38
	add dropped 70. cell=py39
	add renamed 50.10F cell=py38
	add renamed 10F cell=python-3.8 from=61
	classify
	record dropped '(.verdict | IN("unclear", "recovered")), .streak' 'true null'
	record renamed '.verdict, .onset.commit' 'regression c51'
}

@test "inferred passes never make a recovery, as measured ones do" {
	add t F2.F3.F.F2.F3.F
	green 140. from=18
	classify --manifest manifest
	record t '.inferred, .clean.runs, .verdict == "recovered"' '140 0 false'
	add t 140. from=18
	classify --manifest manifest
	record t '.inferred, .verdict' 'null recovered'
}

@test "one record is enough, a second pass changes nothing, and other keys pass through" {
	add t% 40.5F tests=12
	classify
	same "$(grep '"test":"t7"' evidence | fg-classify)" "$(grep '"test":"t7"' records)"
	fg-classify records | cmp - records
	same "$(echo '{"kind":"log","mine":[1]}' | fg-classify)" '{"kind":"log","mine":[1]}'
}

@test "no evidence gives no verdict, and other input is refused" {
	same "$(fg-classify </dev/null)" ''
	add other .F
	echo t >list
	classify --quarantine list
	record t '.verdict, .confidence' 'unclear 0'
	echo '{"kind":"test","test":"t"}' >bare
	refuses fg-stats fg-classify bare
	refuses history:1 fg-classify history
}

@test "one pull request's 384 failures make no flake in fjord-bootcamp" {
	needs_shared
	fg-stats "$SHARED/data/fjord-bootcamp/history.tsv.xz" >evidence
	fg-classify evidence >records
	record summary '.branch, .failures' 'main 0'
	xz -dc "$SHARED/data/fjord-bootcamp/history.tsv.xz" | grep -F 10046/merge |
		awk -F'\t' '$12 == "fail" || $12 == "error" { print $10 }' >failed
	same "$(grep -c . failed)" 384
	jq -r 'select(.verdict | IN("flaky", "chronic", "platform_specific")) | .test' records >flakes
	run -1 grep -Fxf failed flakes
}
