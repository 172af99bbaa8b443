// The track of B-allele frequencies, under the ratios.

const ALLELE_GAP = 16;
const LOH_BAR = 6;
// Stray SNPs fill every row of a dense array, so only a crowd may show.
const ALLELE_LAYER = {
  values: probes.baf,
  step: data.probes.baf?.step,
  faintest: 0,
  crowded: 1 / 200,
};
const alleleBands = data.alleles.bands.map(([first, last, minor]) => ({
  from: probes.x[first],
  to: probes.x[last],
  minor,
}));
const lohSpans = data.alleles.loh.map(([name, start, end]) => {
  const offset = chromosomeNamed(name)?.offset;
  return { from: offset + start, to: offset + end, kind: "loh" };
});

/** The frame of the ratios, and that of the frequencies in the lowest `room` pixels. */
function splitFrame(frame, room) {
  if (!room) return [frame];
  const [height, top] = [frame.height - room, frame.bottom - room + ALLELE_GAP];
  const low = frame.high - ((frame.high - frame.low) * height) / frame.height;
  const own = { top, height: room - ALLELE_GAP, low: -0.04, high: 1.04 };
  const py = (value) => top + ((own.high - value) / (own.high - own.low)) * own.height;
  return [
    { ...frame, height, bottom: frame.top + height, low },
    { ...frame, ...own, py },
  ];
}

function drawAlleles(frame, method, view, chosen) {
  const { context, py } = frame;
  insideFrame(frame, () => {
    drawBackground(frame, view, chosen, 0.5);
    drawProbes(frame, ALLELE_LAYER, method, view);
    context.fillStyle = colours.ink;
    for (const { from, to, minor } of alleleBands.filter((band) => overlaps(band, view))) {
      const [x, width] = pixelSpan(frame, from, to, 1);
      for (const level of [minor, 1 - minor]) context.fillRect(x, py(level) - 0.7, width, 1.4);
    }
  });
  drawBars(frame, lohSpans, view, frame.top - LOH_BAR - 2, LOH_BAR);
  for (const level of [0, 0.5, 1])
    writeText(context, level, frame.left - 7, py(level), { colour: AXIS_COLOUR, align: "right" });
}

function drawAxisTitle({ context, top, height }, title) {
  context.save();
  context.translate(7, top + height / 2);
  context.rotate(-Math.PI / 2);
  writeText(context, title, 0, 0, { colour: AXIS_COLOUR });
  context.restore();
}
