#!/usr/bin/env bats
# The Go runner, against go test and the reports of gotestsum.
load ../cli/common
load ../cli/runner
load circle

setup() {
	runner_setup
	needs_program go gotestsum
	export RUNNER=go GOPROXY=off
	mkdir -p shop/cart
	printf 'module example.com/shop\ngo 1.19\n' >shop/go.mod
}

# sample FOLDER: standard input is its tests.
sample() {
	cat <<-'END' >"$1/a_test.go"
		package sample
		import ("fmt"; "os"; "testing")
		func note(t *testing.T) {
			file, _ := os.OpenFile(os.Getenv("RAN"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
			folder, _ := os.Getwd()
			fmt.Fprintln(file, folder, t.Name())
		}
	END
	cat >>"$1/a_test.go"
}

@test "each id of a full run's report runs that test alone" {
	sample shop <<-'END'
		func TestAdd(t *testing.T) { note(t) }
		func TestAddMore(t *testing.T) { note(t); t.Error("too <few>") }
		func TestSkip(t *testing.T) { t.Skip() }
		func TestTable(t *testing.T) {
			for i, name := range []string{"a b", "a b", "a", "a.c", "abc", "[x", "(y|z)*", "-v", "q\"'\\$", "p/q", "", "m::n", "é\x01"} {
				t.Run(name, func(t *testing.T) { note(t); if i%2 == 1 { t.Fail() } })
			}
		}
	END
	sample shop/cart <<<'func TestAdd(t *testing.T) { note(t); t.Fail() }'
	(cd shop && ! gotestsum --junitfile ../full.xml ./... >/dev/null)
	# The parent runs all its subtests, so it is tried apart.
	sed '/ name="TestTable"/,/<\/testcase>/d' full.xml >leaves.xml
	each_alone leaves.xml 17
	gives 1 example.com/shop::TestTable
	same "$(grep -c '' "$RAN")" 13
	gives 1 example.com/shop::TestAddMore
	contains "$(column_of message "$FLAKEGUARD_REPORT")" 'too <few>'
}

@test "the cache and -count are off" {
	sample shop <<<'func TestAdd(t *testing.T) { note(t) }'
	for _ in 1 2; do
		GOFLAGS=-count=2 gives 0 example.com/shop::TestAdd -count=3
		same "$(grep -c '' "$RAN")" 1
	done
}

@test "no match, several matches and a build error could not run" {
	sample shop <<<'func TestAdd(t *testing.T) { note(t) }'
	sample shop/cart <<<'func TestAdd(t *testing.T) { note(t) }'
	gives 125 example.com/shop::TestAd
	gives 125 example.com/shop::TestAdd/gone
	gives 125 example.com/shop/gone::TestAdd
	gives 125 -exec=x::TestAdd
	gives 125 example.com/shop::TestAdd ./...
	sample shop <<<'func TestAdd(t *testing.T) { missing() }'
	gives 125 example.com/shop::TestAdd
	contains "$output" 'undefined: missing'
}

@test "a panic or an exit fails, and a parent's failure is no pass" {
	sample shop <<-'END'
		func TestPanic(t *testing.T) { go panic("x"); select {} }
		func TestExit(t *testing.T) { os.Exit(0) }
		func TestParent(t *testing.T) { t.Run("a", note); t.Fail() }
	END
	gives 1 example.com/shop::TestPanic
	gives 1 example.com/shop::TestExit
	gives 125 example.com/shop::TestParent/a
}

@test "it lists the tests of the package, and runs chosen ones first" {
	sample shop <<-'END'
		var dirty bool
		func TestBroken(t *testing.T) { note(t); t.Fail() }
		func TestDirty(t *testing.T) { t.Run("x", func(t *testing.T) { note(t); dirty = true }) }
		func TestVictim(t *testing.T) { t.Run("a", func(t *testing.T) { if dirty { t.Fail() } }); t.Run("b", note) }
		func TestLate(t *testing.T) { note(t) }
	END
	local p=example.com/shop
	same "$(lists $p::TestVictim/a)" "$p::TestBroken|$p::TestDirty|$p::TestVictim/a|$p::TestLate"
	gives_after "$p::TestLate|$p::TestBroken" 0 $p::TestVictim/a -failfast
	same "$(earlier)" "$p::TestLate|$p::TestBroken|$p::TestVictim"
	gives_after $p::TestDirty 1 $p::TestVictim/a
	same "$(grep -c '' "$RAN")" 1
	gives_after '' 0 $p::TestVictim
	same "$(earlier)" ''
	gives_after $p::TestDirty 125 $p::TestGone
	same "$(earlier)" 'no answer'
}

@test "from go test -json, a flake is found, quarantined and excused, and its break is not" {
	sample shop <<-'END'
		func TestSound(t *testing.T) {}
		func TestShaky(t *testing.T) {
			if os.Getenv("BROKEN") != "" || os.Getenv("FLAKEGUARD_RERUN") + os.Getenv("LUCK") == "0" { t.Error("late") }
		}
	END
	cd shop
	whole_circle example.com/shop::TestShaky go test -json -count=1 ./...
}

@test "a subtest whose name changes is found by the id rules" {
	sample shop <<-'END'
		func TestPid(t *testing.T) {
			t.Run(fmt.Sprint("good-", os.Getpid()), note)
			t.Run(fmt.Sprint("bad-", os.Getpid()), func(t *testing.T) { t.Fail() })
		}
	END
	gives 125 example.com/shop::TestPid/good-1
	export FLAKEGUARD_ID_RULES='-\d+$ => -N'
	gives 0 example.com/shop::TestPid/good-1
	gives 1 example.com/shop::TestPid/bad-1
	gives 125 example.com/shop::TestPid/gone-1
	FLAKEGUARD_ID_RULES='/\w+-\d+$ => /N' gives 125 example.com/shop::TestPid/good-1
}
