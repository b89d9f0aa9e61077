exports.mean = (marks) => {
  throw new Error("Not written yet.");
};

exports.median = (marks) => {
  throw new Error("Not written yet.");
};
