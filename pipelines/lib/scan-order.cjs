// How fg-scan reorders and repeats JavaScript tests; see scan.cjs.
'use strict';

exports.repeat = Number(process.env.FLAKEGUARD_SCAN_REPEAT) || 1;

// The test, and the copies that make up its repeats.
exports.withCopies = (test, copy) => [test, ...Array.from({ length: exports.repeat - 1 }, copy)];

// Returns a function that reorders a list in place. `order` is "reverse", or a seed. It has a
// generator of its own, so that the tests' random numbers stay as they were.
exports.reorderer = (order) => {
  let state = Number(order);
  const next = () => (state = (state * 48271) % 2147483647);
  return (list) => {
    if (!order) return list;
    if (order === 'reverse') return list.reverse();
    for (let end = list.length - 1; end > 0; end--) {
      const other = (next() >> 8) % (end + 1);
      [list[end], list[other]] = [list[other], list[end]];
    }
    return list;
  };
};
