// The words around a finding's timeline.

const COPY_LABEL = "Copy replay command";

function timelineOf(finding) {
  const { strings, failing, passing } = finding.timelines ?? {};
  if (!failing?.rows.length) return undefined;
  return new Timeline(new Execution("Failing", failing, strings), passing && new Execution("Passing", passing, strings));
}

// The switch itself says little, so this is the first main event from there on.
function firstOwnRow(execution) {
  const rows = execution.mainRows.filter((row) => row.number >= execution.firstDifference);
  return rows.find((row) => !has(row, Flag.nearby) || has(row, Flag.call)) ?? rows[0];
}

function showDifference(timeline, goTo) {
  const line = byId("difference");
  line.hidden = timeline === undefined;
  if (!timeline?.passing) return line.replaceChildren("There is no passing execution to compare with.");
  if (timeline.failing.firstDifference === NO_ROW) return line.replaceChildren("The passing execution does not begin to differ in any event that was recorded.");
  const deed = (execution) => {
    const row = firstOwnRow(execution);
    if (!row) return ["nothing more"];
    const position = positionOf(row);
    return [`${row.threadName}: `, button("link", () => goTo(row), row.text.split("\n")[0]), position && ` at ${position}`];
  };
  line.replaceChildren(`After ${counted(timeline.failing.firstDifference, "equal event")}, the failing execution goes on with `,
    ...deed(timeline.failing), ", and the passing one with ", ...deed(timeline.passing), ".");
}

async function copyCommand(command) {
  let isCopied = true;
  try {
    await navigator.clipboard.writeText(command);
  } catch {
    // A page that is served without TLS has only the older way.
    const field = element("textarea", "", command);
    document.body.append(field);
    field.select();
    isCopied = document.execCommand("copy");
    field.remove();
  }
  byId("copy").textContent = isCopied ? "Copied" : "Not copied: see the text below";
}
