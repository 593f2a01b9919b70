// Keeps a running job's progress up to date. Every screen also works without this script.
const watched = document.querySelector("[data-watch]");

function show(news) {
  const heading = document.getElementById("activity-heading");
  // Screen readers announce each change of the heading, and nothing else.
  if (heading.textContent !== news.heading) heading.textContent = news.heading;
  document.getElementById("progress").innerHTML = news.html;
  document.getElementById("water").setAttribute("transform", `translate(0 ${news.level})`);
  const log = document.getElementById("log");
  if (log && !log.contains(getSelection().anchorNode)) log.textContent = news.log;
}

async function poll() {
  const lost = document.getElementById("lost");
  const began = performance.now();
  try {
    const reply = await fetch(watched.dataset.watch);
    const news = reply.redirected ? {} : await reply.json();
    if (!news.active) return location.replace(location.pathname + location.search);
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
