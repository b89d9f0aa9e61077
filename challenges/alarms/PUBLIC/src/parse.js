// Turns a condition into a tree. A node is a number, a sensor's name, or [operator, ...operands].
"use strict";

const TOKEN = /and|or|not|[a-z][a-z0-9]*|\d+|[<>]=?|[-+*=()]/g;

function parse(text) {
  const tokens = text.match(TOKEN);
  const take = (...wanted) => (wanted.includes(tokens[0]) ? tokens.shift() : null);

  function chain(operand, ...operators) {
    let tree = operand();
    for (let operator; (operator = take(...operators)); ) {
      tree = [operator, tree, chain(operand, ...operators)];
    }
    return tree;
  }

  function value() {
    if (take("-")) return ["-", 0, value()];
    if (take("(")) {
      const inner = either();
      take(")");
      return inner;
    }
    const token = tokens.shift();
    return /^\d/.test(token) ? Number(token) : token;
  }

  const product = () => chain(value, "*");
  const sum = () => chain(product, "+", "-");
  const comparison = () => chain(sum, "<", "<=", "=", ">=", ">");
  const negation = () => (take("not") ? ["not", negation()] : comparison());
  const both = () => chain(negation, "and");
  const either = () => chain(both, "or");
  return either();
}

module.exports = { parse };
