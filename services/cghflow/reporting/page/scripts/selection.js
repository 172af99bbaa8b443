// The details of the call, gene or probe that was chosen.

function copiesText(call) {
  const total =
    call.copy_number === null
      ? "copies not determined"
      : `${copyCount(call)} copies where normal cells have ${call.expected_copies}`;
  const change = call.call === "loh" ? "LOH" : "or one copy";
  const mosaic = call.cell_fraction && `${change} in ${Math.round(100 * call.cell_fraction)}% of cells`;
  return [total, mosaic, call.alleles && `major + minor ${call.alleles}`].filter(Boolean).join(", ");
}

function trackText({ track, share, regions }) {
  const names = regions.length
    ? ` (${regions.slice(0, 8).join(", ")}${regions.length > 8 ? ", …" : ""})`
    : "";
  return `${track} covers ${Math.round(100 * share)}%${names}`;
}

const paragraph = (...children) => html("p", {}, ...children);

function callDetails(call) {
  const { chromosome, start, end } = call;
  const inside = genes.filter(
    (gene) => !gene.role && gene.chromosome === call.home && overlaps(gene, call),
  );
  const others = [...new Set(inside.map((gene) => gene.symbol))];
  return [
    paragraph(
      html("span", { class: `kind ${call.call}` }, callTitle(call)),
      ` ${callSize(call)}, log2 ${signed(call.log2)}, ${copiesText(call)}; q ${qValue(call.q_value)}. `,
      regionLinks(chromosome, start, end),
    ),
    paragraph(
      `At least ${locusText(chromosome, start, end)}; `,
      `at most ${locusText(chromosome, call.outer_start, call.outer_end)}.`,
    ),
    call.cancer_genes.length > 0 &&
      paragraph("Cancer genes: ", geneList(call.cancer_genes, call.driver_genes, 20)),
    call.flanking_genes.length > 0 &&
      paragraph(`Of these, past the last altered probe: ${call.flanking_genes.join(", ")}`),
    others.length > 0 && paragraph("Other genes: ", geneList(others, [], 12)),
    call.tracks.length > 0 && paragraph(call.tracks.map(trackText).join("; ")),
  ];
}

function geneDetails(gene) {
  const { name, offset } = gene.chromosome;
  const [start, end] = [gene.from - offset, gene.to - offset];
  const [first, stop] = probes.between(gene.from, gene.to);
  const mean =
    probes.log2.subarray(first, stop).reduce((sum, value) => sum + value, 0) / (stop - first);
  const touching = calls
    .filter((call) => overlaps(call, gene))
    .map((call) => {
      const partly = call.from > gene.from || call.to < gene.to ? ", over part of the gene" : "";
      return `${callTitle(call)} (log2 ${signed(call.log2)}${partly})`;
    });
  return [
    paragraph(
      geneLink(gene.symbol, true),
      ` ${roleText(gene.role)}, ${locusText(name, start, end)}. `,
      regionLinks(name, start, end),
    ),
    paragraph(
      stop > first
        ? `${counted(stop - first, "probe")} in it, mean log2 ${signed(mean)}. `
        : "No probe lies in it. ",
      touching.length ? `${touching.join("; ")}.` : "No call overlaps it.",
    ),
  ];
}

async function probeDetails(probe) {
  const [name, ...facts] = await describeHit({ probe }, methods[0]);
  return [paragraph(html("b", {}, name), ` ${facts.join(", ")}.`)];
}
