// Who holds and who waits: a line for each thread of a hang, and an arrow to the thread that it waits for.

const WAIT_LINE_HEIGHT = 22;
const WAIT_GUTTER = 44;

function drawArrow(from, to, isCulprit) {
  const y = (line) => (line + 0.5) * WAIT_LINE_HEIGHT;
  // It leaves below and arrives above the middle, so that a chain shows as separate arrows.
  const [start, end] = [y(from) + 4, y(to) - 4];
  const turn = !isCulprit ? 2 : to < from ? 14 : 26;
  return `M${WAIT_GUTTER - 2},${start}H${turn}V${end}H${WAIT_GUTTER - 2}m-5,-3l5,3l-5,3`;
}

function showWaits(timeline) {
  const rows = timeline?.failing.rows.filter((row) => has(row, Flag.finalState)) ?? [];
  byId("waits").hidden = rows.length < 2;
  const arrows = svgElement("svg");
  const lines = rows.map((row, line) => {
    const className = has(row, Flag.failure) ? "key" : "";
    if (row.awaited !== NO_ROW) arrows.prepend(svgElement("path", { d: drawArrow(line, row.awaited - rows[0].number, has(row, Flag.failure)), class: className }));
    const text = `${row.locks ? `holds ${row.locks} and ` : ""}${row.text}`;
    return button(className, () => timeline.select(row), element("b", "", row.threadName), ` ${text}`);
  });
  byId("waits").replaceChildren(element("h3", "", "Who holds and who waits"), element("div", "graph", ...lines, arrows));
}
