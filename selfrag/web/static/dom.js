// Text goes in only as text nodes, so markup in a document, a file's name or a question stays text.

export const byId = (id) => document.getElementById(id);
export const IN_A_NEW_TAB = { target: "_blank", rel: "noopener noreferrer" };

// A child that is false, null or empty is left out, so `isLate && note` can stand among them.
export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.filter(Boolean));
  return made;
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.filter(Boolean));
}

// The second click of a double-click does nothing: it lands on whatever the first has put in the button's place.
export function onPress(target, action) {
  target.addEventListener("click", (event) => {
    if (event.detail > 1) event.preventDefault();
    else action(target);
  });
  return target;
}

export function button(label, action, attributes = {}) {
  return onPress(element("button", { type: "button", ...attributes }, label), action);
}

export const note = (...children) => element("p", { class: "note" }, ...children);
export const warning = (...children) => element("p", { class: "warning" }, ...children);

// The message replaces the last one that was shown there. With no message, it only takes that away.
export function warnAfter(target, message) {
  if (target.nextElementSibling?.matches("span.warning")) target.nextElementSibling.remove();
  if (message) target.after(element("span", { class: "warning", role: "alert" }, ` ${message}`));
}

export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export function dated(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog[open]")) dialog.close();
}
