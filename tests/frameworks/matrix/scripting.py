"""The projects for pytest, RSpec, bats and prove."""

from .framework import Change, Framework, harmless

PYTEST_FILES = {
    "shop.py": "cache = {}\n",
    "conftest.py": 'import pytest\ndef pytest_addoption(parser): parser.addoption("--backend", default="sqlite")\n',
    "pytest.ini": "[pytest]\n",
    "test_a.py": 'import os\ndef test_counts():\n'
                 '    with open(os.environ["STATE"] + "/runs", "a") as runs: runs.write("run\\n")\n',
    "test_net.py": """\
import os, shop
def test_flake(request):
    luck = os.environ["STATE"] + "/unlucky"
    unlucky = os.path.exists(luck) and not os.remove(luck)
    if unlucky or os.path.exists("broken") or shop.cache or request.config.option.backend == "postgres":
        raise TimeoutError("no answer")
def test_later(): pass
""",
    "test_z.py": "def test_last(): pass\n",
}
PYTEST_FAILS = {"test_z.py": "def test_total(): assert 1 == 2\n"}
PYTEST_CHANGES = [
    Change("another test fails", PYTEST_FAILS),
    Change("a file does not load", {"test_z.py": "import gone\n"}, flags="--continue-on-collection-errors"),
    Change("the process dies", {"test_z.py": "import os\ndef test_exit(): os._exit(1)\n"}),
    Change("a test ends the run", {"test_z.py": "import pytest\ndef test_exit(): pytest.exit('gone', 1)\n"}),
    Change("a hook fails", {"conftest.py": "@pytest.fixture(scope='session', autouse=True)\n"
                                           "def database():\n    yield\n    raise OSError('still open')\n"}),
    Change("a plugin sets the status", {"conftest.py": "def pytest_sessionfinish(session): session.exitstatus = 1\n"},
           quick=True),
    Change("an exit handler fails", {"conftest.py": "import atexit, os\natexit.register(os._exit, 1)\n"}),
    Change("coverage is below its floor", {"shop.py": "def refund():\n    a = 1\n    return a\n"},
           flags="--cov=shop --cov-fail-under=90"),
    harmless(Change("coverage is above its floor", flags="--cov=shop --cov-fail-under=90")),
    Change("a flag stops the run before a failure", PYTEST_FAILS, flags="--maxfail=1"),
    Change("a setting stops the run before a failure", PYTEST_FAILS | {"pytest.ini": "addopts = -x\n"}, quick=True),
    harmless(Change("the run stops early, and nothing else", flags="-x"), one_run=False),
    Change("an option breaks the flake", flags="--backend=postgres"),
    harmless(Change("the framework retries the flake", flags="--reruns=1")),
    harmless(Change("one file is run on purpose", flags="test_net.py")),
]
PYTEST = Framework(
    "pytest", "pytest --version; pytest --help | grep -q cov-fail-under; pytest --help | grep -q reruns-delay",
    PYTEST_FILES, "pytest -q --junitxml=junit.xml",
    [*PYTEST_CHANGES,
     Change("a new test pollutes the flake", {"test_b.py": "import shop\ndef test_fill(): shop.cache[1] = 1\n"})],
    environment=lambda scratch: {"PYTHONDONTWRITEBYTECODE": "1"}, quick=True,
)
XDIST = Framework(
    "xdist", PYTEST.version + "; pytest --help | grep -q numprocesses",
    PYTEST_FILES, "pytest -q -n 2 --junitxml=junit.xml", PYTEST_CHANGES, environment=PYTEST.environment,
)

RSPEC_FAILS = {"spec/z_spec.rb": 'RSpec.describe("Total") { it("adds") { expect(1).to eq 2 } }\n'}
RSPEC_FLOOR = 'require "simplecov"\nSimpleCov.start { minimum_coverage 90; add_filter "spec" }\nrequire "./shop"\n'
RSPEC = Framework(
    "rspec", "rspec --version; ruby -r rspec/core -r rspec_junit_formatter -r rspec/retry -r simplecov -e 0",
    {
        ".rspec": "--require helper\n",
        "shop.rb": "SHOP = 1\n",
        "spec/helper.rb": "$cache = []\n",
        "spec/a_spec.rb":
            'RSpec.describe("Runs") { it("counts") { File.write("#{ENV["STATE"]}/runs", "run\\n", mode: "a") } }\n',
        "spec/net_spec.rb": """\
RSpec.describe "Net" do
  it "flakes" do
    unlucky = (File.delete("#{ENV["STATE"]}/unlucky") rescue false)
    raise IOError, "no answer" if unlucky || File.exist?("broken") || $cache.any?
  end
  it("is later") {}
end
""",
        "spec/z_spec.rb": 'RSpec.describe("Last") { it("passes") {} }\n',
    },
    "rspec --format progress --format RspecJunitFormatter --out junit.xml",
    [
        Change("another test fails", RSPEC_FAILS),
        Change("a file does not load", {"spec/z_spec.rb": 'require "gone"\n'}),
        Change("the process dies", {"spec/z_spec.rb": 'RSpec.describe("Exit") { it("dies") { exit!(1) } }\n'}),
        Change("a test ends the run", {"spec/z_spec.rb": 'RSpec.describe("Exit") { it("exits") { exit 1 } }\n'}),
        Change("a hook fails", {"spec/helper.rb": 'RSpec.configure { |c| c.after(:suite) { raise "still open" } }\n'}),
        Change("an exit handler fails", {"spec/helper.rb": "at_exit { exit 1 }\n"}),
        Change("coverage is below its floor", {"spec/helper.rb": RSPEC_FLOOR, "shop.rb": "def refund\n  1\nend\n"}),
        harmless(Change("coverage is above its floor", {"spec/helper.rb": RSPEC_FLOOR}), one_run=False),
        Change("a flag stops the run before a failure", RSPEC_FAILS, flags="--fail-fast"),
        Change("a setting stops the run before a failure",
               RSPEC_FAILS | {"spec/helper.rb": "RSpec.configure { |c| c.fail_fast = true }\n"}),
        harmless(Change("the run stops early, and nothing else", flags="--fail-fast"), one_run=False),
        Change("an option breaks the flake", {"postgres.rb": "$cache << 1\n"}, flags="-r ./postgres.rb"),
        Change("a new test pollutes the flake",
               {"spec/b_spec.rb": 'RSpec.describe("B") { it("fills") { $cache << 1 } }\n'}),
        harmless(Change("the framework retries the flake", {
            "spec/helper.rb": 'require "rspec/retry"\nRSpec.configure { |c| c.default_retry_count = 2 }\n'})),
        harmless(Change("one file is run on purpose", flags="spec/net_spec.rb")),
    ],
)

BATS = Framework(
    "bats", "bats --version",
    {
        "test/a.bats": '@test "counts" { echo run >>"$STATE/runs"; }\n',
        "test/net.bats": """\
answers() { ! rm "$STATE/unlucky" 2>/dev/null && [ ! -e broken ] && [ ! -e "$BATS_SUITE_TMPDIR/cache" ]; }
@test "flakes" { answers; }
@test "is later" { true; }
""",
        "test/z.bats": '@test "is last" { true; }\n',
    },
    "bats test",
    [
        Change("another test fails", {"test/z.bats": '@test "adds" { false; }\n'}),
        Change("a file does not load", {"test/z.bats": "load gone\n"}),
        Change("the process dies", {"test/z.bats": '@test "dies" { kill -9 $$; }\n'}, quick=True),
        Change("a hook fails", {"test/net.bats": "teardown_file() { false; }\n"}),
        Change("the suite's hook fails",
               {"test/setup_suite.bash": "setup_suite() { true; }\nteardown_suite() { false; }\n"}),
        Change("a new test pollutes the flake", {"test/b.bats": '@test "fills" { : >"$BATS_SUITE_TMPDIR/cache"; }\n'},
               quick=True),
        harmless(Change("the framework retries the flake",
                        edit=("test/net.bats", "answers()", "BATS_TEST_RETRIES=1\nanswers()"))),
        harmless(Change("one file is run on purpose", command="bats test/net.bats")),
    ],
    prints_report=True, quick=True,
)

PERL_FAILS = {"t/total.t": 'use Test::More tests => 1;\nis(1, 2, "adds");\n'}
PROVE = Framework(
    "prove", "prove --version",
    {
        "lib/Shop.pm": "package Shop;\n1;\n",
        "t/a.t": 'use Test::More tests => 1;\nopen my $runs, ">>", "$ENV{STATE}/runs";\n'
                 'ok(print({$runs} "run\\n"), "counts");\n',
        "t/net.t": """\
use Test::More;
use Shop;
my $answered = ok(!unlink("$ENV{STATE}/unlucky") && !-e "broken" && "@ARGV" ne "postgres", "flakes");
pass("is later");
done_testing;
""",
        "t/z.t": 'use Test::More tests => 1;\npass("is last");\n',
    },
    "prove -l -v --merge",
    [
        Change("another test fails", PERL_FAILS),
        Change("a file does not load", {"t/z.t": "use Gone;\n"}),
        Change("the process dies", {"t/net.t": 'die "gone";\n'}, quick=True),
        Change("a test ends the run", {"t/net.t": "exit 1;\n"}),
        Change("an exit handler fails", {"t/z.t": "END { $? = 1 }\n"}),
        Change("the plan is not kept", edit=("t/net.t", "done_testing", "done_testing(3)"), quick=True),
        Change("a setting stops the run before a failure", PERL_FAILS,
               ("t/net.t", "done_testing", 'BAIL_OUT("no network") unless $answered;\ndone_testing')),
        Change("a failure is skipped behind the flake", edit=(
            "t/net.t", "done_testing", 'SKIP: { skip "no network", 1 unless $answered; fail("adds") }\ndone_testing')),
        Change("an option breaks the flake", flags=":: postgres"),
        harmless(Change("one file is run on purpose", flags="t/net.t")),
    ],
    prints_report=True, quick=True,
)

FRAMEWORKS = [PYTEST, XDIST, RSPEC, BATS, PROVE]
