"""The projects for Go, Cargo and CTest."""

from .framework import Change, Framework, harmless


def go_file(body: str, *imports: str, package: str = "shop") -> str:
    return f"package {package}\n" + "".join(f'import "{name}"\n' for name in ("testing", *imports)) + body + "\n"


GO_FAILS = {"z_test.go": 'func TestTotal(t *testing.T) { t.Error("wrong total") }\n'}
GO_SUBTEST = 't.Run("flakes", flakes)'
GO = Framework(
    "go", "go version",
    {
        "go.mod": "module example.invalid/shop\n\ngo 1.19\n",
        "a_test.go": go_file("""\
func TestCounts(t *testing.T) {
    runs, _ := os.OpenFile(os.Getenv("STATE")+"/runs", os.O_APPEND|os.O_WRONLY, 0)
    runs.WriteString("run\\n")
}""", "os"),
        "net_test.go": go_file("""\
var cache = false
func flakes(t *testing.T) {
    _, whole := os.Stat("broken")
    if os.Remove(os.Getenv("STATE")+"/unlucky") == nil || whole == nil || cache {
        t.Fatal("no answer")
    }
}
func TestNet(t *testing.T) {
    t.Run("flakes", flakes)
}""", "os"),
        "z_test.go": go_file("func TestLast(t *testing.T) {}"),
    },
    "go test -json -count=1 -vet=off ./...",
    [
        Change("another test fails", GO_FAILS),
        Change("a file does not load",
               {"depot/a_test.go": go_file("func TestA(t *testing.T) { gone() }", package="a")}),
        Change("a test panics", {"z_test.go": 'func TestPanic(t *testing.T) { panic("gone") }\n'}),
        Change("the process dies", {"y_test.go": go_file("func TestExit(t *testing.T) { os.Exit(1) }", "os")}),
        Change("a hook fails", {"main_test.go": go_file("func TestMain(m *testing.M) { m.Run(); os.Exit(1) }", "os")}),
        Change("a hook checks only a passing run", {"main_test.go": go_file(
            'func TestMain(m *testing.M) { if m.Run() == 0 { println("a leak") }; os.Exit(1) }', "os")}),
        Change("the flake's parent fails too", edit=("net_test.go", GO_SUBTEST, GO_SUBTEST + '; t.Error("wrong")')),
        Change("a failure is skipped behind the flake", edit=(
            "net_test.go", GO_SUBTEST, "if " + GO_SUBTEST + ' { t.Run("adds", func(t *testing.T) { t.Fail() }) }')),
        harmless(Change("a test looks at a subtest's result", edit=("net_test.go", GO_SUBTEST, "_ = " + GO_SUBTEST)),
                 one_run=False),
        Change("a flag stops the run before a failure", GO_FAILS, flags="-failfast"),
        Change("a setting stops the run before a failure", GO_FAILS,
               command="env GOFLAGS=-failfast go test -json -count=1 -vet=off ./..."),
        harmless(Change("the run stops early, and nothing else", flags="-failfast"), one_run=False),
        Change("an option breaks the flake",
               {"postgres_test.go": "//go:build postgres\n\npackage shop\nfunc init() { cache = true }\n"},
               command="go test -json -count=1 -vet=off -tags postgres ./..."),
        Change("a new test pollutes the flake", {"b_test.go": go_file("func TestB(t *testing.T) { cache = true }")}),
        harmless(Change("one test is run on purpose", flags="-run TestNet")),
    ],
    environment=lambda scratch: {"GOPROXY": "off", "GOTOOLCHAIN": "local", "CGO_ENABLED": "0"}, prints_report=True,
)

RUST_FAILS = {"src/lib.rs": "#[test] fn total() { assert_eq!(1, 2) }\n"}
NEXTEST_SETTINGS = ".config/nextest.toml"
CARGO = Framework(
    "cargo", "cargo nextest --version",
    {
        "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n[features]\npostgres = []\n',
        NEXTEST_SETTINGS: '[profile.default]\njunit.path = "junit.xml"\ntest-threads = 1\n',
        "src/lib.rs": """\
#[test] fn counts() {
    use std::io::Write;
    let mut runs = std::fs::File::options().append(true).open(env!("STATE").to_owned() + "/runs").unwrap();
    writeln!(runs, "run").unwrap();
}
#[test] fn flakes() {
    let unlucky = std::fs::remove_file(env!("STATE").to_owned() + "/unlucky").is_ok();
    if unlucky || std::path::Path::new("broken").exists() || cfg!(feature = "postgres") { panic!("no answer") }
}
#[test] fn later() {}
#[test] fn last() {}
""",
    },
    "cargo nextest run",
    [
        Change("another test fails", RUST_FAILS, flags="--no-fail-fast"),
        Change("a file does not load", {"tests/depot.rs": "#[test] fn stores() { gone() }\n"}),
        Change("the process dies", {"src/lib.rs": "#[test] fn overflows() { std::process::abort() }\n"}),
        Change("a flag stops the run before a failure", RUST_FAILS, flags="--max-fail=1"),
        Change("a setting stops the run before a failure", RUST_FAILS | {NEXTEST_SETTINGS: "fail-fast = true\n"}),
        harmless(Change("the run stops early, and nothing else", flags="--fail-fast"), one_run=False),
        Change("an option breaks the flake", flags="--features postgres"),
        harmless(Change("the framework retries the flake", flags="--retries 1")),
        harmless(Change("one test is run on purpose", flags="flakes")),
    ],
    prepare="cargo generate-lockfile", environment=lambda scratch: {"CARGO_NET_OFFLINE": "true"},
)

CMAKE = "CMakeLists.txt"
CTEST_FAILS = {CMAKE: "add_test(NAME total COMMAND false)\n"}
CTEST = Framework(
    "ctest", "ctest --version; ctest --help | grep -q output-junit",
    {
        CMAKE: """\
cmake_minimum_required(VERSION 3.21)
project(shop NONE)
enable_testing()
add_test(NAME counts COMMAND sh -c [[echo run >>"$STATE/runs"]])
add_test(NAME flakes COMMAND sh flake.sh WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
add_test(NAME later COMMAND true)
add_test(NAME last COMMAND true)
""",
        "flake.sh": 'if rm "$STATE/unlucky" 2>/dev/null || [ -e broken ] || [ -n "$BACKEND" ]; then\n'
                    '    echo "error: no answer"; exit 1\nfi\n',
    },
    "ctest --test-dir build --output-junit junit.xml",
    [
        Change("another test fails", CTEST_FAILS),
        Change("a file does not load", {CMAKE: "add_test(NAME unbuilt COMMAND ./gone)\n"}, quick=True),
        Change("the process dies", {CMAKE: 'add_test(NAME dies COMMAND sh -c [[kill -9 $$]])\n'}),
        Change("a hook fails", {CMAKE: "add_test(NAME close COMMAND false)\n"
                                       "set_tests_properties(close PROPERTIES FIXTURES_CLEANUP database)\n"
                                       "set_tests_properties(last PROPERTIES FIXTURES_REQUIRED database)\n"}),
        Change("the suite's hook fails", {CMAKE: 'file(WRITE ${CMAKE_BINARY_DIR}/CTestCustom.cmake\n'
                                                 '  "set(CTEST_CUSTOM_POST_TEST false)")\n'}),
        Change("a failure is skipped behind the flake", {
            CMAKE: CTEST_FAILS[CMAKE] + "set_tests_properties(flakes PROPERTIES FIXTURES_SETUP network)\n"
                                        "set_tests_properties(total PROPERTIES FIXTURES_REQUIRED network)\n"},
               quick=True),
        Change("a flag stops the run before a failure", CTEST_FAILS, flags="--stop-on-failure"),
        harmless(Change("the run stops early, and nothing else", flags="--stop-on-failure"), one_run=False),
        Change("an option breaks the flake",
               command="env BACKEND=postgres ctest --test-dir build --output-junit junit.xml"),
        harmless(Change("the framework retries the flake", flags="--repeat until-pass:2")),
        harmless(Change("one test is run on purpose", flags="-R flakes")),
    ],
    build="rm -rf build; cmake -B build", quick=True,
)

FRAMEWORKS = [GO, CARGO, CTEST]
