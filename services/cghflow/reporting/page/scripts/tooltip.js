// What is under the pointer, in words.

const callTitle = (call) =>
  `${call.name.replace(/^./, (letter) => letter.toUpperCase())} ${call.cytoband}`.trim();
const callSize = (call) =>
  (data.inBases ? `${bases(call.size)}, ` : "") + counted(call.probes, "probe");

function probeLocus(index) {
  const chromosome = chromosomeAt(probes.x[index]);
  return locusText(chromosome.name, probes.x[index] - chromosome.offset);
}

async function describeHit({ gene, call, probe }, method) {
  if (gene) return [gene.symbol, roleText(gene.role)];
  if (call) {
    const alleles = call.alleles && `, ${call.alleles} copies`;
    return [callTitle(call), `${callSize(call)}, log2 ${signed(call.log2)}${alleles}`];
  }
  if (probe === undefined) return [];
  const values = `log2 ${signed(probes.log2[probe], 3)}, fitted ${signed(method.fitted[probe])}`;
  const baf = Number.isFinite(probes.baf?.[probe]) && `BAF ${probes.baf[probe].toFixed(2)}`;
  return [(await probes.names())?.at(probe), probeLocus(probe), values, baf].filter(Boolean);
}

function attachTooltip(chart, method) {
  const tooltip = byId("tooltip");
  const { root } = chart.plot;
  root.addEventListener("mousemove", async (event) => {
    const hit = chart.hit(event);
    const lines = await describeHit(hit, method);
    root.style.cursor = hit.gene || hit.call ? "pointer" : "";
    tooltip.hidden = !lines.length || event.buttons > 0 || !root.matches(":hover");
    tooltip.textContent = lines.join("\n");
    tooltip.style.left = `${Math.min(event.clientX + 14, innerWidth - tooltip.offsetWidth - 20)}px`;
    tooltip.style.top = `${event.clientY + 14}px`;
  });
  root.addEventListener("mouseleave", () => (tooltip.hidden = true));
}
