exports.mean = (marks) => {
  if (marks.length === 0) throw new RangeError("There are no marks.");
  return marks.reduce((sum, mark) => sum + mark) / marks.length;
};

exports.median = (marks) => {
  const ordered = [...marks].sort((a, b) => a - b);
  return exports.mean(ordered.slice((marks.length - 1) >> 1, (marks.length >> 1) + 1));
};
