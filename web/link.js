// Texts in the fragment of a link, which a browser sends to no server.

const MAX_BYTES = 4 << 20; // when unpacked

/** @param {Texts} texts */
export async function packTexts(texts) {
  const packed = new Blob([JSON.stringify(texts)]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const digits = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return digits.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

function sizeLimit() {
  let size = 0;
  return new TransformStream({
    transform(chunk, next) {
      if ((size += chunk.length) > MAX_BYTES) throw new Error("too large");
      next.enqueue(chunk);
    },
  });
}

/**
 * @param {string} fragment
 * @returns {Promise<Texts | undefined>}
 */
export async function unpackTexts(fragment) {
  try {
    const digits = fragment.replaceAll("-", "+").replaceAll("_", "/");
    const packed = new Blob([Uint8Array.from(atob(digits), (byte) => byte.charCodeAt(0))]).stream();
    const { description, name, program, input } = await new Response(
      packed.pipeThrough(new DecompressionStream("deflate")).pipeThrough(sizeLimit())).json();
    const isSound = [description, name, program, input].every((text) => typeof text === "string");
    return isSound && /^\w+\.(?!isa$)\w+$/i.test(name) ? { description, name, program, input } : undefined;
  } catch {
    return undefined;
  }
}
