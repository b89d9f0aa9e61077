// The value of a tree in one scan.
"use strict";

const UNKNOWN = null;

// An unknown operand makes each of these unknown.
const STRICT = {
  "*": (a, b) => a * b,
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  "=": (a, b) => a === b,
  ">=": (a, b) => a >= b,
  ">": (a, b) => a > b,
  not: (a) => !a,
};

// The value of one side that settles the whole.
const DECISIVE = { and: false, or: true };

function connect(decisive, [left, right]) {
  if (left === decisive || right === decisive) return decisive;
  return left === UNKNOWN ? UNKNOWN : right;
}

function evaluate(tree, readings) {
  if (typeof tree === "number") return tree;
  if (typeof tree === "string") return readings.get(tree) ?? UNKNOWN;
  const [operator, ...operands] = tree;
  const values = operands.map((operand) => evaluate(operand, readings));
  if (operator in DECISIVE) return connect(DECISIVE[operator], values);
  return values.includes(UNKNOWN) ? UNKNOWN : STRICT[operator](...values);
}

module.exports = { evaluate, UNKNOWN };
