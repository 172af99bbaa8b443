// Chromosomes as a cytogeneticist knows them.

let ideogramCount = 0;

/** Lying along x from 0 to `length`, with its arms rounded. */
function ideogramShape(chromosome, length, thickness) {
  const scale = length / chromosome.length;
  const joint = (chromosome.centromere ?? 0) * scale;
  const arms = (attributes) =>
    [
      [0, joint],
      [joint, length],
    ]
      .filter(([from, to]) => to > from)
      .map(([from, to]) =>
        svg("rect", {
          x: from,
          width: to - from,
          height: thickness,
          rx: thickness / 2.4,
          ...attributes,
        }),
      );
  const id = `arms-${ideogramCount++}`;
  const bands = chromosome.bands.map(([start, end, name, stain]) => {
    const box = { x: start * scale, width: (end - start) * scale, height: thickness };
    return svg(
      "rect",
      { ...box, fill: data.stains[stain] ?? data.stains.gneg },
      svg("title", {}, chromosome.name + name),
    );
  });
  return [
    svg("clipPath", { id }, arms({})),
    svg("g", { "clip-path": `url(#${id})` }, arms({ fill: "#eef1f4" }), bands),
    arms({ fill: "none", stroke: "#6d7885", "stroke-width": 0.8 }),
  ];
}

/** All chromosomes upright, with losses to the left of each, gains to the right, and LOH on it. */
function drawKaryogram(container, { onChromosome, onCall }) {
  const [width, tallest, thickness] = [1200, 190, 13];
  const scale = tallest / Math.max(...chromosomes.map((chromosome) => chromosome.length));
  const pitch = (width - 40) / chromosomes.length;
  const columns = chromosomes.map((chromosome, index) => {
    const length = chromosome.length * scale;
    const own = calls.filter((call) => call.home === chromosome).sort((a, b) => b.size - a.size);
    const bars = own.map((call) => {
      const extent = Math.max(call.size * scale, 2.5);
      const loh = call.call === "loh";
      const breadth = loh ? 7 : call.call === "gain" || call.call === "loss" ? 5 : 10;
      const beside = isGain(call.call) ? thickness + 3 : -3 - breadth;
      const x = loh ? (thickness - breadth) / 2 : beside;
      const y = ((call.start + call.end) * scale - extent) / 2;
      const box = {
        x,
        y,
        width: breadth,
        height: extent,
        fill: colours[call.call],
        class: "target",
      };
      return svg(
        "rect",
        { ...box, onclick: () => onCall(call) },
        svg("title", {}, callTitle(call)),
      );
    });
    const target = { class: "target", onclick: () => onChromosome(chromosome) };
    return svg(
      "g",
      {
        transform: `translate(${40 + (index + 0.5) * pitch - thickness / 2} ${tallest - length + 4})`,
      },
      svg(
        "g",
        { ...target, transform: "matrix(0 1 1 0 0 0)" },
        ideogramShape(chromosome, length, thickness),
      ),
      svg("text", { ...target, x: thickness / 2, y: length + 16 }, chromosome.name),
      bars,
    );
  });
  const label = "Chromosomes, with losses to the left and gains to the right";
  const key = svg(
    "text",
    { x: width * 0.72, y: 24, opacity: 0.7 },
    "Losses lie left of each chromosome, gains right",
    calls.some((call) => call.call === "loh") && ", LOH on it",
  );
  container.append(
    svg(
      "svg",
      { viewBox: `0 0 ${width} ${tallest + 26}`, role: "img", "aria-label": label },
      key,
      columns,
    ),
  );
}

/** The chromosome in view with a frame around the part shown. Click or drag to move the frame. */
function createLocator(container, onMove) {
  const [width, left, length] = [1200, 54, 1132];
  const frame = svg("rect", {
    y: 1,
    height: 28,
    fill: "#f0e44240",
    stroke: colours.ink,
    "stroke-width": 1.5,
    rx: 2,
  });
  const picture = svg("svg", { viewBox: `0 0 ${width} 36`, class: "target", "aria-hidden": true });
  let shown;

  function move(event) {
    if (event.buttons !== 1) return;
    const bounds = picture.getBoundingClientRect();
    const share = (((event.clientX - bounds.left) / bounds.width) * width - left) / length;
    onMove(shown.offset + share * shown.length);
  }
  container.append(fill(picture, { onpointerdown: move, onpointermove: move }, []));

  return ({ chromosome, from, to }) => {
    if (chromosome !== shown) {
      const shape = svg(
        "g",
        { transform: `translate(${left} 7)` },
        ideogramShape(chromosome, length, 16),
      );
      picture.replaceChildren(shape, frame);
      shown = chromosome;
    }
    const scale = length / chromosome.length;
    const extent = Math.max((to - from) * scale, 3);
    const x = left + ((from + to) / 2 - chromosome.offset) * scale - extent / 2;
    fill(
      frame,
      { x, width: extent, visibility: to - from < chromosome.length ? "visible" : "hidden" },
      [],
    );
  };
}
