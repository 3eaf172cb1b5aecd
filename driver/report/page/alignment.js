// Puts the rows of two executions side by side.

// The longest list of rows whose counterparts are among `others` and in the same order.
function rowsInCommonOrder(rows, others) {
  const numbers = new Set(others.map((row) => row.number));
  const ends = []; // For each length, the list of that length that ends earliest in the other execution.
  for (const row of rows.filter((candidate) => numbers.has(candidate.counterpart))) {
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ends[middle].row.counterpart < row.counterpart) low = middle + 1;
      else high = middle;
    }
    ends[low] = { row, before: ends[low - 1] };
  }
  const common = [];
  for (let link = ends.at(-1); link; link = link.before) common.push(link.row);
  return common.reverse();
}

// Pairs of rows, in which either may be missing. Only the same operation shares a line.
function align(failing, passing) {
  const lines = [];
  let [left, right] = [0, 0];
  const addUnpaired = (leftEnd, rightEnd) => {
    while (left < failing.length && failing[left].number < leftEnd) lines.push([failing[left++], undefined]);
    while (right < passing.length && passing[right].number < rightEnd) lines.push([undefined, passing[right++]]);
  };
  for (const row of rowsInCommonOrder(failing, passing)) {
    addUnpaired(row.number, row.counterpart);
    lines.push([failing[left++], passing[right++]]);
  }
  addUnpaired(Infinity, Infinity);
  return lines;
}
