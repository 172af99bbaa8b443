// The chromosome view: where it is, and every way of moving it.

const LEAST_SPAN = data.inBases ? 200 : 10;
const FLANKING_PROBES = 12;
const viewer = { view: undefined, limit: 0, chosen: undefined, listeners: [] };

/** The span, moved and cut to fit its chromosome. */
function viewOf(chromosome, from, to) {
  const span = Math.min(Math.max(Math.round(to - from), LEAST_SPAN), chromosome.length);
  const start = clamp(
    Math.round((from + to - span) / 2),
    chromosome.offset,
    chromosome.offset + chromosome.length - span,
  );
  return { chromosome, from: start, to: start + span };
}

const wholeChromosome = (chromosome) =>
  viewOf(chromosome, chromosome.offset, chromosome.offset + chromosome.length);

/** A feature with enough probes on either side to judge it by. */
function viewAround({ from, to }) {
  const chromosome = chromosomeAt(from);
  const [first, stop] = probes.between(from, to);
  const before = probes.x[Math.max(first - FLANKING_PROBES, chromosome.first)];
  const after = probes.x[Math.min(stop + FLANKING_PROBES, chromosome.stop) - 1];
  const margin = Math.max((to - from) / 2, 1.05 * (from - before), 1.05 * (after - to));
  return viewOf(chromosome, from - margin, to + margin);
}

function show(view) {
  viewer.view = view;
  for (const listener of viewer.listeners) listener(view);
}

/** `chosen` is marked in the plot, and `details` stand below it. */
function choose(view, chosen, details) {
  viewer.chosen = chosen;
  byId("selection").replaceChildren(html("div", {}, details));
  byId("selection").hidden = !details;
  byId("search-message").hidden = true;
  show(view);
  const { top, bottom } = byId("region").getBoundingClientRect();
  if (top < 0 || bottom > innerHeight) byId("region").scrollIntoView();
}

const chooseCall = (call) => choose(viewAround(call), call, callDetails(call));
const chooseGene = (gene) => choose(viewAround(gene), gene, geneDetails(gene));
const chooseChromosome = (chromosome) => choose(wholeChromosome(chromosome));

/** A drag over several chromosomes shows the one at its middle. */
function chooseSpan(from, to) {
  const chromosome = chromosomeAt((from + to) / 2);
  choose(
    viewOf(
      chromosome,
      Math.max(from, chromosome.offset),
      Math.min(to, chromosome.offset + chromosome.length),
    ),
  );
}

function zoom(factor, centre = (viewer.view.from + viewer.view.to) / 2) {
  const { chromosome, from, to } = viewer.view;
  show(viewOf(chromosome, centre - (centre - from) * factor, centre + (to - centre) * factor));
}

function moveBy(distance) {
  const { chromosome, from, to } = viewer.view;
  show(viewOf(chromosome, from + distance, to + distance));
}

async function search() {
  const query = byId("search").value;
  if (!query.trim()) return;
  const { message, gene, probe, chromosome, from, to } = await findPlace(query);
  if (message) Object.assign(byId("search-message"), { textContent: message, hidden: false });
  else if (gene) chooseGene(gene);
  else if (probe !== undefined) {
    const spot = { from: probes.x[probe], to: probes.x[probe] };
    choose(viewAround(spot), spot, await probeDetails(probe));
  } else if (from === to) choose(viewAround({ from, to }), { from, to });
  else choose(viewOf(chromosome, from, Math.min(to, chromosome.offset + chromosome.length)));
}

function connectToolbar() {
  const span = () => viewer.view.to - viewer.view.from;
  const actions = {
    find: search,
    "zoom-in": () => zoom(1 / 3),
    "zoom-out": () => zoom(3),
    "pan-left": () => moveBy(-span() / 2),
    "pan-right": () => moveBy(span() / 2),
    whole: () => show(wholeChromosome(viewer.view.chromosome)),
  };
  for (const [id, action] of Object.entries(actions)) byId(id).onclick = () => action();
  byId("search").onkeydown = (event) => void (event.key === "Enter" && search());
  byId("search").oninput = ({ target }) =>
    byId("suggestions").replaceChildren(
      ...suggestGenes(target.value).map((value) => html("option", { value })),
    );
  byId("chromosome").append(
    ...chromosomes.map((each) => html("option", { value: each.name }, chromosomeLabel(each))),
  );
  byId("chromosome").onchange = ({ target }) => chooseChromosome(chromosomeNamed(target.value));
  byId("scale").onchange = ({ target }) => {
    viewer.limit = Number(target.value);
    show(viewer.view);
  };
}

function describeView({ chromosome, from, to }) {
  const [start, end] = [Math.max(from - chromosome.offset, 1), to - chromosome.offset];
  const [first, stop] = probes.between(from, to);
  byId("chromosome").value = chromosome.name;
  byId("region-title").textContent = chromosomeLabel(chromosome);
  byId("locus").textContent =
    `${locusText(chromosome.name, start, end)} · ${callSize({ size: to - from, probes: stop - first })}`;
  byId("region-links").replaceChildren(regionLinks(chromosome.name, start, end));
}
