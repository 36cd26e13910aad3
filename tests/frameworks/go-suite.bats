#!/usr/bin/env bats
# fg-test with go test and gotestsum: evidence from their events, and reruns that are like the run.
load ../cli/common
load ../cli/runner

setup() {
	common_setup
	needs_program go gotestsum
	export GOPROXY=off OUT=$PWD
	mkdir -p shop/.flakeguard/quarantine
	cd shop || return
	printf 'module example.com/shop\ngo 1.19\n' >go.mod
	printf 'example.com/shop::%s\n' TestFlake TestGroup/flake >.flakeguard/quarantine/list
}

# sample: standard input is the tests. unlucky() is true once.
sample() {
	{
		echo 'package shop; import ("os"; "testing")'
		echo 'func unlucky() bool { return os.Remove(os.Getenv("OUT") + "/luck") == nil }'
		cat
	} >a_test.go
}

flake='func TestFlake(t *testing.T) { if unlucky() { t.Fatal("no answer") } }'

# both STATUS once|again [FLAG...]: under each of the two programs.
both() {
	local words
	for words in 'go test -json' 'gotestsum --junitfile junit.xml --'; do
		touch "$OUT/luck"
		# shellcheck disable=SC2086 # several words
		run "-$1" fg-test -- $words -count=1 "${@:3}" ./...
		if [ "$2" = once ]; then lacks "$output" 'suite again'; else contains "$output" 'suite again'; fi
	done
}

@test "a flake alone needs no second run, and is rerun with the suite's tags" {
	sample <<<"$flake"$'\nfunc TestMain(m *testing.M) { os.Exit(m.Run()) }'
	printf '//go:build slow\n\n%s\n' "$(cat a_test.go)" >a_test.go
	both 0 once -tags slow -coverprofile cover.out
}

@test "a check that TestMain keeps for a run that passed is made" {
	sample <<<"$flake"$'\nvar leaked bool\nfunc TestLeak(t *testing.T) { leaked = true }
		func TestMain(m *testing.M) { code := m.Run(); if code == 0 && leaked { code = 1 }; os.Exit(code) }'
	both 2 again
}

@test "tests behind -failfast are run" {
	sample <<<"$flake"$'\nfunc TestBroken(t *testing.T) { t.Fail() }'
	GOFLAGS=-failfast both 2 again
	sample <<<"$flake"$'\nfunc TestSound(t *testing.T) {}'
	both 0 again -failfast
}

@test "a flake that panics is green only if the tests behind it pass" {
	local panics='func TestFlake(t *testing.T) { if unlucky() { panic("no answer") } }'
	sample <<<"$panics"$'\nfunc TestSound(t *testing.T) {}'
	both 0 again
	sample <<<"$panics"$'\nfunc TestBroken(t *testing.T) { t.Fail() }'
	both 2 again
}

@test "subtests that a parent leaves out after a failure are run" {
	sample <<-'END'
		func TestGroup(t *testing.T) {
			if t.Run("flake", func(t *testing.T) { if unlucky() { t.Fatal("no answer") } }) {
				t.Run("broken", func(t *testing.T) { t.Fail() })
			}
		}
	END
	both 2 again
}

@test "a package that does not build is a second fault" {
	sample <<<"$flake"
	mkdir cart
	echo 'package cart; func broken() int {}' | tee cart/a.go >cart/a_test.go
	touch "$OUT/luck"
	run ! fg-test -- go test -json -count=1 ./...
	contains "$output" 'a Go package could not be built'
}
