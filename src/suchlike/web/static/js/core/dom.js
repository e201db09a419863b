// Building elements. Strings become text nodes and never markup, so names stay text.

export function h(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined || value === null) continue;
    if (name.includes("-") || name === "role") element.setAttribute(name, value);
    else element[name] = value;
  }
  return fill(element, ...children);
}

/** Replace the children. Arrays are flattened and empty values dropped, for `test && child`. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function svg(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, ...children);
}

/** Like `fill`, but the focus stays on the same control, or else on the one in its position. */
export function refill(element, ...children) {
  const controls = () => [...element.querySelectorAll("button:enabled, a[href], input")];
  const focused = document.activeElement;
  const alike = () =>
    controls().filter((one) => one.type === focused.type && one.textContent === focused.textContent);
  const [position, among] = [controls().indexOf(focused), alike()];
  fill(element, ...children);
  if (position < 0) return;
  const same = alike().length === among.length ? alike()[among.indexOf(focused)] : null;
  (same ?? controls()[position] ?? controls().at(-1) ?? inFront())?.focus({ preventScroll: true });
}

/** What takes the focus when its control has gone. */
export function inFront() {
  const view = document.querySelector(".view:not([inert])");
  const dialog = [...document.querySelectorAll("dialog[open]")].at(-1);
  return dialog ?? view?.querySelector(".grid:not([inert])") ?? view;
}

/** A control that goes while the keyboard is on it would send the next Tab back to the top. */
export function rescueFocus() {
  let held = null;
  addEventListener("focusin", ({ target }) => (held = target.matches(":focus-visible") ? target : null));
  addEventListener("pointerdown", () => (held = null));
  new MutationObserver(() => {
    if (!held || (held.isConnected && !held.closest("[hidden]"))) return;
    const isLost = [held, document.body].includes(document.activeElement);
    held = null;
    if (isLost) inFront()?.focus({ preventScroll: true });
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["hidden"] });
}

/** Call what this gives once a dialog has closed. Its opener may have been drawn anew meanwhile. */
export function holdFocus() {
  const opener = document.activeElement;
  const alike = () =>
    [...document.querySelectorAll("button:enabled")].filter(
      (one) => one.textContent === opener.textContent && !one.closest("[inert], [hidden]"),
    );
  const position = alike().indexOf(opener);
  return () => {
    const isLost = () =>
      document.activeElement.matches("body, dialog:not([open]), dialog:not([open]) *");
    const twins = position < 0 ? [] : alike();
    for (const heir of [opener, twins[position] ?? twins.at(-1), inFront()]) {
      if (isLost()) heir?.focus({ preventScroll: true });
    }
  };
}
