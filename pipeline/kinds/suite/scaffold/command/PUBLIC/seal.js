// It is loaded before the tests, so that the code under test cannot replace what checks it.
const assert = require("node:assert");

[assert, assert.strict, require("node:test")].forEach(Object.freeze);
