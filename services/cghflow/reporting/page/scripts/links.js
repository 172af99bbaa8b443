// Links to outside databases. Nothing is requested until one is clicked.

function outsideLink(template, values, attributes, text) {
  const href = template.replace(/\{(\w+)\}/g, (_, name) => encodeURIComponent(values[name]));
  return html("a", { href, target: "_blank", rel: "noopener noreferrer", ...attributes }, text);
}

function regionLinks(chromosome, start, end) {
  const links = Object.entries(data.regionLinks).map(([site, template]) =>
    outsideLink(template, { chromosome, start, end }, {}, site),
  );
  return html("span", { class: "links" }, links);
}

function geneLink(symbol, driver = false) {
  const { id, role } = cancerGenes.get(symbol) ?? {};
  const attributes = {
    class: driver ? "gene driver" : "gene",
    title: `${roleText(role)}: open in NCBI Gene`,
  };
  return outsideLink(
    id ? data.geneLinks.id : data.geneLinks.symbol,
    { id, symbol },
    attributes,
    symbol,
  );
}

function roleText(role) {
  return role === "both" ? "oncogene and tumour suppressor" : words(role ?? "gene");
}

/** The first few, and a button for the rest. */
function geneList(symbols, drivers, shown) {
  const links = (some) =>
    joined(
      some.map((symbol) => geneLink(symbol, drivers.includes(symbol))),
      ", ",
    );
  if (symbols.length <= shown + 1) return links(symbols);
  const onclick = ({ target }) => target.replaceWith(", ", ...links(symbols.slice(shown)));
  const more = html("button", { class: "more", onclick }, `+${symbols.length - shown} more`);
  return [...links(symbols.slice(0, shown)), more];
}
