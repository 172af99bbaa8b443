// Puts the page together.

const CLOSE_UPS = 6;

function interactivePlot(container, method, options, onBackground) {
  const chart = createProfilePlot(container, method, options);
  attachTooltip(chart, method);
  chart.plot.root.addEventListener("click", (event) => {
    const { gene, call, x } = chart.hit(event);
    if (gene) chooseGene(gene);
    else if (call) chooseCall(call);
    else onBackground?.(x);
  });
  return chart;
}

function buildGenomeView() {
  const state = () => ({ view: overview });
  const options = { height: 290, margin: "drivers", state, onSelect: chooseSpan };
  interactivePlot(byId("genome-plot"), methods[0], options, (x) =>
    chooseChromosome(chromosomeAt(x)),
  );
  if (hasBands && chromosomes.length > 1) {
    drawKaryogram(byId("karyogram"), { onChromosome: chooseChromosome, onCall: chooseCall });
  }
}

function zoomTo(from, to) {
  show(viewOf(chromosomeAt((from + to) / 2), from, to));
}

function buildChromosomeView() {
  const options = { height: 320, margin: "genes", state: () => viewer, onSelect: zoomTo };
  const chart = interactivePlot(byId("region-plot"), methods[0], options);
  chart.plot.over.addEventListener("dblclick", () => zoom(3));
  // A pinch on a trackpad arrives as Ctrl and the wheel. The wheel alone scrolls the page.
  chart.plot.over.addEventListener("wheel", (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoom(Math.exp(clamp(event.deltaY, -30, 30) / 80), chart.hit(event).x);
  });
  const locate = createLocator(byId("ideogram"), (x) =>
    moveBy(x - (viewer.view.from + viewer.view.to) / 2),
  );
  viewer.listeners.push(chart.redraw, locate, describeView);
  connectToolbar();
}

function buildMethodPlots() {
  const follow = byId("follow");
  const state = () => {
    const view = follow.checked ? viewer.view : overview;
    const limits = methods.flatMap((method) => automaticRange(method, view)).map(Math.abs);
    return { view, chosen: viewer.chosen, limit: viewer.limit || Math.max(...limits) };
  };
  let shared = state();
  const onSelect = (from, to) => {
    follow.checked = true;
    zoomTo(from, to);
  };
  const plots = methods.map((method) =>
    interactivePlot(byId("method-plots"), method, {
      height: 130,
      margin: "name",
      state: () => shared,
      onSelect,
    }),
  );
  follow.onchange = () => {
    shared = state();
    for (const plot of plots) plot.redraw();
  };
  viewer.listeners.push(() => follow.checked && follow.onchange());
}

/** Paper cannot be zoomed, so it gets a view of each leading call. */
function buildCloseUps() {
  for (const call of calls.slice(0, CLOSE_UPS)) {
    const caption = `${locusText(call.chromosome, call.start, call.end)}, ${callSize(call)}, log2 ${signed(call.log2)}.`;
    const state = { view: viewAround(call), chosen: call };
    const container = addFigure(byId("close-ups"), `${call.rank}. ${callTitle(call)}`, caption);
    createProfilePlot(container, methods[0], { height: 170, margin: "genes", state: () => state });
  }
}

function followPaperAndWindow() {
  let printing = false;
  const fit = () => charts.forEach((chart) => chart.fit(printing));
  addEventListener("beforeprint", buildCloseUps, { once: true });
  for (const [name, value] of [
    ["beforeprint", true],
    ["afterprint", false],
  ]) {
    addEventListener(name, () => {
      printing = value;
      fit();
    });
  }
  new ResizeObserver(() => requestAnimationFrame(fit)).observe(document.body);
}

/** The chromosome of the best-ranked call, or the part of it that the array covers. */
function firstView() {
  const chromosome = calls[0]?.home ?? chromosomes[0];
  const [from, to] = [probes.x[chromosome.first], probes.x[chromosome.stop - 1]];
  const margin = (to - from) / 50;
  return to - from < chromosome.length / 2
    ? viewOf(chromosome, from - margin, to + margin)
    : wholeChromosome(chromosome);
}

viewer.view = firstView();
const overview = chromosomes.length > 1 ? wholeGenome : viewer.view;
buildGenomeView();
buildChromosomeView();
show(viewer.view);
for (const card of document.querySelectorAll(".card"))
  card.onclick = () => chooseCall(calls[card.dataset.rank - 1]);
if (calls.length) buildCallTable(byId("call-table"));
if (methods.length > 1) buildMethodPlots();
if (data.consensus?.length) buildConsensusTable(byId("consensus-table"));
if (data.mixture) drawMixture(byId("mixture"), data.mixture);
await Promise.all(
  data.normalizations.map((each, index) => drawNormalization(byId(`normalization-${index}`), each)),
);
followPaperAndWindow();
performance.mark("ready");
document.body.dataset.ready = "true";
