// Moves between the overview and the findings, and takes the keys.

const OVERVIEW = -1;
const ROWS_PER_PAGE = 15;

const page = {
  index: OVERVIEW,
  timeline: undefined,
  pressed: { compare: false, all: false },

  get finding() {
    return report.findings[this.index];
  },

  show(index) {
    if (index < OVERVIEW || index >= report.findings.length) return;
    this.index = index;
    const { finding } = this;
    this.timeline = finding && timelineOf(finding);
    [...byId("entries").children].forEach((entry, at) => entry.setAttribute("aria-current", `${at === index + 1}`));
    byId("title").textContent = finding?.title ?? report.verdict;
    byId("copy").textContent = COPY_LABEL;
    const isShown = {
      overview: !finding, details: finding, copy: finding?.replay, compare: this.timeline?.passing,
      timeline: this.timeline, fault: this.timeline, all: this.timeline,
      source: finding ? this.timeline ?? finding.file : report.coverage.length > 0,
    };
    for (const [id, shown] of Object.entries(isShown)) byId(id).hidden = !shown;
    showDifference(this.timeline, (row) => this.goTo(row));
    showWaits(this.timeline);
    byId("text").textContent = finding?.text.slice(2).join("\n") ?? "";
    byId("details").scrollTop = 0;
    this.layOut();
    if (!finding) showOverview((id) => this.show(report.findings.findIndex((other) => other.id === id)));
    else if (this.timeline) this.goTo(this.timeline.selected);
    else if (finding.file) showSource(`${finding.file}:${finding.line}`, finding.file, finding.line);
  },

  layOut() {
    const comparing = this.pressed.compare && this.timeline?.passing !== undefined;
    document.querySelector("main").className = !this.timeline ? "plain" : comparing ? "comparing" : "";
    for (const [id, pressed] of Object.entries(this.pressed)) byId(id).setAttribute("aria-pressed", `${pressed}`);
    this.timeline?.setView(comparing, this.pressed.all);
  },

  toggle(id) {
    this.pressed[id] = !this.pressed[id];
    this.layOut();
  },

  goTo(row) {
    if (!row) return;
    if (!this.timeline.executions.includes(row.execution)) this.toggle("compare");
    this.timeline.select(row, true);
    byId("timeline").focus({ preventScroll: true });
  },

  goToDifference() {
    if (!this.timeline?.passing) return;
    if (!this.pressed.compare) this.toggle("compare");
    const [failing, passing] = this.timeline.executions.map((execution) => execution.row(execution.firstDifference));
    this.goTo(failing ?? passing);
  },
};

const COMMANDS = {
  "[": () => page.show(page.index - 1),
  "]": () => page.show(page.index + 1),
  a: () => page.toggle("all"),
  v: () => page.toggle("compare"),
  j: () => page.timeline?.move(1),
  k: () => page.timeline?.move(-1),
  n: () => page.timeline?.moveToSwitch(1),
  p: () => page.timeline?.moveToSwitch(-1),
  c: () => page.timeline?.moveToConflict(),
  f: () => page.goTo(page.timeline?.faultRow()),
  d: () => page.goToDifference(),
  r: () => page.finding?.replay && copyCommand(page.finding.replay),
};

// In the panes of text these keys scroll.
const MOVES = {
  ArrowDown: (timeline) => timeline.move(1),
  ArrowUp: (timeline) => timeline.move(-1),
  PageDown: (timeline) => timeline.move(ROWS_PER_PAGE),
  PageUp: (timeline) => timeline.move(-ROWS_PER_PAGE),
  End: (timeline) => timeline.move(Infinity),
  Home: (timeline) => timeline.move(-Infinity),
  ArrowLeft: (timeline) => timeline.moveToSide(0),
  ArrowRight: (timeline) => timeline.moveToSide(1),
};

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key in COMMANDS) COMMANDS[event.key]();
  else if (event.key in MOVES && page.timeline && !event.target.closest("#details, #lines")) MOVES[event.key](page.timeline);
  else return;
  event.preventDefault();
}

function listEntries() {
  const entry = (index, className, title, remark) => button(className, () => page.show(index), element("span", "", title), element("small", "", remark));
  byId("entries").append(entry(OVERVIEW, "", "Overview", report.verdict));
  report.findings.forEach((finding, index) => {
    const remark = `${finding.id}, ${finding.excuse || `${withCommas(finding.count)}×`}`;
    byId("entries").append(entry(index, finding.follows ? "follower" : "", finding.title, remark));
  });
}

function start() {
  listEntries();
  byId("error").textContent = `error: ${report.error}`;
  byId("error").hidden = !report.error;
  for (const [id, key] of Object.entries({ fault: "f", all: "a", compare: "v", copy: "r" })) byId(id).addEventListener("click", COMMANDS[key]);
  document.addEventListener("keydown", onKey);
  window.addEventListener("resize", () => page.layOut());
  page.show(report.tests.length + report.classes.length > 0 || report.findings.length === 0 ? OVERVIEW : 0);
}

start();
