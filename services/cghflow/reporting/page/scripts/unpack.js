// Reads the columns that packing.py writes.

async function inflate(packed) {
  const text = atob(packed.planes);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function unpackNumbers(packed) {
  const { length, delta, step = 1 } = packed;
  const planes = await inflate(packed);
  const values = new Float64Array(length);
  let value = 0;
  for (let i = 0; i < length; i++) {
    let zigzag = 0;
    for (let at = i, shift = 0; at < planes.length; at += length, shift += 8)
      zigzag |= planes[at] << shift;
    value = ((delta ? value : 0) + ((zigzag >>> 1) ^ -(zigzag & 1))) | 0;
    values[i] = value * step;
  }
  return values;
}

async function unpackFrequencies(packed) {
  const values = await unpackNumbers(packed);
  for (let i = 0; i < values.length; i++) values[i] = values[i] < -0.501 ? NaN : values[i] + 0.5;
  return values;
}

/** Strings are decoded one at a time: a million of them would take longer than the plots. */
async function unpackText(packed) {
  const { length } = packed;
  const planes = await inflate(packed);
  const width = length && planes.length / length;
  const decoder = new TextDecoder();
  const row = new Uint8Array(width);
  const lower = (byte) => (byte >= 65 && byte <= 90 ? byte + 32 : byte);
  return {
    at(index) {
      let size = 0;
      for (; size < width && planes[size * length + index]; size++)
        row[size] = planes[size * length + index];
      return decoder.decode(row.subarray(0, size));
    },
    /** The first row that equals the text, whatever its case; -1 if there is none. */
    indexOf(text) {
      const wanted = new TextEncoder().encode(text).map(lower);
      if (wanted.length > width) return -1;
      for (let index = 0; index < length; index++) {
        let k = 0;
        while (k < width && lower(planes[k * length + index]) === (wanted[k] ?? 0)) k++;
        if (k === width) return index;
      }
      return -1;
    },
  };
}
