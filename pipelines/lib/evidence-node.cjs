// For node --test; see evidence.cjs. It is a reporter in the main process, and NODE_OPTIONS loads it
// into the process of each file, whose exit status Node does not report once one of its tests fails.
'use strict';
const { writeFileSync } = require('node:fs');
const { join } = require('node:path');
const { Readable } = require('node:stream');
const { facts, folder, statusWasSet, watch } = require('./evidence.cjs');

// Node's own code sets the status without reaching for the global `process`, so a change counts
// only if it follows such a reach at once.
function watchFile() {
  const later = queueMicrotask;
  let reached = false;
  const look = (reaching) => {
    if (statusWasSet() && reached) facts.doubt = 'a file of tests set its own exit status';
    if (reaching && !reached)
      later(() => {
        look(false);
        reached = false;
      });
    reached ||= reaching;
  };
  const name = `file-${process.pid}`;
  // It stays empty if the process is killed.
  writeFileSync(join(folder, name), '');
  watch({ name, look });
}

async function* note(events) {
  let failed = 0;
  for await (const event of events) {
    const { details, todo, message = '' } = event.data ?? {};
    if (event.type === 'test:fail' && todo === undefined && details.error?.failureType !== 'subtestsFailed') failed++;
    // Such as a coverage floor, or an error after its test has ended.
    if (event.type === 'test:diagnostic' && /^(Error|Warning): /.test(message)) facts.doubt = message;
    yield event;
  }
  writeFileSync(join(folder, 'facts.json'), JSON.stringify({ ...facts, failed, status: 1 }));
}

// Naming any reporter turns the default one off, so this stands in for it if there is no other.
module.exports = async function* (events) {
  const { spec: Spec, tap } = require('node:test/reporters');
  const readable = process.stdout.isTTY || Number.parseInt(process.versions.node, 10) >= 23;
  if (process.env.FLAKEGUARD_DEFAULT_REPORTER) yield* Readable.from(note(events)).compose(readable ? new Spec() : tap);
  else for await (const _ of note(events));
};

if (folder && process.env.NODE_TEST_CONTEXT) watchFile();
