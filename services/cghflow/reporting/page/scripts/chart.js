// A uPlot that follows its container's width and whose content is drawn by a function.

const FONT_FAMILY = getComputedStyle(document.body).fontFamily;
const font = (size, style = "") => `${style} ${size}px ${FONT_FAMILY}`.trim();
const AXIS_COLOUR = "#5b6673";
const charts = [];

function axis(options = {}) {
  const line = { stroke: "#e9edf0", width: 1 };
  const style = { stroke: AXIS_COLOUR, font: font(11), labelFont: font(11), labelSize: 16, gap: 3 };
  const values = (_, splits) => splits.map((value) => String(+value.toFixed(4)).replace("-", "−"));
  return { ...style, values, size: 24, grid: line, ticks: { ...line, size: 4 }, ...options };
}

/**
 * `ranges()` gives `{ x: [low, high], y: [low, high] }`. `paint(frame)` draws over the axes, in CSS
 * pixels: the frame has the context, the plot's edges, and `px` and `py` to place values.
 */
function createChart(container, { height, printWidth, ranges, paint, ...options }) {
  let current = ranges();
  const width = () => container.clientWidth || printWidth;
  const corners = () => [current.x, current.y];
  const plot = new uPlot(
    {
      width: width(),
      height,
      legend: { show: false },
      cursor: { show: false },
      series: [{}, { paths: () => null, points: { show: false } }],
      scales: { x: { time: false, range: () => current.x }, y: { range: () => current.y } },
      ...options,
      hooks: { ...options.hooks, draw: [(self) => paintFrame(self, current, paint)] },
    },
    corners(),
    container,
  );
  const chart = {
    plot,
    frame: () => frameOf(plot, current),
    redraw() {
      current = ranges();
      plot.setData(corners());
    },
    /** Draws at once, since printing does not wait. */
    fit(printing) {
      const wanted = printing ? printWidth : width();
      if (printing || wanted !== plot.width)
        plot.batch(() => plot.setSize({ width: wanted, height }));
    },
  };
  charts.push(chart);
  return chart;
}

function frameOf(plot, { x, y }) {
  const ratio = uPlot.pxRatio;
  const [left, top, width, height] = ["left", "top", "width", "height"].map(
    (side) => plot.bbox[side] / ratio,
  );
  return {
    context: plot.ctx,
    ...{
      ratio,
      left,
      top,
      width,
      height,
      right: left + width,
      bottom: top + height,
      low: y[0],
      high: y[1],
    },
    px: (value) => left + ((value - x[0]) / (x[1] - x[0])) * width,
    py: (value) => top + ((y[1] - value) / (y[1] - y[0])) * height,
  };
}

function paintFrame(plot, ranges, paint) {
  const frame = frameOf(plot, ranges);
  frame.context.save();
  frame.context.scale(frame.ratio, frame.ratio);
  frame.context.textBaseline = "middle";
  paint(frame);
  frame.context.restore();
}

function insideFrame({ context, left, top, width, height }, draw) {
  context.save();
  context.beginPath();
  context.rect(left, top, width, height);
  context.clip();
  draw();
  context.restore();
}

function strokeLine({ context, px, py }, xs, ys, colour, width = 1, dash = []) {
  context.beginPath();
  xs.forEach((x, i) => context.lineTo(px(x), py(ys[i])));
  Object.assign(context, { strokeStyle: colour, lineWidth: width });
  context.setLineDash(dash);
  context.stroke();
  context.setLineDash([]);
}

function writeText(
  context,
  text,
  x,
  y,
  { colour = colours.ink, align = "center", size = 11, style = "" } = {},
) {
  Object.assign(context, { fillStyle: colour, textAlign: align, font: font(size, style) });
  context.fillText(text, x, y);
}

/** Left edge and width of a span within the frame, widened so that it cannot vanish. */
function pixelSpan({ px, left, right }, from, to, least) {
  const [start, end] = [Math.max(px(from), left), Math.min(px(to), right)];
  const width = Math.max(end - start, least);
  return [(start + end - width) / 2, width];
}

const rgb = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));

function canvasOf(image) {
  const canvas = html("canvas", { width: image.width, height: image.height });
  canvas.getContext("2d").putImageData(image, 0, 0);
  return canvas;
}
