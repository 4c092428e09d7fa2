// Builds and updates elements. Strings only ever become text nodes or attribute values.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name === "key" || name.startsWith("on")) element[name] = value;
    else if (name.startsWith("aria-") && value != null) element.setAttribute(name, value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...nodes(children));
  return element;
}

function nodes(children) {
  return children
    .flat(Infinity)
    .filter((child) => child != null && child !== false && child !== "")
    .map((child) => (child instanceof Node ? child : document.createTextNode(child)));
}

/** h("p.note", {key: "a"}, "text") makes an element; the classes after the tag are optional. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = fill(document.createElement(tag), attributes, children);
  if (classes.length) element.classList.add(...classes);
  return element;
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Makes parent hold the children, touching only what differs, so that focus and selection stay. */
export function patch(parent, ...children) {
  const wanted = nodes(children);
  const keys = new Set(wanted.map((node) => node.key));
  const keyed = new Map();
  for (const old of [...parent.childNodes]) {
    if (old.key === undefined) continue;
    if (keys.has(old.key)) keyed.set(old.key, old);
    else old.remove();
  }
  let cursor = parent.firstChild;
  for (const node of wanted) {
    const old = node.key === undefined ? cursor : keyed.get(node.key);
    const fits = old && old.key === node.key && old.nodeName === node.nodeName;
    if (fits) update(old, node);
    const placed = fits ? old : node;
    if (placed === cursor) cursor = cursor.nextSibling;
    else if (!fits && cursor && cursor.key === undefined && node.key === undefined) {
      cursor.replaceWith(node);
      cursor = node.nextSibling;
    } else parent.insertBefore(placed, cursor);
  }
  while (cursor) {
    const next = cursor.nextSibling;
    cursor.remove();
    cursor = next;
  }
}

function update(old, node) {
  if (old.nodeType === Node.TEXT_NODE) {
    if (old.data !== node.data) old.data = node.data;
    return;
  }
  for (const name of old.getAttributeNames()) {
    // Whether a <details> is open is the reader's choice.
    if (name !== "open" && !node.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of node.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  old.onclick = node.onclick;
  patch(old, [...node.childNodes]);
}
