const assert = require("node:assert/strict");
const { test } = require("node:test");
const { mean, median } = require("../src/marks.js");

test("mean", () => assert.equal(mean([10, 20, 60]), 30));

test("median", () => assert.equal(median([60, 10, 20]), 20));
