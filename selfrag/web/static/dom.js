// Text goes in only as text nodes, so markup in a document, a file's name or a question stays text.

export const byId = (id) => document.getElementById(id);

export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter(Boolean));
  return made;
}

export function button(label, onClick, attributes = {}) {
  const made = element("button", { type: "button", class: "small", ...attributes }, label);
  made.addEventListener("click", () => onClick(made));
  return made;
}

export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
