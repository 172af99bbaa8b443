// Log2 ratios, and any B-allele frequencies, along the whole genome or a part of one chromosome.

const CALL_BAR = 8;
const BAND_STRIP = 14;
const X_AXIS = 24;
const hasBands = chromosomes.some((chromosome) => chromosome.bands.length);

/**
 * `state()` gives `{ view, limit, chosen }`: what to show, a fixed log2 range or 0, and the call or
 * gene to mark. `margin` is what surrounds the plot: "drivers", "genes" or the method's "name".
 */
function createProfilePlot(container, method, { height, margin, state, onSelect }) {
  const bandRoom = margin === "genes" && hasBands ? BAND_STRIP + 6 : 0;
  const geneRoom = margin === "genes" && genes.length ? GENE_LANES * GENE_LANE_HEIGHT + 12 : 0;
  const labelRoom =
    margin === "drivers" && genes.some((gene) => gene.kind) ? 32 : margin === "name" ? 18 : 2;
  const above = labelRoom + CALL_BAR + 4;
  // The frequencies lie within the same plot, and so share its axis, cursor and selection.
  const alleleRoom = probes.baf && margin !== "name" ? ALLELE_GAP + Math.round(height / 2) : 0;
  let boxes = [];
  let lowest;

  function paint(frame) {
    const { view, chosen } = state();
    const [ratios, alleles] = splitFrame(frame, alleleRoom);
    insideFrame(ratios, () => {
      drawBackground(ratios, view, chosen, 0);
      drawProbes(ratios, RATIO_LAYER, method, view);
      drawOffScale(ratios, method, view);
      drawFitted(ratios, method, view);
      drawSegments(ratios, method, view);
    });
    drawAxisTitle(ratios, "log2 ratio");
    if (alleles) {
      drawAlleles(alleles, method, view, chosen);
      drawAxisTitle(alleles, "BAF");
    }
    drawBars(frame, method.spans, view, labelRoom, CALL_BAR);
    if (!view.chromosome) drawChromosomeNames(frame);
    if (bandRoom) drawBands(frame, view, frame.bottom + X_AXIS, BAND_STRIP);
    if (geneRoom) boxes = drawGenes(frame, view, frame.bottom + X_AXIS + bandRoom + 2, chosen);
    if (margin === "drivers") boxes = drawDriverLabels(frame, view, labelRoom);
    if (margin === "name") {
      const title = `${method.name} · ${counted(method.spans.length, "call")}`;
      writeText(frame.context, title, frame.left, 9, { align: "left", style: "bold", size: 12 });
    }
  }

  const chart = createChart(container, {
    height: height + above + alleleRoom + bandRoom + geneRoom,
    printWidth: 900,
    padding: [above, 14, bandRoom + geneRoom, 0],
    axes: [positionAxis(state), ratioAxis(() => lowest)],
    cursor: {
      y: false,
      points: { show: false },
      drag: { x: true, y: false, setScale: false, dist: 4 },
      bind: { dblclick: () => null },
    },
    hooks: { setSelect: [selectDragged] },
    ranges() {
      const { view, limit } = state();
      const [low, high] = limit ? [-limit, limit] : automaticRange(method, view);
      const below = ((high - low) * alleleRoom) / (height - X_AXIS);
      lowest = low;
      return { x: [view.from, view.to], y: [low - below, high] };
    },
    paint,
  });

  function selectDragged(plot) {
    const { left, width } = plot.select;
    plot.setSelect({ width: 0, height: 0 }, false);
    if (width > 0) onSelect(plot.posToVal(left, "x"), plot.posToVal(left + width, "x"));
  }

  /** What lies under the pointer. */
  chart.hit = (event) => {
    const bounds = chart.plot.ctx.canvas.getBoundingClientRect();
    const [x, y] = [event.clientX - bounds.left, event.clientY - bounds.top];
    const frame = chart.frame();
    const at = (pixel) => chart.plot.posToVal(clamp(pixel - frame.left, 0, frame.width), "x");
    const near = { from: at(x - LEAST_CALL_PIXELS), to: at(x + LEAST_CALL_PIXELS) };
    const [ratios, alleles] = splitFrame(frame, alleleRoom);
    const onBars = method === methods[0] && y >= labelRoom - 2 && y < frame.top;
    const onLoh = alleles && y > ratios.bottom && y < alleles.top;
    const [part, values] = alleles && y > ratios.bottom ? [alleles, probes.baf] : [ratios, probes.log2];
    const inside = y >= part.top && y <= part.bottom;
    const candidates = onBars ? calls : onLoh ? calls.filter((call) => call.minor_copies === 0) : [];
    const nearby = probes.between(at(x - 8), at(x + 8));
    return {
      x: at(x),
      gene: boxes.find((box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom)
        ?.gene,
      call: candidates.filter((call) => overlaps(call, near)).sort((a, b) => a.size - b.size)[0],
      probe: inside ? nearestProbe(part, values, nearby, x, y) : undefined,
    };
  };
  return chart;
}

function nearestProbe({ px, py, top, bottom }, values, [first, stop], x, y) {
  let [best, nearest] = [undefined, 8 ** 2];
  for (let i = first; i < stop; i++) {
    const distance = (px(probes.x[i]) - x) ** 2 + (clamp(py(values[i]), top, bottom) - y) ** 2;
    if (distance < nearest) [best, nearest] = [i, distance];
  }
  return best;
}

/** Its ticks end at `lowest()`, where the frequencies begin. */
function ratioAxis(lowest) {
  return axis({
    size: 54,
    space: 26,
    incrs: [0.25, 0.5, 1, 2, 4, 8],
    splits(plot, index, from, to, step) {
      const splits = [];
      for (let y = Math.ceil(lowest() / step) * step; y <= to; y += step) splits.push(y);
      return splits;
    },
  });
}

/** Ticks are round positions within the chromosome, not on the genome axis. */
function positionAxis(state) {
  return axis({
    size: X_AXIS,
    space: 110,
    incrs: [...Array(10).keys()].flatMap((power) => [1, 2, 5].map((digit) => digit * 10 ** power)),
    splits(plot, index, from, to, step) {
      const { chromosome } = state().view;
      const splits = [];
      if (!chromosome) return splits;
      const { offset } = chromosome;
      for (let x = offset + Math.ceil((from - offset) / step) * step; x <= to; x += step)
        splits.push(x);
      return splits;
    },
    values(plot, splits, index, space, step) {
      const inMegabases = (position) =>
        `${(position / 1e6).toFixed(Math.max(0, 6 - Math.floor(Math.log10(step))))} Mb`;
      const label = step >= 1e3 && data.inBases ? inMegabases : grouped;
      return splits.map((x) => label(x - state().view.chromosome.offset));
    },
  });
}

function drawBackground(frame, view, chosen, normalLevel) {
  const { context, top, height } = frame;
  const shade = (from, to, colour, least = 0) => {
    const [x, width] = pixelSpan(frame, from, to, least);
    context.fillStyle = colour;
    context.fillRect(x, top, width, height);
  };
  if (!view.chromosome) {
    chromosomes.forEach(
      ({ offset, length }, index) => index % 2 && shade(offset, offset + length, "#1c25300b"),
    );
  }
  if (chosen && overlaps(chosen, view)) shade(chosen.from, chosen.to, "#f0e44230", 6);
  for (const { offset, centromere } of view.chromosome ? [view.chromosome] : chromosomes) {
    const x = offset + centromere;
    if (centromere) strokeLine(frame, [x, x], [frame.low, frame.high], "#c9d0d7", 1, [2, 3]);
  }
  strokeLine(frame, [view.from, view.to], [normalLevel, normalLevel], "#9aa4ae");
}

function drawChromosomeNames({ context, px, bottom }) {
  let taken = -Infinity;
  for (const { name, offset, length } of data.placed ? chromosomes : []) {
    const x = px(offset + length / 2);
    const half = 3.3 * name.length;
    const lower = x - half < taken + 2; // no room beside its neighbour
    writeText(context, name, x, bottom + (lower ? 19 : 9), { size: 10.5 });
    if (!lower) taken = x + half;
  }
}
