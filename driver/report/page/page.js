"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const sources = new Map(data.sources.map((source) => [source.path, source.lines]));

// A row's fields and flags, as html.cpp writes them.
const [THREAD, TEXT, FILE, LINE, FUNCTION, FLAGS, LOCKS, STEP, PARTNER] = [0, 1, 2, 3, 4, 5, 6, 7, 8];
const [KEY, BRIEF, CALL, FAILURE, PREEMPTS, IN_CALL] = [1, 2, 4, 8, 16, 32];
const ROW_HEIGHT = 22;
const NARROWEST_LANE = 100;
const WIDEST_TEXT = 360;
const SOURCE_CONTEXT = 60;

const byId = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

function element(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

function showSource(row, threadName) {
  const file = data.strings[row[FILE]];
  const place = file ? `${data.strings[row[FUNCTION]]}, ${file}:${row[LINE]}` : "outside your source";
  byId("where").textContent = `Step ${row[STEP]}, ${threadName}: ${place}`;
  const first = Math.max(0, row[LINE] - SOURCE_CONTEXT);
  const lines = (sources.get(file) ?? []).slice(first, row[LINE] + SOURCE_CONTEXT).map((text, index) => {
    const line = element("div", first + index + 1 === row[LINE] ? "current" : "", text);
    line.dataset.line = first + index + 1;
    return line;
  });
  const box = byId("lines");
  box.replaceChildren(...lines);
  box.scrollTop = (box.querySelector(".current")?.offsetTop ?? 0) - box.clientHeight / 2;
}

// One execution. Only the rows in view are in the document.
class Timeline {
  constructor(name, trace) {
    Object.assign(this, { name, trace, rows: trace.rows, selected: 0 });
    this.caption = element("h3");
    this.heads = element("div", "heads");
    this.canvas = element("div", "canvas");
    this.viewport = Object.assign(element("div", "viewport"), { tabIndex: 0, role: "listbox", ariaLabel: name });
    this.viewport.append(this.heads, this.canvas);
    this.node = element("section", "timeline");
    this.node.append(this.caption, this.viewport);
    this.viewport.onscroll = () => this.draw();
    this.viewport.onfocus = () => page.activate(this);
    this.canvas.onclick = (event) => {
      const row = event.target.closest(".row");
      if (row) this.select(Number(row.dataset.index));
    };
  }

  layOut(everyEvent) {
    this.shown = [...this.rows.keys()].filter((index) => everyEvent || this.rows[index][FLAGS] & BRIEF);
    if (this.shown.length === 0) this.shown = [...this.rows.keys()];
    this.positions = new Map(this.shown.map((index, position) => [index, position]));
    const threads = [...new Set(this.shown.map((index) => this.rows[index][THREAD]))].sort((a, b) => a - b);
    this.lanes = new Map(threads.map((thread, lane) => [thread, lane]));
    const room = this.viewport.clientWidth;
    const even = Math.min(room / threads.length, (room - WIDEST_TEXT) / Math.max(1, threads.length - 1));
    this.pitch = Math.floor(Math.max(NARROWEST_LANE, threads.length < 2 ? room : even));
    const width = `${Math.max(room, this.pitch * (threads.length - 1) + WIDEST_TEXT)}px`;
    Object.assign(this.canvas.style, { width, height: `${this.shown.length * ROW_HEIGHT}px` });
    this.canvas.style.setProperty("--pitch", `${this.pitch}px`);
    this.canvas.style.setProperty("--lanes", threads.length);
    this.heads.style.width = width;
    this.heads.replaceChildren(...threads.map((thread) => element("span", "", this.trace.threads[thread])));
    for (const head of this.heads.children) head.style.width = `${this.pitch}px`;
    const total = (this.rows.length + this.trace.omitted).toLocaleString("en");
    this.caption.textContent = `${this.name}: ${this.shown.length.toLocaleString("en")} of ${total} events`;
    this.selected = this.shown.find((index) => index >= this.selected) ?? this.shown.at(-1);
    this.reveal(true);
  }

  left(index) {
    return this.lanes.get(this.rows[index][THREAD]) * this.pitch;
  }

  isSwitch(position) {
    return position > 0 && this.rows[this.shown[position]][THREAD] !== this.rows[this.shown[position - 1]][THREAD];
  }

  drawRow(position) {
    const index = this.shown[position];
    const row = this.rows[index];
    const node = Object.assign(element("div", "row"), { role: "option", id: `${this.name[0]}${index}` });
    const classes = { key: KEY, call: CALL, failure: FAILURE, preempts: PREEMPTS, "in-call": IN_CALL };
    for (const [name, flag] of Object.entries(classes)) node.classList.toggle(name, (row[FLAGS] & flag) !== 0);
    node.classList.toggle("switch", this.isSwitch(position));
    node.classList.toggle("locked", row[LOCKS] !== 0);
    node.ariaSelected = index === this.selected;
    node.dataset.index = index;
    Object.assign(node.style, { top: `${position * ROW_HEIGHT}px`, paddingLeft: `${this.left(index)}px` });
    node.append(element("span", "event", (row[FLAGS] & FAILURE ? "✗ " : "") + data.strings[row[TEXT]]));
    if (row[LOCKS] !== 0) node.append(element("span", "tag lock", `holds ${data.strings[row[LOCKS]]}`));
    if (row[FLAGS] & PREEMPTS) node.append(element("span", "tag", "preempts"));
    if (index === this.firstDifference) node.append(element("span", "tag", "◆ first difference"));
    return node;
  }

  // From a conflicting access to the later one. The ends are kept near the view, where coordinates are exact.
  drawLink(index, top) {
    const partner = this.rows[index][PARTNER];
    if (!this.positions.has(partner) || !this.positions.has(index)) return [];
    const y = (at) => clamp((this.positions.get(at) + 0.5) * ROW_HEIGHT - top, -5000, 5000);
    const [from, to] = [this.left(partner), this.left(index)];
    const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
    const dot = (x, at) => `M${x - 1},${y(at)}a2,2 0 1 0 4,0a2,2 0 1 0 -4,0`;
    const across = from < to ? `V${y(index)}H${to + 3}` : `V${y(index) - ROW_HEIGHT / 2}H${to + 3}V${y(index)}`;
    path.setAttribute("d", `${dot(from + 2, partner)}M${from + 3},${y(partner)}${across}${dot(to + 2, index)}`);
    path.classList.toggle("key", (this.rows[index][FLAGS] & (KEY | FAILURE)) !== 0);
    return [path];
  }

  draw() {
    const first = Math.max(0, Math.floor(this.viewport.scrollTop / ROW_HEIGHT) - 5);
    const count = Math.min(this.shown.length - first, Math.ceil(this.viewport.clientHeight / ROW_HEIGHT) + 10);
    const links = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    Object.assign(links.style, { top: `${first * ROW_HEIGHT}px`, width: "1px", height: "1px" });
    if (this.rows.length > 0) {
      for (const index of new Set([this.fault, this.selected])) links.append(...this.drawLink(index, first * ROW_HEIGHT));
    }
    this.canvas.replaceChildren(...Array.from({ length: count }, (_, offset) => this.drawRow(first + offset)), links);
    this.viewport.setAttribute("aria-activedescendant", `${this.name[0]}${this.selected}`);
  }

  get fault() {
    const tests = [(row) => row[FLAGS] & (KEY | FAILURE), (row) => row[FLAGS] & BRIEF && row[PARTNER] >= 0, () => true];
    this.faultRow ??= tests.map((test) => this.rows.findLastIndex(test)).find((index) => index >= 0) ?? 0;
    return this.faultRow;
  }

  reveal(centred) {
    const view = this.viewport;
    if (this.shown.length > 0) {
      const top = this.positions.get(this.selected) * ROW_HEIGHT;
      const left = this.left(this.selected);
      view.scrollTop = centred ? top - view.clientHeight / 2 : clamp(view.scrollTop, top + 2 * ROW_HEIGHT - view.clientHeight, top);
      view.scrollLeft = clamp(view.scrollLeft, left + WIDEST_TEXT - view.clientWidth, left);
    }
    this.draw();
  }

  select(index) {
    if (index === undefined || index < 0 || index >= this.rows.length) return;
    this.selected = index;
    if (!this.positions.has(index)) page.toggle("all");
    this.reveal(false);
    showSource(this.rows[index], this.trace.threads[this.rows[index][THREAD]]);
  }

  move(rows) {
    this.select(this.shown[clamp(this.positions.get(this.selected) + rows, 0, this.shown.length - 1)]);
  }

  moveToSwitch(direction) {
    let position = this.positions.get(this.selected) + direction;
    while (position > 0 && position < this.shown.length && !this.isSwitch(position)) position += direction;
    this.select(this.shown[position]);
  }

  moveToPartner() {
    const earlier = this.rows[this.selected]?.[PARTNER];
    this.select(earlier >= 0 ? earlier : this.rows.findIndex((row) => row[PARTNER] === this.selected));
  }
}

// Marks, in both, the first row in which they part.
function markFirstDifference(one, other) {
  const differs = (row, index) => [THREAD, TEXT].some((field) => row[field] !== other.rows[index]?.[field]);
  const index = one.rows.findIndex(differs);
  for (const timeline of [one, other]) {
    timeline.firstDifference = index;
    if (timeline.rows[index]) timeline.rows[index][FLAGS] |= BRIEF;
  }
  other.selected = Math.max(0, index);
}

const page = {
  index: 0,
  timelines: [],
  pressed: { all: false, compare: false },

  activate(timeline) {
    this.active = timeline;
    timeline.select(timeline.selected);
  },

  toggle(name) {
    this.pressed[name] = !this.pressed[name];
    this.layOut();
  },

  layOut() {
    const [failing, passing] = this.timelines;
    const comparing = this.pressed.compare && passing !== undefined;
    document.querySelector("main").className = failing === undefined ? "plain" : comparing ? "comparing" : "";
    for (const id of ["all", "timelines", "source"]) byId(id).hidden = failing === undefined;
    byId("compare").hidden = passing === undefined;
    for (const [name, pressed] of Object.entries(this.pressed)) byId(name).ariaPressed = pressed;
    if (passing) passing.node.hidden = !comparing;
    for (const timeline of this.timelines) timeline.layOut(this.pressed.all);
    if (failing) this.activate(comparing ? this.active : failing);
  },

  show(index) {
    const finding = data.findings[index];
    if (finding === undefined) return;
    this.index = index;
    [...byId("findings").children].forEach((button, at) => (button.ariaCurrent = at === index));
    byId("title").textContent = finding.title;
    byId("text").textContent = finding.text.slice(2).join("\n");
    const traces = [["Failing", finding.failing], ["Nearest passing", finding.passing]];
    this.timelines = traces.filter(([, trace]) => trace).map(([name, trace]) => new Timeline(name, trace));
    if (this.timelines.length === 2) markFirstDifference(...this.timelines);
    byId("timelines").replaceChildren(...this.timelines.map((timeline) => timeline.node));
    this.active = this.timelines[0];
    if (this.active) this.active.selected = this.active.fault;
    this.layOut();
    this.active?.viewport.focus({ preventScroll: true });
  },
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const timeline = page.active;
  const pageRows = Math.floor((timeline?.viewport.clientHeight ?? 0) / ROW_HEIGHT) - 2;
  const anywhere = {
    "[": () => page.show(page.index - 1),
    "]": () => page.show(page.index + 1),
    a: () => page.toggle("all"),
    v: () => page.toggle("compare"),
    j: () => timeline?.move(1),
    k: () => timeline?.move(-1),
    n: () => timeline?.moveToSwitch(1),
    p: () => timeline?.moveToSwitch(-1),
    c: () => timeline?.moveToPartner(),
    f: () => timeline?.select(timeline.fault),
  };
  // Elsewhere these keys scroll.
  const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: pageRows, PageUp: -pageRows, End: Infinity, Home: -Infinity };
  if (event.key in anywhere) {
    anywhere[event.key]();
  } else if (event.key in moves && timeline && !event.target.closest("#text, #lines")) {
    timeline.move(moves[event.key]);
  } else {
    return;
  }
  event.preventDefault();
}

function start() {
  byId("verdict").textContent = data.verdict;
  byId("scope").textContent = data.scope.join("\n");
  data.findings.forEach((finding, index) => {
    const button = element("button", "", finding.title);
    button.append(element("small", "", finding.excuse ? `${finding.id} (${finding.excuse})` : finding.id));
    button.onclick = () => page.show(index);
    byId("findings").append(button);
  });
  for (const name of Object.keys(page.pressed)) byId(name).onclick = () => page.toggle(name);
  document.onkeydown = onKey;
  window.onresize = () => page.layOut();
  byId("title").textContent = data.verdict;
  byId("text").textContent = data.scope.map((line) => `  ${line}`).join("\n");
  page.layOut();
  page.show(0);
}

start();
