// How the result came about: intensities, slide and baseline.

function addFigure(container, title, caption) {
  const body = html("div");
  container.append(
    html("figure", {}, body, html("figcaption", {}, html("b", {}, title), ` ${caption}`)),
  );
  return body;
}

/** Each level takes its colour from a ramp through `stops`; level 0 stays clear. */
async function imageCanvas({ columns, top, levels }, stops) {
  const values = await unpackNumbers(levels);
  const image = new ImageData(columns, values.length / columns);
  const ramp = stops.map(rgb);
  const palette = Array.from({ length: top }, (_, level) => {
    const place = (level / (top - 1)) * (ramp.length - 1);
    const lower = Math.min(Math.floor(place), ramp.length - 2);
    return [
      ...ramp[lower].map(
        (value, channel) => value + (place - lower) * (ramp[lower + 1][channel] - value),
      ),
      255,
    ];
  });
  values.forEach((level, at) => level && image.data.set(palette[level - 1], 4 * at));
  return canvasOf(image);
}

async function drawDensity(container, trace, stage) {
  const [x0, x1, y0, y1] = trace.extent;
  const picture = await imageCanvas(trace[stage], data.ramps.density);
  const grid = { show: false };
  createChart(container, {
    height: 270,
    printWidth: 270,
    padding: [8, 8, 0, 0],
    axes: [
      axis({ label: "log2 reference intensity", space: 36, grid }),
      axis({ label: "log2 test intensity", size: 32, grid }),
    ],
    ranges: () => ({ x: [x0, x1], y: [y0, y1] }),
    paint: (frame) =>
      insideFrame(frame, () => {
        const { context, px, py } = frame;
        context.drawImage(flipped(picture), frame.left, frame.top, frame.width, frame.height);
        strokeLine(frame, [x0, x1], [x0, x1], "#5b6673", 1, [4, 4]);
        if (stage === "after") return;
        context.fillStyle = colours.ridge;
        trace.ridge[0].forEach((x, i) =>
          context.fillRect(px(x) - 1.5, py(trace.ridge[1][i]) - 1.5, 3, 3),
        );
        strokeLine(frame, ...trace.curve, colours.loss, 1.3);
      }),
  });
}

/** Row 0 of a density is its lowest intensity, and belongs at the bottom. */
function flipped(picture) {
  const canvas = html("canvas", { width: picture.width, height: picture.height });
  const context = canvas.getContext("2d");
  context.scale(1, -1);
  context.drawImage(picture, 0, -picture.height);
  return canvas;
}

async function drawNormalization(container, { trace, slide }) {
  if (trace) {
    const before = "Density of the spots, its ridge (yellow) and the fitted curve (orange).";
    await drawDensity(addFigure(container, "Before.", before), trace, "before");
    await drawDensity(
      addFigure(container, "After.", "Unchanged DNA should lie along the diagonal."),
      trace,
      "after",
    );
  }
  for (const stage of slide ? ["before", "after"] : []) {
    const canvas = await imageCanvas(slide[stage], data.ramps.slide);
    const caption = `Residual log2 from −${slide.limit} (orange) to +${slide.limit} (blue).`;
    addFigure(container, `Slide ${stage}.`, caption).append(fill(canvas, { class: "slide" }, []));
  }
}

function drawMixture(container, { x, density, components, offset, alternatives }) {
  const caption =
    "Smoothed log2 ratios (grey), the fitted mixture (blue), the baseline (solid) and any alternatives (dashed).";
  const top = 1.15 * Math.max(...density, ...components.flat());
  createChart(addFigure(container, "Levels.", caption), {
    height: 240,
    printWidth: 900,
    padding: [8, 14, 0, 0],
    axes: [axis({ label: "log2 ratio before centring" }), axis({ label: "density", size: 38 })],
    ranges: () => ({
      x: [Math.min(x[0], offset - 0.1), Math.max(x.at(-1), offset + 0.1)],
      y: [0, top],
    }),
    paint(frame) {
      insideFrame(frame, () => {
        strokeLine(frame, [x[0], ...x, x.at(-1)], [0, ...density, 0], colours.neutral);
        frame.context.fillStyle = `${colours.neutral}55`;
        frame.context.fill();
        for (const curve of components) strokeLine(frame, x, curve, colours.gain, 1.3);
        for (const other of alternatives)
          strokeLine(frame, [other, other], [0, top], colours.loss, 1.3, [5, 4]);
        strokeLine(frame, [offset, offset], [0, top], colours.loss, 2);
      });
      const style = { colour: colours.loss, align: "left", style: "bold" };
      writeText(
        frame.context,
        `baseline ${signed(offset, 3)}`,
        frame.px(offset) + 6,
        frame.top + 8,
        style,
      );
    },
  });
}
