// Lets the user choose a part of the stored page in a frame, by mouse or from a list. The frame runs no script itself.
const TEXT = "dewdrop-text";
const PARTS = `${TEXT}, img, button, input:not([type=hidden]), a`;
const EMPHASIS = "i, em, u, sub, sup, small, font, abbr, cite, q, span:not([class])";
const SHOWN_CHARACTERS = 70;

export const byId = (id) => document.getElementById(id);
export const shorten = (text) => (text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text);
const tidy = (text) => text.replace(/\s+/g, " ").trim();
const textsIn = (node) => (node.matches(TEXT) ? [node] : [...node.querySelectorAll(TEXT)]);

function linesOf(texts) {
  const lines = new Map();
  for (const text of texts) {
    const { dewdropLine } = text.dataset;
    const range = lines.get(dewdropLine) ?? text.ownerDocument.createRange();
    if (!lines.has(dewdropLine)) range.setStartBefore(text);
    range.setEndAfter(text);
    lines.set(dewdropLine, range);
  }
  return [...lines.values()].map((range) => tidy(range.toString()));
}

// A choice is some nodes, named by the first, with their words.
const choiceOf = (nodes) => ({ nodes, part: nodes[0].dataset.dewdropPart, lines: linesOf(nodes.flatMap(textsIn)) });

// What a click on some words most likely means: their link or marked span, or else their line without its label.
function likeliest(text, line) {
  const isLabel = (one) => /[:：]\s*$/.test(one.textContent) || one.parentElement.matches("b, strong, label");
  const value = line.slice(line[0] !== text && isLabel(line[0]) ? 1 : 0);
  let owner = text.parentElement;
  while (owner.matches(EMPHASIS)) owner = owner.parentElement;
  return value.every((one) => owner.contains(one)) ? value : textsIn(owner).filter((one) => line.includes(one));
}

// From the likeliest choice outwards. Each step holds more than the one before it.
function stepsFrom(node) {
  const steps = [];
  if (node.matches(TEXT)) {
    const line = [...node.ownerDocument.querySelectorAll(`[data-dewdrop-line="${node.dataset.dewdropLine}"]`)];
    steps.push([node], likeliest(node, line), line);
  }
  const first = Math.min(1, steps.length);
  const isWhole = (element) => (steps[2] ?? []).every((text) => element.contains(text));
  for (let element = node; element.parentElement; element = element.parentElement) {
    if (element.dataset.dewdropPart && !element.matches(TEXT) && isWhole(element)) steps.push([element]);
  }
  const size = (nodes) => nodes.reduce((sum, one) => sum + (one.matches(`${TEXT}, img`) ? 1 : one.querySelectorAll(`${TEXT}, img`).length), 0);
  const sizes = steps.map(size);
  const kept = steps.map((_, at) => at).filter((at) => at === 0 || sizes[at] > sizes[at - 1]);
  return { steps: kept.map((at) => steps[at]), at: kept.findLastIndex((at) => at <= first) };
}

function wordsFor(node) {
  if (node.matches("img")) return `Picture: ${node.alt}`;
  return node.matches(TEXT) ? tidy(node.textContent) : `${node.matches("a") ? "Link" : "Button or box"}: ${node.getAttribute("value") ?? ""}`;
}

export class Pointer {
  #frame = byId("stored");
  #list = byId("part");
  #nodes = new Map();
  #steps = [];
  #at = 0;
  #outlines = null;
  choice = null;

  constructor(onChoice) {
    this.onChoice = onChoice;
    this.#frame.addEventListener("load", () => this.#enter());
    const page = this.#frame.contentDocument;
    if (page?.readyState === "complete" && page.URL !== "about:blank") this.#enter();
    this.#list.addEventListener("change", () => this.#list.value && this.#start(this.#nodes.get(this.#list.value), true));
    byId("wider").addEventListener("click", () => this.#step(1));
    byId("narrower").addEventListener("click", () => this.#step(-1));
    byId("plain").addEventListener("change", ({ target }) => {
      const source = new URL(this.#frame.src);
      source.searchParams[target.checked ? "set" : "delete"]("plain", 1);
      this.#frame.contentWindow.location.replace(source);
    });
  }

  #enter() {
    const page = this.#frame.contentDocument;
    this.#nodes = new Map([...page.querySelectorAll("[data-dewdrop-part]")].map((node) => [node.dataset.dewdropPart, node]));
    const listed = [...page.querySelectorAll(PARTS)].filter((node) => node.matches(TEXT) || !node.querySelector(`${TEXT}, img`));
    this.#list.length = 1;
    for (const node of listed) this.#list.add(new Option(shorten(wordsFor(node)), node.dataset.dewdropPart));
    page.addEventListener("click", (event) => {
      event.preventDefault();
      const selection = page.getSelection();
      const dragged = tidy(selection.toString());
      const node = (dragged ? selection.getRangeAt(0).startContainer.parentElement : event.target).closest("[data-dewdrop-part]");
      if (node?.parentElement) this.#start(node, false, dragged);
    });
    this.outline(this.#outlines);
  }

  #start(node, isFromList, dragged) {
    ({ steps: this.#steps, at: this.#at } = stepsFrom(node));
    this.#list.value = (textsIn(node)[0] ?? node).dataset.dewdropPart;
    if (this.#list.selectedIndex < 0) this.#list.value = "";
    if (isFromList) this.#reveal(node);
    this.#step(0, dragged);
  }

  // scrollIntoView would move the screen around the frame too.
  #reveal(node) {
    const { top } = node.getBoundingClientRect();
    const view = this.#frame.contentWindow;
    if (top < 0 || top > view.innerHeight / 2) view.scrollBy({ top: top - view.innerHeight / 4, behavior: "instant" });
  }

  #step(by, dragged) {
    this.#at = Math.max(0, Math.min(this.#steps.length - 1, this.#at + by));
    for (const node of this.choice?.nodes ?? []) delete node.dataset.dewdropChosen;
    this.choice = choiceOf(this.#steps[this.#at]);
    if (dragged) this.choice.lines = [dragged];
    const { nodes, lines } = this.choice;
    for (const node of nodes) node.dataset.dewdropChosen = "";
    for (const control of document.querySelectorAll("[data-needs-part]")) control.disabled = false;
    const name = nodes[0].dataset.dewdropName;
    byId("extent").textContent = lines.length > 1 ? `${lines.length} lines` : name ? `Read as ${shorten(name)}` : "";
    this.onChoice(this.choice);
  }

  // Outlines and names what is read. A field's name stands after the last of its words.
  outline(outlines) {
    this.#outlines = outlines;
    let before = null;
    for (const [part, node] of this.#nodes) {
      const [name, block] = [outlines?.texts[part], outlines?.blocks[part]];
      for (const key of ["dewdropName", "dewdropBlock", "dewdropBadge"]) delete node.dataset[key];
      if (block !== undefined) node.dataset.dewdropBlock = block;
      if (block) node.dataset.dewdropBadge = block;
      if (name) node.dataset.dewdropName = node.dataset.dewdropBadge = name;
      if (name && name === before?.dataset.dewdropName) delete before.dataset.dewdropBadge;
      if (node.matches(TEXT) && /[\p{L}\p{N}]/u.test(node.textContent)) before = node;
    }
    // What is read often stands below a screenful of menus.
    const first = this.#frame.contentDocument.querySelector("[data-dewdrop-name], [data-dewdrop-block]");
    if (first && !this.choice && !this.#frame.contentWindow.scrollY) this.#reveal(first);
  }
}

// Posts a form's token with some values. A failure comes back as an error in words.
export async function ask(url, form, values) {
  try {
    const body = new URLSearchParams({ csrf_token: form.elements.csrf_token.value, ...values });
    return await (await fetch(url, { method: "POST", body })).json();
  } catch {
    return { error: "Dewdrop did not answer, or you have been signed out. Reload this screen: nothing is lost." };
  }
}
