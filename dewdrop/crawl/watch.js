// Runs before a page's own scripts, to tell when it is at work and which of its elements listen.
(LONGEST => {
  let changes = 0, begun = 0, asks = 0, typed = -Infinity;
  const watch = window.dewdropWatch = {
    listeners: new WeakMap(), observed: new Set(), changes: () => changes, effects: () => changes + asks, activity: () => changes + asks + begun,
    later: setTimeout.bind(window), nextFrame: requestAnimationFrame.bind(window),
  };
  // A long text has thousands of links to its own parts. If a script answers such a jump, what it does is noticed.
  addEventListener("hashchange", () => asks += !document.querySelector(":target"));
  addEventListener("input", () => typed = performance.now(), true);
  const POLLING = 3;  // A page that sets more timers may be looking again and again at how far it is scrolled.
  let timeouts = 0;
  const timers = new Map();
  // What a control sets going is hurried: its short timers run faster, and the clock that animations read jumps ahead.
  const HASTE = 10, LONGEST_EFFECT = 1000, dateNow = Date.now, getTime = Date.prototype.getTime;
  let skipped = 0;
  Date.now = () => dateNow() + skipped;
  Date.prototype.getTime = function () { const time = getTime.call(this); return time + (Math.abs(time - dateNow()) < 5 ? skipped : 0); };
  watch.hurry = () => {
    skipped += LONGEST_EFFECT;
    for (const one of document.getAnimations()) if (one.effect.getComputedTiming().endTime <= LONGEST) one.playbackRate = HASTE;
  };
  watch.actedAt = 0;
  // A ticker rewrites one text or style for ever, and is no sign that the page is at work.
  const ticks = new WeakMap(), TICKER = 10, SLOWEST_TICK = 500;
  const isTick = ({target, addedNodes, removedNodes}) => {
    if ([...addedNodes, ...removedNodes].some(node => node.nodeType !== Node.TEXT_NODE)) return false;
    const [count, last] = ticks.get(target) ?? [0, 0], now = performance.now();
    const isUntouched = watch.isActing === undefined && typed < 0;
    ticks.set(target, [now - last > SLOWEST_TICK ? 0 : count + isUntouched, now]);
    return ticks.get(target)[0] > TICKER;
  };
  const SHOWN = ["href", "src", "style"];
  new MutationObserver(records => changes += !records.every(isTick))
    .observe(document, {childList: true, subtree: true, characterData: true, attributeFilter: SHOWN});
  // A list may fade out before the next is fetched.
  watch.isFading = () => watch.isActing !== undefined && document.getAnimations()
    .some(one => one.playState === "running" && one.effect.getComputedTiming().endTime <= LONGEST);
  for (const [start, stop] of [["setTimeout", "clearTimeout"], ["setInterval", "clearInterval"]]) {
    const [set, clear] = [window[start], window[stop]];
    window[start] = (work, delay, ...rest) => {
      if (watch.isActing && delay <= LONGEST_EFFECT) delay /= HASTE;
      const id = set(work, delay, ...rest);
      // A search as one types waits a moment for the next key, so its timer is always waited for.
      // So is one that a control sets.
      const isDebounce = (performance.now() - typed < 100 && delay <= 1000) || watch.isActing;
      begun++;
      watch.polls ||= start === "setInterval" || ++timeouts > POLLING;
      const due = start !== "setTimeout" ? Infinity : isDebounce ? 0 : performance.now() + (+delay || 0);
      if (!(delay > LONGEST)) timers.set(id, {delay: +delay || 0, due, since: performance.now()});
      if (start === "setTimeout") set(() => timers.delete(id), delay);
      return id;
    };
    window[stop] = id => { timers.delete(id); clear(id); };
  }
  // The gate learns of a request late, and cannot tell when the page has read the answer.
  let unanswered = 0;
  const count = answer => { asks++; unanswered++; answer.catch(() => {}).then(() => unanswered--); return answer; };
  for (const [owner, name] of [[window, "fetch"], [Response.prototype, "text"], [Response.prototype, "json"]]) {
    const begin = owner[name];
    owner[name] = function (...rest) { return count(begin.apply(this, rest)); };
  }
  const send = XMLHttpRequest.prototype.send;
  XMLHttpRequest.prototype.send = function (...body) {
    count(new Promise(done => listen.call(this, "loadend", done)));
    return send.apply(this, body);
  };
  window.requestAnimationFrame = work => { begun++; return watch.nextFrame(work); };
  const observe = IntersectionObserver.prototype.observe;
  IntersectionObserver.prototype.observe = function (element) {
    if (!element.matches("img, picture")) watch.observed.add(element);
    return observe.call(this, element);
  };
  const listen = EventTarget.prototype.addEventListener;
  EventTarget.prototype.addEventListener = function (name, ...rest) {
    watch.listeners.set(this ?? window, (watch.listeners.get(this ?? window) ?? new Set()).add(name));
    return listen.call(this ?? window, name, ...rest);
  };
  // A shadow root is in no snapshot, so a component gets an ordinary element in its place.
  Element.prototype.attachShadow = function ({mode}) {
    const root = Object.assign(document.createElement("div"), {host: this, mode, adoptedStyleSheets: []});
    root.getElementById = id => root.querySelector("#" + CSS.escape(id));
    Object.defineProperty(this, "shadowRoot", {value: root});
    this.isConnected ? this.prepend(root) : queueMicrotask(() => this.prepend(root));
    return root;
  };
  const cookie = Object.getOwnPropertyDescriptor(Document.prototype, "cookie");
  window.dewdropCookies = [];
  Object.defineProperty(Document.prototype, "cookie", {...cookie, set(text) {
    dewdropCookies.push(String(text).split("=")[0].trim());
    cookie.set.call(this, text);
  }});
  // An index that a worker searches answers with no request and no timer.
  const asked = new Set(), post = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function (...message) {
    asked.add(this);
    asks++;
    listen.call(this, "message", () => asked.delete(this), {once: true});
    return post.apply(this, message);
  };
  // A script may play a recording in an element that is in no document.
  const players = new Set(), media = HTMLMediaElement.prototype, source = Object.getOwnPropertyDescriptor(media, "src");
  Object.defineProperty(media, "src", {...source, set(address) { players.add(this); source.set.call(this, address); }});
  window.Audio = new Proxy(Audio, {construct(kind, given) { const made = new kind(...given); players.add(made); return made; }});
  const allPlayers = () => [...new Set([...document.querySelectorAll("audio, video"), ...players])];
  window.dewdropPlay = () => { watch.isPlaying = true; allPlayers().forEach(one => one.play().catch(() => {})); };
  window.dewdropPlayed = () => allPlayers().flatMap(one => [
    ...[one, ...one.querySelectorAll("source")].map(part => [part.getAttribute("src") && part.src, one.localName]),
    ...[...one.querySelectorAll("track:not([kind=metadata])")].map(track => [track.src, "track"]),
    [one.poster, "poster"],
  ]).filter(([address]) => address);
  // What a player draws around its seek bar, such as "Mute", is not the page's text.
  const SEEK_BAR = "[role=slider], input[type=range]", CONTENT = "h1, h2, dl, table, main";
  watch.playerBoxes = () => [...document.querySelectorAll("audio, video")].map(one => [one, one.closest(`:has(${SEEK_BAR})`)])
    .filter(([, box]) => box && !box.matches("html, body") && !box.querySelector(CONTENT));
  window.dewdropWithoutPlayers = () => {
    const boxes = watch.playerBoxes();
    const bare = (html, [one, box]) => html.replace(box.outerHTML, () => one.outerHTML);
    return boxes.length ? boxes.reduce(bare, document.documentElement.outerHTML) : "";
  };
  window.dewdropState = () => [
    changes,
    document.getElementsByTagName("*").length,
    Math.max(0, ...[...timers.values()].filter(timer => timer.since >= watch.actedAt).map(timer => timer.delay)),
    document.readyState !== "complete" || asked.size > 0 || unanswered > 0 || watch.isFading()
      || [...timers.values()].some(timer => timer.due <= performance.now()),
  ];
})
