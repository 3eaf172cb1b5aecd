// The failing execution, alone or beside the passing one. Only the rows that are open are in the document.

const ROWS_PER_CLICK = 100;
const ROWS_AROUND_SELECTION = 100;
const NARROWEST_LANE = 90;

class Timeline {
  constructor(failing, passing) {
    this.failing = failing;
    this.passing = passing;
    this.box = byId("timeline");
    this.opened = new Set();
    this.comparing = false;
    this.showsAll = false;
    this.selected = this.faultRow();
    this.shown = new Map(); // The rows of each execution.
    this.cells = new Map(); // By row.
    this.lines = [];
  }

  faultRow() {
    return this.failing.row(this.failing.fault) ?? this.failing.mainRows.at(-1) ?? this.failing.rows.at(-1);
  }

  get executions() {
    return this.comparing ? [this.failing, this.passing] : [this.failing];
  }

  counterpartOf(row) {
    return (row.execution === this.failing ? this.passing : this.failing)?.row(row.counterpart);
  }

  chooseRows() {
    const rows = new Set([...this.executions.flatMap((execution) => execution.mainRows), ...this.opened, this.selected]);
    if (this.showsAll) {
      const { execution, index } = this.selected;
      for (const row of execution.rows.slice(Math.max(0, index - ROWS_AROUND_SELECTION), index + ROWS_AROUND_SELECTION)) rows.add(row);
    }
    if (this.comparing) for (const row of [...rows]) rows.add(this.counterpartOf(row));
    const rowsOf = (execution) => [...rows].filter((row) => row?.execution === execution).sort((one, other) => one.index - other.index);
    this.shown = new Map(this.executions.map((execution) => [execution, rowsOf(execution)]));
  }

  // Threads get lanes where there is room, and otherwise their name on each row.
  chooseLanes() {
    const threads = new Map([...this.shown.values()].flat().map((row) => [row.thread, row.threadName]));
    const width = this.box.clientWidth / this.executions.length;
    const pitch = Math.floor((width * (threads.size > 2 ? 0.55 : 0.36)) / Math.max(1, threads.size - 1));
    const hasLanes = pitch >= NARROWEST_LANE && width >= 5 * NARROWEST_LANE;
    const ids = [...threads.keys()].sort((one, other) => one - other);
    this.lanes = new Map(ids.map((id, lane) => [id, { name: threads.get(id), left: lane * (hasLanes ? pitch : Math.min(14, pitch / 2)) }]));
    this.box.classList.toggle("lanes", hasLanes);
    this.box.style.setProperty("--pitch", `${pitch}px`);
    this.box.style.setProperty("--lanes", `${ids.length}`);
    this.box.style.setProperty("--columns", `${this.executions.length}`);
  }

  drawHead(execution) {
    const events = this.shown.get(execution).filter((row) => row.number < execution.events).length;
    const names = [...this.lanes.values()].map((lane) => element("span", "", lane.name));
    const caption = `${execution.name}: ${withCommas(events)} of ${counted(execution.events, "event")}`;
    return element("div", "head", element("h3", "", caption), element("div", "threads", ...names));
  }

  drawRow(row, before) {
    const mark = has(row, Flag.failure) ? "✗ " : has(row, Flag.key) ? "▶ " : "";
    const body = element("span", "body", element("span", "thread", row.threadName), element("span", "event", mark + row.text));
    const tag = (className, text) => body.append(" ", element("span", `tag ${className}`, text));
    if (row.locks) tag("lock", `holds ${row.locks}`);
    if (has(row, Flag.preempts)) tag("", "preempts");
    if (this.passing && row.number === row.execution.firstDifference) tag("difference", "◆ first difference");
    const position = row.line > 0 && before?.file === row.file ? `:${row.line}` : positionOf(row);
    const cell = element("div", "row", body, element("span", "position", position));
    for (const name of ["key", "call", "failure", "preempts", "inCall"]) cell.classList.toggle(name, has(row, Flag[name]));
    cell.classList.toggle("switch", before !== undefined && before.thread !== row.thread);
    cell.classList.toggle("locked", row.locks !== "");
    cell.classList.toggle("changed", this.comparing && (this.counterpartOf(row)?.text ?? row.text) !== row.text);
    cell.style.paddingLeft = `${this.lanes.get(row.thread).left}px`;
    cell.id = `${row.execution === this.failing ? "failing" : "passing"}-${row.number}`;
    cell.setAttribute("role", "option");
    cell.addEventListener("click", () => this.select(row));
    this.cells.set(row, cell);
    return cell;
  }

  // The events between two rows, either of which may be missing. Null if there are none.
  drawGap(execution, before, after) {
    const count = Math.min(after?.number ?? Infinity, execution.events) - (before ? before.number + 1 : 0);
    if (count <= 0) return null;
    const [start, end] = [before ? before.index + 1 : 0, after?.index ?? execution.rows.length];
    const isWholeLoop = before?.moreRounds > 0 && (after === undefined || has(after, Flag.main));
    const label = `⋮ ${isWholeLoop ? `${withCommas(before.moreRounds)} more times, among ` : ""}${counted(count, "event")}`;
    if (start === end) return element("div", "gap", `${label}, not in this page`);
    const open = () => {
      // Those next to the row that follows lead up to it.
      const first = after ? Math.max(start, end - ROWS_PER_CLICK) : start;
      const rows = execution.rows.slice(first, Math.min(end, first + ROWS_PER_CLICK));
      for (const row of rows) this.opened.add(row);
      this.draw(after ?? before);
      this.box.focus({ preventScroll: true });
    };
    return element("div", "gap", button("", open, label));
  }

  // `anchor` stays where it is in the window.
  draw(anchor = this.selected) {
    const topOf = (row) => this.cells.get(row)?.getBoundingClientRect().top;
    const oldTop = topOf(anchor);
    const { executions } = this;
    this.chooseRows();
    this.chooseLanes();
    this.cells = new Map();
    const [failing, passing] = executions.map((execution) => this.shown.get(execution));
    this.lines = passing ? align(failing, passing) : failing.map((row) => [row]);
    const canvas = element("div", "canvas");
    const addLine = (cells) => cells.some(Boolean) && canvas.append(element("div", "line", ...cells.map((cell) => cell ?? element("div", "blank"))));
    const last = executions.map(() => undefined);
    for (const rows of this.lines) {
      addLine(rows.map((row, side) => row && this.drawGap(executions[side], last[side], row)));
      addLine(rows.map((row, side) => row && this.drawRow(row, last[side])));
      rows.forEach((row, side) => (last[side] = row ?? last[side]));
    }
    addLine(executions.map((execution, side) => this.drawGap(execution, last[side], undefined)));
    if (passing) addLine([undefined, element("div", "end", "✓ ends without this fault")]);
    this.links = svgElement("svg");
    canvas.append(this.links);
    this.box.replaceChildren(element("div", "line heads", ...executions.map((execution) => this.drawHead(execution))), canvas);
    if (oldTop !== undefined && this.cells.has(anchor)) this.box.scrollTop += topOf(anchor) - oldTop;
    this.markSelection();
  }

  // From a conflicting access to the later one.
  drawLink(row) {
    const ends = [row.execution.row(row.conflict), row].map((end) => this.cells.get(end)?.querySelector(".body"));
    if (!ends.every(Boolean)) return;
    const origin = this.links.getBoundingClientRect();
    const [from, to] = ends.map((end) => end.getBoundingClientRect()).map((box) => ({ x: box.left - origin.left + 2, y: box.top - origin.top + 11 }));
    const dot = ({ x, y }) => `M${x - 2},${y}a2,2 0 1 0 4,0a2,2 0 1 0 -4,0`;
    const route = from.x < to.x ? `V${to.y}H${to.x}` : `V${to.y - 11}H${to.x}V${to.y}`;
    const className = has(row, Flag.key | Flag.failure) ? "key" : "";
    this.links.append(svgElement("path", { d: `${dot(from)}M${from.x},${from.y}${route}${dot(to)}`, class: className }));
  }

  markSelection() {
    for (const [row, cell] of this.cells) {
      cell.setAttribute("aria-selected", `${row === this.selected}`);
      cell.classList.toggle("counterpart", row === this.counterpartOf(this.selected));
    }
    this.box.setAttribute("aria-activedescendant", this.cells.get(this.selected).id);
    this.links.replaceChildren();
    for (const row of new Set([this.faultRow(), this.selected])) this.drawLink(row);
  }

  // Scrolls the timeline alone, and no further than it must.
  reveal(centred = false) {
    const cell = this.cells.get(this.selected).getBoundingClientRect();
    const top = this.box.querySelector(".heads").getBoundingClientRect().bottom;
    const bottom = this.box.getBoundingClientRect().top + this.box.clientHeight;
    const shift = centred ? cell.top - (top + 2 * bottom) / 3 : 0;
    this.box.scrollTop += clamp(shift, Math.min(cell.bottom - bottom, cell.top - top), cell.top - top);
  }

  select(row, centred = false) {
    if (!row) return;
    this.selected = row;
    const isOpen = (offset) => !row.execution.rows[row.index + offset] || this.cells.has(row.execution.rows[row.index + offset]);
    if (isOpen(0) && (!this.showsAll || (isOpen(-1) && isOpen(1)))) this.markSelection();
    else this.draw();
    this.reveal(centred);
    showSourceOfRow(row);
  }

  setView(comparing, showsAll) {
    if (this.showsAll && !showsAll) this.opened.clear();
    this.comparing = comparing && this.passing !== undefined;
    this.showsAll = showsAll;
    if (!this.executions.includes(this.selected.execution)) this.selected = this.counterpartOf(this.selected) ?? this.faultRow();
    this.draw();
    this.select(this.selected);
  }

  // Those that the keys step through.
  get reachableRows() {
    return this.showsAll ? this.selected.execution.rows : this.shown.get(this.selected.execution);
  }

  move(distance) {
    const rows = this.reachableRows;
    this.select(rows[clamp(rows.indexOf(this.selected) + distance, 0, rows.length - 1)]);
  }

  moveToSwitch(direction) {
    const rows = this.reachableRows;
    let at = rows.indexOf(this.selected) + direction;
    while (at > 0 && at < rows.length && rows[at].thread === rows[at - 1].thread) at += direction;
    this.select(rows[at]);
  }

  moveToConflict() {
    const { execution, conflict, awaited, number } = this.selected;
    this.select(execution.row(conflict) ?? execution.row(awaited) ?? execution.rows.find((row) => row.conflict === number));
  }

  // To the same operation in that execution, or else to the row that is nearest on the screen.
  moveToSide(side) {
    if (!this.comparing || this.selected.execution === this.executions[side]) return;
    const at = this.lines.findIndex((rows) => rows.includes(this.selected));
    const nearest = [...this.lines.slice(at), ...this.lines.slice(0, at).reverse()].find((rows) => rows[side]);
    this.select(this.counterpartOf(this.selected) ?? nearest?.[side]);
  }
}
