// What was searched: the classes of a scan or the tests of a suite, and the lines that ran while there were several threads.

const TEST_STATES = { "no-threads": "starts no thread", uncontrolled: "cannot be controlled", "not-searched": "not searched" };
const LINE_STATES = { several_threads: "In several threads", one_thread: "In one thread", not_run: "Not while threads ran" };

function table(id, headings, rows) {
  const line = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell)));
  const node = element("table", "", line("th", headings));
  for (const cells of rows) node.append(line("td", cells));
  node.id = id;
  return node;
}

function testState(test, showFinding) {
  const links = test.findings.map((id) => button("link fault", () => showFinding(id), id));
  const state = TEST_STATES[test.state] ?? (links.length === 0 ? "nothing found" : "");
  return element("span", test.reason ? "doubt" : "", ...links, test.reason ? `${state}: ${test.reason}` : state);
}

function testTable(showFinding) {
  const urgency = (test) => (test.findings.length > 0 ? 0 : test.reason ? 1 : test.state === "searched" ? 2 : 3);
  const rows = [...report.tests].sort((one, other) => urgency(one) - urgency(other)).map((test) => {
    const counts = [test.executions, test.concurrent_lines, test.shared_lines];
    return [test.name, testState(test, showFinding), ...counts.map((count) => (test.state === "no-threads" ? "" : withCommas(count)))];
  });
  return table("tests", ["Test", "State", "Executions", "Lines while threads ran", "Lines in several threads"], rows);
}

function classState(entry, showFinding) {
  const links = entry.findings.map((id) => button("link fault", () => showFinding(id), id));
  const state = `${entry.state.replace("-", " ")}${entry.through ? ` through ${entry.through}` : ""}`;
  const summary = element("span", entry.reason ? "doubt" : "", entry.reason ? `${state}: ${entry.reason}` : state);
  const more = [`It is a candidate because ${entry.evidence}.`, ...entry.notes].map((note) => element("p", "", note));
  if (entry.remedy) more.unshift(element("p", "", "In heddle.toml: ", element("code", "", entry.remedy)));
  return element("div", "", ...links, element("details", "", element("summary", "", summary), ...more));
}

function classTable(showFinding) {
  const urgency = (entry) => (entry.findings.length > 0 ? 0 : ["", "untested", "partly-tested", "tested"].indexOf(entry.state));
  const rows = [...report.classes].sort((one, other) => urgency(one) - urgency(other)).map((entry) => {
    const lines = report.coverage.find((file) => file.file === entry.header);
    const name = lines ? button("link", () => showCoverage(lines), entry.name) : entry.name;
    const methods = entry.methods > 0 ? `${entry.tested_methods} of ${entry.methods}` : "";
    return [name, classState(entry, showFinding), methods, entry.executions > 0 ? withCommas(entry.executions) : ""];
  });
  return table("classes", ["Class", "State", "Methods", "Executions"], rows);
}

function showCoverage(entry) {
  const states = new Map(Object.keys(LINE_STATES).flatMap((state) => entry[state].map((line) => [line, state])));
  showSource(entry.file, entry.file, entry.several_threads[0] ?? entry.one_thread[0], (line) => states.get(line));
}

function showOverview(showFinding) {
  const files = [...report.coverage].sort((one, other) => other.several_threads.length - one.several_threads.length || other.one_thread.length - one.one_thread.length);
  const parts = [];
  if (report.classes.length > 0) parts.push(element("h3", "", report.class_counts), classTable(showFinding));
  if (report.tests.length > 0) parts.push(element("h3", "", counted(report.tests.length, "test")), testTable(showFinding));
  if (files.length > 0) {
    const states = Object.entries(LINE_STATES);
    const headings = ["File", ...states.map(([state, words]) => element("span", state, words))];
    const rows = files.map((entry) => [button("link", () => showCoverage(entry), entry.file), ...states.map(([state]) => withCommas(entry[state].length))]);
    parts.push(element("h3", "", "Lines that access memory, by how they ran"), table("files", headings, rows));
    showCoverage(files[0]);
  }
  byId("overview").replaceChildren(...parts, ...report.scope.map((sentence) => element("p", "", sentence)));
}
