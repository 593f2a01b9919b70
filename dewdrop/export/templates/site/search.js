// Searches the index in the folder "search". Each word typed must begin a word of the record.
const SHARDS = 512, CARDS_A_FILE = 100, MAX_WORD = 40, AT_ONCE = 24;
const UNSPACED = "Han Hiragana Katakana Thai Lao Khmer Myanmar".split(" ").map(name => `\\p{sc=${name}}`).join("");
const WORD = new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{N}])+`, "gu");
const [count, hits, more] = ["count", "hits", "more"].map(id => document.getElementById(id));
const loading = new Map(), waiting = new Map();

// Each file of the index is a script that calls this, since a page opened from disk may not fetch anything.
window.found = (name, data) => waiting.get(name)(data);

function load(name) {
  if (!loading.has(name)) loading.set(name, new Promise((resolve, reject) => {
    waiting.set(name, resolve);
    document.head.append(Object.assign(document.createElement("script"), {src: `search/${name}.js`, onerror: reject}));
  }));
  return loading.get(name);
}

async function scores(word) {
  const [first, second] = [...word].map(letter => letter.codePointAt(0));
  const scored = new Map();
  for (const [other, entries] of await load("w" + (first * 31 + (second ?? 0)) % SHARDS)) {
    if (other !== word && !(second && other.startsWith(word))) continue;
    for (const entry of entries) {
      const score = (other === word ? 2 : 1) * (entry % 2 ? 5 : 1);
      scored.set(entry >> 1, Math.max(score, scored.get(entry >> 1) ?? 0));
    }
  }
  return scored;
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

async function card(number) {
  const [page, title, byline, picture] = (await load("c" + Math.floor(number / CARDS_A_FILE)))[number % CARDS_A_FILE];
  const frame = element("span", {className: "frame"}, picture ? element("img", {src: picture, alt: ""}) : "");
  return element("li", {}, element("a", {href: page}, frame, element("b", {dir: "auto"}, title)), element("small", {dir: "auto"}, byline));
}

async function search() {
  const typed = new URLSearchParams(location.search).get("q") ?? "";
  document.querySelector("[name=q]").value = typed;
  const folds = JSON.parse(count.dataset.folds);
  const plain = typed.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "").replace(/./gu, letter => folds[letter] ?? letter);
  const words = plain.match(WORD) ?? [];
  if (!words.length) return count.textContent = count.dataset.empty;
  const [first, ...others] = await Promise.all(words.slice(0, 20).map(word => scores([...word].slice(0, MAX_WORD).join(""))));
  const ranked = [...first].filter(([number]) => others.every(other => other.has(number)))
    .map(([number, score]) => [number, others.reduce((sum, other) => sum + other.get(number), score)])
    .sort((one, other) => other[1] - one[1] || one[0] - other[0]);
  const total = ranked.length;
  more.onclick = async () => {
    hits.append(...await Promise.all(ranked.splice(0, AT_ONCE).map(([number]) => card(number))));
    hits.classList.toggle("plain", !hits.querySelector("img"));
    more.hidden = !ranked.length;
  };
  await more.onclick();
  count.textContent = count.dataset.found.replace("{count}", total.toLocaleString(document.documentElement.lang))
    .replace("{words}", () => `\u2068${typed}\u2069`);
}

search().catch(() => count.textContent = count.dataset.failed);
