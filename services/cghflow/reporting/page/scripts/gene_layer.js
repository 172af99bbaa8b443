// Gene labels and bands, drawn in the margins of a profile plot.

const GENE_LANES = 4;
const GENE_LANE_HEIGHT = 22;
const MOST_PLAIN_GENES = 80;
const ROLE_SIGNS = { oncogene: "▲", tumour_suppressor: "▼", both: "◆" };
const NOT_A_DRIVER = 1e12;

/** Gives each box the first lane with room for it; -1 if there is none. */
function lanePacker(count) {
  const lanes = Array.from({ length: count }, () => []);
  return (left, right) => {
    const lane = lanes.findIndex((boxes) => boxes.every(([a, b]) => right + 5 < a || left > b + 5));
    lanes[lane]?.push([left, right]);
    return lane;
  };
}

function labelBox({ context, left, right }, text, style, centre) {
  context.font = font(11, style);
  const half = context.measureText(text).width / 2;
  const x = clamp(centre, left + half, right - half);
  return { x, left: x - half, right: x + half };
}

/** Over the whole genome: the leading drivers of the best-ranked calls. */
function drawDriverLabels(frame, view, y) {
  const { context, px } = frame;
  const place = lanePacker(2);
  const drivers = genes
    .filter((gene) => gene.place < 2 && overlaps(gene, view))
    .sort((a, b) => a.priority - b.priority);
  const boxes = [];
  for (const gene of drivers.slice(0, 24)) {
    const centre = px((gene.from + gene.to) / 2);
    const box = labelBox(frame, gene.symbol, "italic", centre);
    const lane = place(box.left, box.right);
    if (lane < 0) continue;
    const middle = y - 11 - 13 * lane;
    writeText(context, gene.symbol, box.x, middle, { colour: colours[gene.kind], style: "italic" });
    context.fillRect(centre - 0.5, y - 4, 1, 4);
    boxes.push({ ...box, top: middle - 6, bottom: middle + 6, gene });
  }
  return boxes;
}

/** Cancer genes at any zoom, and all genes once there is room. Returns the boxes to click on. */
function drawGenes(frame, view, y, chosen) {
  const { context } = frame;
  const visible = genes.filter(
    (gene) => gene.chromosome === view.chromosome && overlaps(gene, view),
  );
  const shown =
    visible.length <= MOST_PLAIN_GENES
      ? visible
      : visible.filter((gene) => gene.role || gene === chosen);
  const order = (gene) => (gene === chosen ? 0 : (gene.priority ?? NOT_A_DRIVER + !gene.role));
  const place = lanePacker(GENE_LANES);
  const boxes = [];
  for (const gene of shown.sort((a, b) => order(a) - order(b))) {
    const [x, width] = pixelSpan(frame, gene.from, gene.to, 2);
    const text = (ROLE_SIGNS[gene.role] ?? "") + gene.symbol;
    const style = gene.kind || gene === chosen ? "italic bold" : "italic";
    const label = labelBox(frame, text, style, x + width / 2);
    const [left, right] = [Math.min(x, label.left), Math.max(x + width, label.right)];
    const lane = place(left, right);
    if (lane < 0) continue;
    const top = y + lane * GENE_LANE_HEIGHT;
    const colour = colours[gene.kind] ?? (gene.role || gene === chosen ? colours.ink : "#6d7885");
    writeText(context, text, label.x, top + 12, { colour, style });
    context.fillRect(x, top, width, 4);
    boxes.push({ left, right, top, bottom: top + GENE_LANE_HEIGHT, gene });
  }
  if (boxes.length < shown.length) {
    const note = `${counted(shown.length - boxes.length, "more gene")}: zoom in`;
    const style = { colour: "#6d7885", align: "right", size: 10 };
    writeText(context, note, frame.right, y + GENE_LANES * GENE_LANE_HEIGHT + 4, style);
  }
  return boxes;
}

function drawBands(frame, view, y, height) {
  const { context } = frame;
  const { offset, bands } = view.chromosome;
  for (const [start, end, name, stain] of bands) {
    const band = { from: offset + start - 1, to: offset + end };
    if (!overlaps(band, view)) continue;
    const [x, width] = pixelSpan(frame, band.from, band.to, 0);
    context.fillStyle = data.stains[stain] ?? data.stains.gneg;
    context.fillRect(x, y, width, height);
    const colour = rgb(context.fillStyle)[0] < 128 ? "#fff" : colours.ink;
    context.font = font(9);
    const fits = context.measureText(name).width + 2 < width;
    if (fits) writeText(context, name, x + width / 2, y + height / 2, { colour, size: 9 });
  }
  Object.assign(context, { strokeStyle: "#9aa0a6", lineWidth: 1 });
  context.strokeRect(frame.left, y, frame.width, height);
}
