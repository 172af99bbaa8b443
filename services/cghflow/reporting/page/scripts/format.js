// Numbers as people read them, and elements whose text is never parsed as HTML.

const grouped = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 }).format;
const words = (name) => name.replaceAll("_", " ");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const byId = (id) => document.getElementById(id);

function signed(value, digits = 2) {
  const size = Math.abs(value).toFixed(digits);
  return Number(size) === 0 ? size : (value < 0 ? "−" : "+") + size;
}

function bases(size) {
  if (size >= 1e6) return `${(size / 1e6).toFixed(1)} Mb`;
  return size >= 1e3 ? `${(size / 1e3).toFixed(0)} kb` : `${grouped(size)} bp`;
}

function qValue(q) {
  if (q < 1e-99) return "<1e-99";
  return q < 0.001 ? q.toExponential(0) : q.toFixed(3);
}

/** Attributes that are null or false are left out; those named `on...` are listeners. */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity))
    if (child != null && child !== false) node.append(child);
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const joined = (nodes, separator) =>
  nodes.flatMap((node, index) => (index ? [separator, node] : [node]));

const copyCount = ({ copy_number }) => (copy_number === null ? "" : `${+copy_number.toFixed(1)}`);
