// Keeps a running job's progress up to date. Every screen but pointing also works without this script.
const watched = document.querySelector("[data-watch]");

// What is typed while a job or preview runs must outlast the reload at its end.
const typed = {};
const isTick = (control) => control.type === "checkbox";
document.addEventListener("input", ({ target }) => {
  if (target.id && !["file", "password"].includes(target.type)) typed[target.id] = isTick(target) ? target.checked : target.value;
});

function reload() {
  sessionStorage.setItem("typed", JSON.stringify(typed));
  location.replace(location.pathname + location.search);
}

for (const [id, value] of Object.entries(JSON.parse(sessionStorage.getItem("typed") ?? "{}"))) {
  const control = document.getElementById(id);
  if (control) control[isTick(control) ? "checked" : "value"] = typed[id] = value;
}
sessionStorage.removeItem("typed");

// A consent is for one site, so it is taken back when the address turns to another. The server checks that too.
const crawl = document.querySelector("[data-consents]");
if (crawl) {
  const siteOf = (address) => address.trim().toLowerCase().replace(/^(https?:\/\/)?(www\.)?|[?#].*/g, "").replace(/\/([^/]*\.[^/]*)?$/, "");
  const consents = crawl.dataset.consents.split(" ").map((name) => crawl.elements[name]);
  const given = new Set();
  let site = siteOf(crawl.elements.url.value);
  crawl.addEventListener("change", ({ target }) => {
    if (consents.includes(target)) given.add(target.name);
    if (target.name !== "url" || !target.value.trim()) return;
    if (site && site !== siteOf(target.value)) {
      given.clear();
      for (const control of consents) {
        if (isTick(control)) control.checked = false;
        else control.value = control.options?.[0].value ?? "";
        typed[control.id] = isTick(control) ? false : control.value;
      }
    }
    site = siteOf(target.value);
  });
  crawl.addEventListener("formdata", ({ formData }) => given.forEach((name) => formData.append("renewed", name)));
}

// A double click is one click.
let lastSent = { at: 0 };
document.addEventListener("submit", (event) => {
  if (event.submitter === lastSent.by && event.timeStamp < lastSent.at + 1000) event.preventDefault();
  else lastSent = { by: event.submitter, at: event.timeStamp };
});

function show(news) {
  const heading = document.getElementById("activity-heading");
  // Screen readers announce each change of the heading, and nothing else.
  if (heading.textContent !== news.heading) heading.textContent = news.heading;
  document.getElementById("progress").innerHTML = news.html;
  document.getElementById("water").setAttribute("transform", `translate(0 ${news.level})`);
  const review = document.getElementById("review-offer");
  if (review) review.hidden = !news.review;
  const log = document.getElementById("log");
  if (log && !log.contains(getSelection().anchorNode)) log.textContent = news.log;
}

async function poll() {
  const lost = document.getElementById("lost");
  const began = performance.now();
  try {
    const reply = await fetch(watched.dataset.watch);
    const news = reply.redirected ? {} : await reply.json();
    if (!news.active) return reload();
    if (news.html) show(news);
    lost.hidden = true;
  } catch {
    lost.hidden = false;
  }
  // Counting a very large collection takes time that the job could use.
  setTimeout(poll, Math.min(5000, 800 + 10 * (performance.now() - began)));
}

if (watched) setTimeout(poll, 500);

// On a phone the filters would push the results off the screen.
if (matchMedia("(max-width: 51.99rem)").matches) document.querySelector(".filters")?.removeAttribute("open");
