// Loaded by the Jest, Vitest and Mocha runners: puts the tests of a file in the order that is asked,
// with the given test last as far as its groups allow, and repeats that test. The runner copies this
// to its folder, beside the files `before` (ids), `own` (the test's filter) and `repeat`.
const fs = require("fs");

const read = (name) => fs.readFileSync(`${__dirname}/${name}`, "utf8").replace(/\n$/, "");
const before = read("before").split("\n");
const own = new RegExp(read("own"));
const repeat = Number(read("repeat"));

/** A group takes the place of its last test. `tree` says how the framework keeps them. */
function arrange(group, titles, tree) {
  const places = new Map();
  for (const list of tree.lists(group)) {
    for (const item of list) {
      const path = [...titles, tree.title(item)];
      if (tree.lists(item).length) places.set(item, arrange(item, path, tree));
      else if (own.test(path.join(" "))) places.set(item, before.length);
      else places.set(item, before.findIndex((id) => id.endsWith(tree.title(item))));
    }
    const sorted = [...list].sort((a, b) => places.get(a) - places.get(b));
    const isOwn = (item) => places.get(item) === before.length && !tree.lists(item).length;
    list.splice(0, list.length, ...sorted.flatMap((item) => (isOwn(item) ? tree.repeated(item) : [item])));
  }
  return Math.max(-1, ...places.values());
}

const withCopies = (test, copy) => [test, ...Array.from({ length: repeat - 1 }, copy)];

exports.mocha = (root) =>
  arrange(root, [], {
    lists: (item) => (item.tests ? [item.tests, item.suites] : []),
    title: (item) => item.title,
    repeated: (test) => withCopies(test, () => test.clone()),
  });

// Only jest-circus, which is Jest's default, keeps its tests where a hook can reach them.
exports.jest = () => {
  const key = Object.getOwnPropertySymbols(globalThis).find((each) => each.description === "JEST_STATE_SYMBOL");
  if (!key) return;
  arrange(globalThis[key].rootDescribeBlock, [], {
    lists: (item) => (item.children ? [item.children] : []),
    title: (item) => item.name,
    repeated: (test) => withCopies(test, () => ({ ...test, errors: [], retryReasons: [] })),
  });
};

// Vitest's report shows neither the order nor the repeats, so they are noted in files.
exports.vitest = (file) => {
  const tests = [];
  arrange(file, [], {
    lists: (item) => (item.tasks ? [item.tasks] : []),
    title: (item) => item.name,
    repeated: (test) => {
      if (repeat > 1) test.repeats = repeat - 1;
      tests.push(test);
      return [test];
    },
  });
  fs.writeFileSync(`${__dirname}/last`, "");
  return () => fs.writeFileSync(`${__dirname}/repeated`, `${(tests[0]?.result?.repeatCount ?? 0) + 1}\n`);
};
