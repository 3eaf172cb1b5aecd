// Uses the page as a person at the keyboard would, and then replaces it with a log of what it showed.
{
  const all = (selector) => [...document.querySelectorAll(selector)];
  const text = (selector) => all(selector)[0].textContent.trim();
  const selected = () => text('[aria-selected="true"] .event');
  const log = [`at first: ${selected()}`, `source: ${text("#lines .current")}`, `joined: ${all("path.key").length}`];
  const press = (key, look = selected) => {
    document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    log.push(`${key}: ${look()}`);
  };
  press("c");
  press("a", () => text(".timeline h3"));
  press("ArrowUp");
  press("n");
  log.push(`few rows in the document: ${all(".row").length < 200}`);
  press("]");
  press("v", () => all(".timeline:not([hidden]) .viewport").map((view) => view.ariaLabel).join(", "));
  log.push(`markup: ${all("img, b").length} elements, title ${document.title}`);
  log.push(`requests: ${performance.getEntriesByType("resource").length}`);
  document.body.textContent = log.join("\n");
}
