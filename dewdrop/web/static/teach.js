// Gathers what the user says of a stored page, and shows what it would do. The marks wait in the address until saved.
import { Pointer, ask, byId, shorten } from "./pointer.js";

const form = byId("teach");
const record = Number(form.dataset.record);
const [says, column, words] = ["says", "column", "words"].map(byId);
let marks = [];
let turn = Promise.resolve();

const pointer = new Pointer(({ nodes, lines }) => {
  words.value = lines.join("\n");
  if (nodes[0].matches("img") && says.value === "field") says.value = "picture";
  else if (lines.length && says.value === "picture") says.selectedIndex = 0;
  showInputs();
});

function showInputs() {
  words.parentElement.hidden = says.value !== "field";
  column.hidden = says.value !== "field" || Boolean(says.selectedOptions[0].dataset.column);
}

function showFault(message) {
  byId("fault").hidden = !message;
  byId("fault").textContent = message ?? "";
  if (message) byId("fault").scrollIntoView({ block: "nearest" });
}

function listMarks() {
  const rows = marks.map((mark) => {
    const [row, button] = [document.createElement("li"), document.createElement("button")];
    Object.assign(button, { type: "button", className: "plain", textContent: "Take back" });
    button.setAttribute("aria-label", `Take back: ${mark.words}`);
    button.addEventListener("click", () => change((all) => all.filter((one) => one !== mark)).then(() => byId("part").focus()));
    row.append(`${mark.words} `, button);
    return row;
  });
  byId("marks").replaceChildren(...rows);
  byId("draft").hidden = !marks.length;
  const hash = marks.length ? `#${encodeURIComponent(JSON.stringify(marks))}` : "";
  history.replaceState(null, "", location.pathname + hash);
  for (const link of document.querySelectorAll("[data-carries-marks]")) link.hash = hash;
}

// Changes wait their turn, and one that Dewdrop refuses leaves the marks as they were.
function change(edit) {
  turn = turn.then(async () => {
    const wanted = edit(marks);
    byId("preview").setAttribute("aria-busy", "true");
    const reply = await ask(form.dataset.preview, form, { marks: JSON.stringify(wanted) });
    byId("preview").removeAttribute("aria-busy");
    if (!reply.error) {
      byId("preview").innerHTML = reply.html;
      byId("status").textContent = byId("preview").querySelector("[data-gist]")?.textContent ?? "";
      pointer.outline(reply.outlines);
    }
    if (!reply.error || wanted.length < marks.length) marks = wanted;
    listMarks();
    showFault(reply.error);
  });
  return turn;
}

// To say the same of one page again corrects what was said before, and so does saying something else of one part.
function add(mark) {
  const isCorrected = (old) => old.record === record && (old.part === mark.part
    ? old.says === mark.says && (old.column === mark.column || old.text === mark.text)
    : mark.says === "field" && old.column === mark.column);
  return change((all) => [...all.filter((old) => !isCorrected(old)), mark]);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!pointer.choice) return;
  const [option, isField] = [says.selectedOptions[0], says.value === "field"];
  const name = isField ? option.dataset.column ?? column.value : "";
  const text = isField ? words.value : pointer.choice.lines.join(" ").slice(0, 200);
  const said = isField && !option.dataset.column ? name : option.text;
  add({ record, says: says.value, part: pointer.choice.part, column: name, text, words: text ? `${said}: ${shorten(text)}` : said });
});

says.addEventListener("change", showInputs);
for (const button of document.querySelectorAll("[data-says]")) {
  button.addEventListener("click", () => add({ record, says: button.dataset.says, part: "", column: "", text: "", words: button.textContent }));
}

byId("save").addEventListener("click", async () => {
  byId("save").disabled = true;
  await turn;
  const reply = await ask(location.pathname, form, { marks: JSON.stringify(marks) });
  byId("save").disabled = false;
  showFault(reply.error);
  if (!reply.next) return;
  history.replaceState(null, "", location.pathname);
  location.assign(reply.next);
});

try {
  marks = JSON.parse(decodeURIComponent(location.hash.slice(1))).filter((mark) => mark.says);
} catch {
  // The address holds no marks.
}
change((all) => all);
