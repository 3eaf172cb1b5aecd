// The pane with the source.

const sources = new Map(report.sources.map((source) => [source.path, source]));
const sourcePane = { path: null };

// `classOfLine` marks lines other than the current one.
function showSource(heading, path, line, classOfLine = null) {
  byId("where").textContent = heading;
  byId("where").title = path;
  const box = byId("lines");
  const source = sources.get(path);
  if (!source?.lines) {
    const why = path ? `The page has no copy of ${path}: ${source?.problem ?? "none of its lines ran"}.` : "No line of your source goes with this.";
    box.replaceChildren(element("p", "note", why));
    sourcePane.path = null;
    return;
  }
  if (sourcePane.path !== path || classOfLine) {
    const list = element("ol", "");
    source.lines.forEach((text, index) => list.append(element("li", classOfLine?.(index + 1), text)));
    box.replaceChildren(list);
    sourcePane.path = classOfLine ? null : path;
  }
  box.querySelector(".current")?.classList.remove("current");
  const current = box.querySelectorAll("li")[line - 1];
  if (!current) return;
  current.classList.add("current");
  box.scrollTop = current.offsetTop - box.clientHeight / 2;
}

function showSourceOfRow(row) {
  const place = row.file ? `${has(row, Flag.nearby) ? "near " : ""}${row.func}, ${positionOf(row)}` : "outside your source";
  showSource(`${row.execution.name}, step ${row.step}, ${row.threadName}: ${place}`, row.file, row.line);
}
