// Sorting, filtering and shortening of a table that is already in the page.

const collator = new Intl.Collator("en", { numeric: true });

/**
 * A cell sorts by its `data-value` if it has one, else by its text. Rows past `limit` wait behind a
 * button. Returns a function that keeps only the rows for which a test holds.
 */
function makeSortable(table, limit = Infinity) {
  const body = table.tBodies[0];
  const original = [...body.rows];
  const headings = [...table.tHead.rows[0].cells];
  const showAll = html("button", { class: "show-all" });
  let keep = () => true;

  function refresh() {
    let count = 0;
    for (const row of [...body.rows]) {
      const kept = keep(row);
      count += kept;
      row.classList.toggle("filtered", !kept);
      row.classList.toggle("overflow", count > limit);
    }
    showAll.hidden = count <= limit;
    showAll.textContent = `Show all ${grouped(count)}`;
  }

  function sortBy(heading) {
    const descending = heading.getAttribute("aria-sort") === "ascending";
    for (const each of headings) each.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    const keyed = original.map((row) => {
      const { dataset, textContent } = row.cells[heading.cellIndex];
      return { row, key: "value" in dataset ? Number(dataset.value) : textContent };
    });
    const compare = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));
    keyed.sort((a, b) => compare(a.key, b.key) * (descending ? -1 : 1));
    for (const { row } of keyed) body.append(row);
    refresh();
  }

  for (const heading of headings.filter((each) => !each.classList.contains("links"))) {
    heading.replaceChildren(html("button", {}, heading.textContent));
    heading.onclick = () => sortBy(heading);
  }
  showAll.onclick = () => {
    limit = Infinity;
    refresh();
  };
  table.after(showAll);
  refresh();
  return (test) => {
    keep = test;
    refresh();
  };
}
