// Loaded by NODE_OPTIONS; see evidence.cjs. Jest's own JSON report has the rest.
'use strict';
const Module = require('node:module');
const { isProgram, watch, watchReporter } = require('./evidence.cjs');

if (isProgram(/\/jest(-cli)?\/bin\/jest\.js$/)) {
  const load = Module._load;
  watch();
  // Jest loads the project's reporters through jest-util.
  Module._load = function (request, parent, ...rest) {
    const exported = load.call(this, request, parent, ...rest);
    if (request.startsWith('/') && parent?.filename?.includes('/jest-util/'))
      watchReporter(exported, 'getLastError', Boolean);
    return exported;
  };
}
