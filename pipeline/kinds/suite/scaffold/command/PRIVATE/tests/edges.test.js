const assert = require("node:assert/strict");
const { test } = require("node:test");
const { mean, median } = require("../src/marks.js");

test("median of an even number", () => assert.equal(median([40, 100, 20, 9]), 30));

test("no marks", () => {
  assert.throws(() => mean([]), RangeError);
  assert.throws(() => median([]), RangeError);
});
