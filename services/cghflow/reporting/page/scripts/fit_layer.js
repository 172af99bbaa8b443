// What a method made of the probes: its curve, segments and calls.

const LEAST_CALL_PIXELS = 3;
const overlaps = (span, view) => span.to >= view.from && span.from <= view.to;

function* visibleSegments(method, view) {
  const [first, stop] = probes.between(view.from, view.to);
  for (let k = Math.max(0, lowerBound(method.bounds, first) - 1); method.bounds[k] < stop; k++) {
    const [start, end] = [method.bounds[k], method.bounds[k + 1] - 1];
    const kind = KINDS[method.kinds[(start + end) >> 1]];
    const segment = { from: probes.x[start], to: probes.x[end], mean: method.means[k], kind };
    if (overlaps(segment, view)) yield segment;
  }
}

/** Each column of pixels keeps its lowest and highest value, so no peak is lost. */
function drawFitted({ context, px, py }, method, view) {
  const [first, stop] = probes.between(view.from, view.to);
  context.beginPath();
  for (const chromosome of view.chromosome ? [view.chromosome] : chromosomes) {
    const [start, end] = [
      Math.max(first - 1, chromosome.first),
      Math.min(stop + 1, chromosome.stop),
    ];
    context.moveTo(px(probes.x[start]), py(method.fitted[start]));
    for (let i = start; i < end;) {
      const x = px(probes.x[i]);
      let [lowest, highest] = [Infinity, -Infinity];
      for (; i < end && px(probes.x[i]) < x + 0.5; i++) {
        lowest = Math.min(lowest, method.fitted[i]);
        highest = Math.max(highest, method.fitted[i]);
      }
      const last = method.fitted[i - 1];
      for (const value of lowest === highest ? [last] : [lowest, highest, last])
        context.lineTo(x, py(value));
    }
  }
  Object.assign(context, { strokeStyle: `${colours.ink}77`, lineWidth: 0.8, lineJoin: "round" });
  context.stroke();
}

function drawSegments(frame, method, view) {
  const { context, py } = frame;
  for (const { from, to, mean, kind } of visibleSegments(method, view)) {
    const called = changesCopies(kind);
    const [x, width] = pixelSpan(frame, from, to, called ? LEAST_CALL_PIXELS + 1 : 1);
    const thickness = called ? 2.2 : 1.4;
    context.fillStyle = colours.ink;
    context.fillRect(x, py(mean) - thickness / 2, width, thickness);
    if (called && (mean > frame.high || mean < frame.low))
      drawArrow(frame, x + width / 2, mean > frame.high, 10, kind);
  }
}

/** Narrow calls are drawn last, so that no wide neighbour covers them. */
function drawBars(frame, all, view, y, height) {
  const spans = all.filter((span) => overlaps(span, view));
  frame.context.fillStyle = "#eef1f4";
  frame.context.fillRect(frame.left, y, frame.width, height);
  for (const span of spans.sort((a, b) => b.to - b.from - (a.to - a.from))) {
    const [x, width] = pixelSpan(frame, span.from, span.to, LEAST_CALL_PIXELS);
    frame.context.fillStyle = colours[span.kind];
    frame.context.fillRect(x, y, width, height);
  }
}

/** Takes in the segments and nearly all probes; a lone outlier does not set the scale. */
function automaticRange(method, view) {
  const [first, stop] = probes.between(view.from, view.to);
  const stride = Math.ceil((stop - first) / 4000);
  const some = [];
  for (let i = first; i < stop; i += stride) some.push(probes.log2[i]);
  const sorted = Float64Array.from(some).sort();
  const tail = Math.floor(sorted.length * 0.004);
  let [low, high] = [Math.min(-0.8, sorted[tail] ?? 0), Math.max(0.8, sorted.at(-1 - tail) ?? 0)];
  for (const { mean, kind } of visibleSegments(method, view)) {
    if (changesCopies(kind)) [low, high] = [Math.min(low, mean - 0.3), Math.max(high, mean + 0.3)];
  }
  // In the whole genome, one high amplification must not flatten every single-copy change.
  const limit = view.chromosome ? 8 : 2.5;
  return [Math.max(low * 1.15, -limit), Math.min(high * 1.15, limit)];
}
