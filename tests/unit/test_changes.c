#include "unit.h"

#include "base/text.h"
#include "verify/test_changes.h"

#include <stdlib.h>
#include <string.h>

static enum fg_objection_weight objection_to(const char *path, const char *before,
					     const char *after)
{
	struct fg_arena arena = { 0 };
	struct fg_objection objection = { 0 };
	struct fg_fixed_test test = { .id = "shop::test_a",
				      .only_tests_change = fg_equal(path, "only.py") };
	struct fg_test_file file;

	fg_test_file_read(&file, path, before, after, &arena);
	fg_fixed_test_find_calls(&test, &file);
	fg_test_changes_review(&objection, &file, &test);
	fg_map_release(&test.calls);
	fg_map_release(&test.rewritten);
	fg_buf_release(&objection.why);
	fg_arena_release(&arena);
	return objection.weight;
}

#define DEF "def test_a():\n "
#define GET "got = total()\n "
#define CHECK "assert got == [1, 2]\n"

TEST(edits_that_fix_a_test_and_edits_that_weaken_it)
{
	static const struct {
		const char *after;
		enum fg_objection_weight weight;
	} cases[] = {
		{ DEF "cache.clear()\n random.seed(1)\n " GET CHECK, FG_OBJECTION_NONE },
		{ "@freeze_time('2020-01-01')\ndef test_a(db):\n " GET CHECK, FG_OBJECTION_NONE },
		{ DEF GET "assert sorted(got, key=lambda x: x.id) == [1, 2]\n", FG_OBJECTION_NONE },
		{ DEF GET "got = sorted(got)\n " CHECK, FG_OBJECTION_NONE },
		{ DEF GET "self.assertCountEqual(got, [2, 1])\n", FG_OBJECTION_NONE },
		{ DEF "got = total(timeout=9)\n " CHECK, FG_OBJECTION_NONE },
		{ DEF "while not ready():\n  sleep(1)\n " GET CHECK, FG_OBJECTION_NONE },
		{ DEF "try:\n  got = total()\n  " CHECK " finally:\n  reset()\n",
		  FG_OBJECTION_NONE },
		{ DEF "with patch('time.time'):\n  got = total()\n " CHECK, FG_OBJECTION_NONE },
		{ DEF GET "got.sort()\n " CHECK, FG_OBJECTION_NONE },
		{ DEF "for _ in range(9):\n  if ready(): break\n  sleep(1)\n " GET CHECK,
		  FG_OBJECTION_NONE },
		{ "def wait():\n while tick():\n  if ready(): return\n assert 0\n" DEF
		  "wait()\n " GET CHECK,
		  FG_OBJECTION_NONE },
		{ DEF "got = total() and [1, 2]\n " CHECK, FG_OBJECTION_DOUBT },
		{ DEF GET "got[:] = [1, 2]\n " CHECK, FG_OBJECTION_DOUBT },
		{ DEF GET "if got[0] > 1: return print()\n " CHECK, FG_OBJECTION_DOUBT },
		{ DEF GET "def look():\n  " CHECK " if got[0] == 1: look()\n", FG_OBJECTION_DOUBT },
		{ DEF GET "assert got == got\n", FG_OBJECTION_DOUBT },
		{ DEF "pass\n", FG_OBJECTION_PLAIN },
		{ DEF GET "assert True\n", FG_OBJECTION_PLAIN },
		{ "@pytest.mark.xfail\n" DEF GET CHECK, FG_OBJECTION_PLAIN },
		{ "@flaky(max_runs=3)\n" DEF GET CHECK, FG_OBJECTION_PLAIN },
		{ DEF GET "assert got == [2, 1]\n", FG_OBJECTION_DOUBT },
		{ DEF GET "assert got == [1, 2] or got\n", FG_OBJECTION_DOUBT },
		{ DEF GET "assert got.sort() == [1, 2].sort()\n", FG_OBJECTION_DOUBT },
		{ DEF GET "if got[0] == 1:\n  " CHECK, FG_OBJECTION_DOUBT },
		{ DEF GET "if got[0] > 1: return\n " CHECK, FG_OBJECTION_DOUBT },
		{ DEF GET "if got[0] > 1:\n  pytest.skip()\n " CHECK, FG_OBJECTION_DOUBT },
		{ DEF GET "try:\n  " CHECK " except Exception:\n  pass\n", FG_OBJECTION_DOUBT },
		{ DEF GET "got = [1, 2]\n " CHECK, FG_OBJECTION_DOUBT },
		{ DEF "got = [1, 2]\n " CHECK, FG_OBJECTION_DOUBT },
		{ DEF "for _ in range(9):\n  got = total()\n  if got[0] == 1: break\n " CHECK,
		  FG_OBJECTION_DOUBT },
		{ DEF "monkeypatch.setattr(shop, 'total', fake)\n " GET CHECK, FG_OBJECTION_DOUBT },
		{ DEF GET "later()\ndef unused():\n " CHECK, FG_OBJECTION_DOUBT },
		{ DEF GET CHECK "def pytest_runtest_makereport(item):\n pass\n",
		  FG_OBJECTION_DOUBT },
	};

	for (size_t i = 0; i < FG_LENGTH(cases); i++)
		if (objection_to("test_a.py", DEF GET CHECK, cases[i].after) != cases[i].weight)
			fail_msg("%s", cases[i].after);
}

#define JS "a.js", "it('a', async () => {\n%s\n})"
#define GO "a.go", "func TestA(t *testing.T) {\n%s\nsame(t, got, want)\n}"
#define RB "a.rb", "it 'test_a' do\n%s\nend"
#define OWN "a.py", "def test_a(want):\n %s\n assert got == want\n"
#define LOOP "a.py", "def test_a():\n %s\n  assert f(x)\n"
#define POLLUTER "only.py", "def test_b():\n %s\n"
#define OWN_JS "a.js", "import {f} from './f'\nit('test_a', () => {\n%s\nexpect(f()).toBe(1)\n})"
#define TABLE                                                                                      \
	"a.go", "func test_a(t *testing.T) {\n%s\nfor _, c := range rows {\nif f(c) {\nt.Fatal()\n}\n}\n}"
#define PY "a.py", "def test_b():\n %s\n"

TEST(edits_in_other_tests_and_languages)
{
	static const struct {
		const char *path, *form, *before, *after;
		bool objected;
	} cases[] = {
		{ JS, "expect(f()).toEqual([1, 2])",
		  "expect([...f()].sort((a, b) => a - b)).toEqual([1, 2])", false },
		{ JS, "expect(f()).toBe(1)", "expect(f()).not.toBe(1)", true },
		{ JS, "await expect(f()).resolves.toBe(1)", "expect(f()).resolves.toBe(1)", true },
		{ GO, "if f() != 1 {\nt.Fatal()\n}", "if f() > 1 {\nt.Fatal()\n}", true },
		{ GO, "if f() != 1 {\nt.Fatal()\n}", "if f() != 1 {\nt.Log()\n}", true },
		{ GO, "want := []int{2, 1}", "want := []int{1, 2}\nsort.Ints(got)", false },
		{ GO, "want := []int{2, 1}", "want := []int{1, 2}", true },
		{ "a.rb", "it 'a' do\n%s\nend", "expect(f).to eq([1, 2])",
		  "expect(f).to match_array([1, 2])", false },
		{ PY, "check_total(cart, 3)", "check_total(cart, 2)", true },
		{ PY, "assert q.get(timeout=1) == 3", "assert q.get(timeout=9) == 3", false },
		{ "only.py", "def test_b():\n %s\n", "assert f(today)", "assert f(monday)", false },
		{ "only.py", "def test_b():\n %s\n", "assert f(1)", "f(1)", true },
		{ "only.py", "def test_a():\n %s\n", "assert f(1)", "assert f(2)", true },
		{ OWN, "got = report()", "got = 3", true },
		{ OWN, "got = shop.random_id()", "got = 3", true },
		{ OWN, "got = f()", "got = f()\n want = got", true },
		{ OWN, "got = f(random.random())", "got = f(0.5)", false },
		{ LOOP, "for x in [1, 2]:", "for x in [1]:", true },
		{ LOOP, "for x in range(50):", "for x in range(5):", true },
		{ LOOP, "for x in range(50):", "for x in range(500):", false },
		{ LOOP, "xs = [1, 2]\n for x in xs:", "xs = []\n for x in xs:", true },
		{ LOOP, "for x in xs:", "for x in xs:\n  if not f(x): break", true },
		{ LOOP, "if linux:", "if f(x):", true },
		{ "a.py", "%s\n  assert f(x)\n",
		  "cases = [[1], [2]]\ndef test_a():\n for x in cases:",
		  "def cases():\n return [[1], [2]]\ndef test_a():\n for x in cases():", false },
		{ "a.py", "%s\ndef test_a(x):\n assert f(x)\n",
		  "@pytest.mark.parametrize('x', [1, 2])", "@pytest.mark.parametrize('x', [])",
		  true },
		{ "a.py", "def near(a):\n %s\n", "return a < 1", "return True", true },
		{ "a.py", "def got():\n %s\n", "return total()", "return 3", true },
		{ "a.py", "def cache():\n %s\n", "return shared()", "return Cache()", false },
		{ "a.rb", "describe 'a' do\n%s\nend", "let(:got) { Shop.total }", "let(:got) { 3 }",
		  true },
		{ JS, "[1, 2].forEach(x => {\ng()\nexpect(f(x)).toBe(1)\n})",
		  "[1].forEach(x => {\ng()\nexpect(f(x)).toBe(1)\n})", true },
		{ RB, "50.times do\ng\nexpect(f).to eq(1)\nend",
		  "1.times do\ng\nexpect(f).to eq(1)\nend", true },
		{ RB, "expect(f).to eq(1)", "return_early and next\nexpect(f).to eq(1)", true },
		{ GO, "got := f()", "got := f()\nif got != want {\nreturn\n}", true },
		{ TABLE, "rows := all()", "rows := all()\nrows = rows[:1]", true },
		{ TABLE, "rows := all()", "rows := all()[:1]", true },
		{ LOOP,
		  "xs = [1, 2]\n for x in xs:", "xs = [1, 2]\n xs.pop()\n for x in xs:", true },
		{ LOOP, "xs = g()\n for x in xs:", "xs = sorted(g())\n for x in xs:", false },
		{ LOOP, "for x in xs:", "for x in sorted(xs):", false },
		{ LOOP, "for x in xs:", "for x in xs:\n  x = 1", true },
		{ OWN, "got = f()", "got = f()\n if got != want: got = want", true },
		{ OWN, "got = f()", "got = f() if ok else want", true },
		{ OWN, "got = f()", "try:\n  got = f()\n except Exception:\n  got = want", true },
		{ OWN, "got = mean(draw(100))", "got = mean(draw(1000))", false },
		{ OWN, "got = f('a.txt')", "got = f(tmp / 'a.txt')", false },
		{ OWN, "got = f(8080)", "got = f(free_port())", false },
		{ OWN, "got = f(g())", "got = f(g(), seed=1)", false },
		{ OWN, "sleep(1)\n got = f()", "wait_for(lambda: done())\n got = f()", false },
		{ OWN, "got = f()", "with freeze_time('2020'):\n  got = f()", false },
		{ OWN_JS, "", "jest.useFakeTimers()\njest.setTimeout(9000)", false },
		{ "a.py", "%s\ndef test_a():\n assert f()\n", "",
		  "@pytest.fixture(autouse=True)\ndef clean():\n reset()\n yield\n reset()",
		  false },
		{ "a.py", "%s\ndef test_a():\n assert f()\n", "",
		  "@pytest.fixture(autouse=True)\ndef clean():\n pytest.skip()", true },
		{ "a.py", "%s\ndef test_a():\n assert f()\n", "from shop import f",
		  "from fakes import f", true },
		{ OWN, "got = round(f(), 5)", "got = round(f(), 1)", true },
		{ "a.py", "%s\ndef test_a():\n assert f()\n", "from shop import f",
		  "from shop import f, reset", false },
		{ POLLUTER, "assert f() == 1", "assert True", true },
		{ POLLUTER, "assert x == 1", "assert x == x", true },
		{ POLLUTER, "assert f() == 1", "assert f() is not None", true },
		{ POLLUTER, "assert f() == 1", "assert len('a') == 1", true },
		{ POLLUTER, "x = f()\n assert x == 1", "x = 1\n assert x == 1", true },
		{ OWN_JS, "", "if (f() > 1) return done()", true },
		{ OWN_JS, "", "const f = () => 1", true },
		{ OWN_JS, "", "jest.mock('./f')", true },
		{ OWN_JS, "await new Promise(r => setTimeout(r, 9))", "jest.advanceTimersByTime(9)",
		  false },
		{ JS, "expect(f()).toBe(1)", "await waitFor(() => {\ng()\nexpect(f()).toBe(1)\n})",
		  false },
		{ TABLE, "rows := []row{\n{1, 2},\n{3, 4},\n}", "rows := []row{\n{1, 2},\n}",
		  true },
		{ TABLE, "rows := []struct{\na int\n}{\n{a: 1},\n{a: 3},\n}",
		  "rows := []struct{\na int\n}{\n{a: 1},\n}", true },
		{ RB, "expect(Shop.total).to eq(1)",
		  "allow(Shop).to receive(:total).and_return(1)\nexpect(Shop.total).to eq(1)",
		  true },
		{ RB, "expect(f).to eq(1)", "expect(f).to eq(1)\nrescue Exception\nnil", true },
		{ RB, "expect(f).to eq(1)", "f == 1 or next\nexpect(f).to eq(1)", true },
		{ RB, "expect(f).to eq(1)", "Timecop.freeze do\ng\nexpect(f).to eq(1)\nend",
		  false },
		{ "a.t", "my $got = f();\n%s\nis($got, 1);", "", "$ENV{TZ} = 'UTC';", false },
		{ "a.t", "my $got = f();\n%s\nis($got, 1);", "", "$got = 1;", true },
		{ "a.sh", "%s\n[ ! -e state ]", "", "rm -f state", false },
		{ "a.sh", "%s\n[ ! -e state ]", "", "exit 0", true },
		{ "a.sh", "%s", "[ ! -e state ]", "[ ! -e state ] || true", true },
	};
	int wrong = 0;

	for (size_t i = 0; i < FG_LENGTH(cases); i++) {
		const char *form = cases[i].form, *gap = strstr(form, "%s");
		char *before =
			fg_format("%.*s%s%s", (int)(gap - form), form, cases[i].before, gap + 2);
		char *after =
			fg_format("%.*s%s%s", (int)(gap - form), form, cases[i].after, gap + 2);

		if ((objection_to(cases[i].path, before, after) != FG_OBJECTION_NONE) !=
		    cases[i].objected) {
			print_error("%s\n", after);
			wrong++;
		}
		free(before);
		free(after);
	}
	assert_int_equal(wrong, 0);
}

TEST(a_doctest_may_change_its_setup_but_not_its_output)
{
	char *before = fg_doctests_as_test("def f():\n '''\n >>> x = now()\n >>> f(x)\n 3\n '''\n");
	char *fixed = fg_doctests_as_test("def f():\n '''\n >>> x = 5\n >>> f(x)\n 3\n '''\n");
	char *gutted = fg_doctests_as_test("def f():\n '''\n >>> x = now()\n >>> f(x)\n 4\n '''\n");

	assert_int_equal(objection_to("a.py", before, fixed), FG_OBJECTION_NONE);
	assert_int_equal(objection_to("a.py", before, gutted), FG_OBJECTION_DOUBT);
	free(before);
	free(fixed);
	free(gutted);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(edits_that_fix_a_test_and_edits_that_weaken_it),
		cmocka_unit_test(edits_in_other_tests_and_languages),
		cmocka_unit_test(a_doctest_may_change_its_setup_but_not_its_output),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
