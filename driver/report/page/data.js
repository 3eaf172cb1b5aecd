// The report, as html.cpp writes it, and what all parts of the page use.

const byId = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));
const withCommas = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${withCommas(count)} ${noun}${count === 1 ? "" : "s"}`;
const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);

const report = JSON.parse(byId("data").textContent);

// As in timeline.h.
const Flag = { key: 1, main: 2, call: 4, failure: 8, preempts: 16, inCall: 32, nearby: 64, finalState: 128 };
const NO_ROW = -1;

// Strings among the children become text, never markup.
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

function button(className, onClick, ...children) {
  const node = element("button", className, ...children);
  node.addEventListener("click", onClick);
  return node;
}

function svgElement(tag, attributes = {}) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

// The rows of one execution. Their numbers have holes where the page does not hold the events.
class Execution {
  constructor(name, timeline, strings) {
    this.name = name;
    this.events = timeline.events;
    this.fault = timeline.fault;
    this.firstDifference = timeline.first_difference;
    this.rows = timeline.rows.map((fields, index) => {
      const [number, thread, step, flags, text, file, func, locks, line, conflict, counterpart, awaited, moreRounds] = fields;
      return {
        execution: this, index, number, thread, step, flags, line, conflict, counterpart, awaited, moreRounds,
        threadName: timeline.threads[thread], text: strings[text], file: strings[file], func: strings[func], locks: strings[locks],
      };
    });
    this.byNumber = new Map(this.rows.map((row) => [row.number, row]));
    this.mainRows = this.rows.filter((row) => has(row, Flag.main));
  }

  row(number) {
    return this.byNumber.get(number);
  }
}

const has = (row, flags) => (row.flags & flags) !== 0;
const positionOf = (row) => (row.line > 0 ? `${fileName(row.file)}:${row.line}` : "");
