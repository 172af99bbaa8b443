// The probes. None is left out at any zoom: crowded ones are summed per pixel.

const MOST_DOTS = 5000;
const NARROW_CALL_PIXELS = 4;

/**
 * A layer has the probes' `values`, NaN where there is none, and the `step` that they were rounded
 * to. In a cloud, a pixel's opacity runs from `faintest` up, and is half-way when it holds the share
 * `crowded` of its column's probes.
 */
const RATIO_LAYER = { values: probes.log2, step: 0, faintest: 60, crowded: 1 / 25 };

function drawProbes(frame, layer, method, view) {
  const [first, stop] = probes.between(view.from, view.to);
  const count = stop - first;
  const dots = (...rest) => drawDots(frame, layer.values, method, ...rest);
  if (count > MOST_DOTS) drawCloud(frame, layer, method, first, stop);
  else dots(first, stop, count > 1200 ? 1.4 : count > 200 ? 2 : 3, 0.65);
  // A focal call would otherwise be a few faint pixels.
  for (const span of method.spans) {
    const narrow = frame.px(span.to) - frame.px(span.from) < NARROW_CALL_PIXELS;
    if (narrow && span.kind !== "loh")
      dots(Math.max(span.first, first), Math.min(span.stop, stop), 1.4, 0.9);
  }
}

function drawDots({ context, px, py, low, high }, values, method, first, stop, radius, opacity) {
  context.globalAlpha = opacity;
  for (let i = first; i < stop; i++) {
    if (!(values[i] >= low && values[i] <= high)) continue;
    context.fillStyle = colours[KINDS[method.kinds[i]]];
    context.beginPath();
    context.arc(px(probes.x[i]), py(values[i]), radius, 0, 2 * Math.PI);
    context.fill();
  }
  context.globalAlpha = 1;
}

function drawCloud(frame, { values, step, faintest, crowded }, method, first, stop) {
  const { context, ratio, left, top, px, py } = frame;
  const [columns, rows] = [Math.ceil(frame.width * ratio), Math.ceil(frame.height * ratio)];
  const perPixel = (stop - first) / frame.width;
  const dot = Math.max(1, Math.round(ratio * (perPixel > 120 ? 1 : 2)));
  const counts = new Uint32Array(columns * rows);
  const kinds = new Uint8Array(columns * rows);
  for (let i = first; i < stop; i++) {
    // Spread over its step, or rows that catch one step more would show as stripes.
    const value = values[i] + step * ((i % 7) / 7 - 3 / 7);
    const row = Math.round((py(value) - top) * ratio - dot / 2);
    if (!(row >= 0 && row <= rows - dot)) continue;
    const column = clamp(Math.round((px(probes.x[i]) - left) * ratio - dot / 2), 0, columns - dot);
    for (let down = 0; down < dot; down++) {
      for (let at = (row + down) * columns + column, end = at + dot; at < end; at++) {
        counts[at]++;
        if (method.kinds[i] > kinds[at]) kinds[at] = method.kinds[i];
      }
    }
  }
  const image = new ImageData(columns, rows);
  const tints = KINDS.map((kind) => rgb(colours[kind]));
  const crowd = Math.max(2, perPixel * (dot / ratio) ** 2 * crowded);
  for (let at = 0; at < counts.length; at++) {
    if (!counts[at]) continue;
    const tint = tints[kinds[at]];
    for (let channel = 0; channel < 3; channel++) image.data[4 * at + channel] = tint[channel];
    image.data[4 * at + 3] = faintest + ((210 - faintest) * counts[at]) / (counts[at] + crowd);
  }
  context.drawImage(canvasOf(image), left, top, columns / ratio, rows / ratio);
}

function drawOffScale(frame, method, view) {
  const [first, stop] = probes.between(view.from, view.to);
  const drawn = new Set();
  frame.context.globalAlpha = 0.55;
  for (let i = first; i < stop; i++) {
    const above = probes.log2[i] > frame.high;
    if (!above && probes.log2[i] >= frame.low) continue;
    const x = frame.px(probes.x[i]);
    const key = (Math.round(x / 2) * KINDS.length + method.kinds[i]) * 2 + above;
    if (!drawn.has(key)) drawArrow(frame, x, above, 5, KINDS[method.kinds[i]]);
    drawn.add(key);
  }
  frame.context.globalAlpha = 1;
}

/** Points out of the top or the bottom of the plot. */
function drawArrow({ context, top, bottom }, x, above, size, kind) {
  const [tip, base] = above ? [top, top + size] : [bottom, bottom - size];
  context.fillStyle = colours[kind];
  context.beginPath();
  context.moveTo(x, tip);
  context.lineTo(x - size / 2, base);
  context.lineTo(x + size / 2, base);
  context.fill();
}
