// Node loads this in a run whose seed fg-audit sets. NODE_OPTIONS does not accept --random-seed.
const seed = Number(process.env.FLAKEGUARD_SEED);
if (seed) {
  // The flag reaches the contexts that are made later, as Jest's are; this one borrows from the first.
  require("v8").setFlagsFromString(`--random-seed=${seed}`);
  Math.random = require("vm").runInNewContext("Math.random");
  try {
    require("fs").writeFileSync(`${__dirname}/seeded-Node`, "");
  } catch {
    // Node's permission model may forbid it, which must not fail the test.
  }
}
