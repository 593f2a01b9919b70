// Finds a page's controls and entries, and acts on them. It keeps the tab on its page, and notes where it was sent.
([source, taughtPaths]) => {
  const LIKE_ROWS = 3;  // Fewer like siblings are a layout, not a list.
  const MANY_LABELS = 8;  // More different labels than a toolbar has are the titles of entries.
  const MAX_STOPS = 500;  // Of a slider: one for each year of five centuries.
  const MAX_LABEL = 40;  // Characters. A longer text is no button's.
  const PRESSES = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"];
  const HOVERS = ["mouseover", "mouseenter", "pointerover", "pointerenter"];
  const NATIVE = `a, area, button, summary, [tabindex]:not([tabindex="-1"]), [aria-expanded], [aria-controls],
    input:is([type=button], [type=image], [type=submit]), [role=button], [role=link], [role=tab], [role=treeitem],
    [role=menuitem], [role=option], [role=radio], [role=checkbox], [role=switch]`;
  const TEXT_BOX = "textarea, input:is(:not([type]), [type=text], [type=search], [type=email], [type=password])";
  const LINK = "a[href]:not([href=''], [href^='#'], [href^='javascript:' i])";
  const ROUTE = /^#(!?\/\??\w|!\w|[\w-]+\/\w|(?!page=)[\w-]+=\w)/;  // As dewdrop.urls.route_of has it.
  const CLOCK = /\d\d?:\d\d:\d\d/;
  const watch = window.dewdropWatch;
  const tidy = text => (text ?? "").replace(/\s+/g, " ").trim().slice(0, 300).toWellFormed();
  const pause = () => new Promise(done => watch.later(done));
  const frame = () => new Promise(done => watch.nextFrame(() => watch.nextFrame(done)));

  // Holding the page still.
  let addresses = [], forms = [], stopsAtAddress = false;
  const note = address => { if (URL.canParse(address, document.baseURI)) addresses.push(new URL(address, document.baseURI).href); };
  navigation.addEventListener("navigate", event => {
    const url = new URL(event.destination.url);
    if (event.hashChange && !ROUTE.test(url.hash)) return;
    if (!event.formData && !(event.destination.sameDocument && event.navigationType === "replace")) note(url);
    if (!event.destination.sameDocument || stopsAtAddress) event.preventDefault();
  });
  const push = history.pushState;
  history.pushState = function (state, title, address) {
    push.call(this, state, title, address);
    if (stopsAtAddress) throw new Error("Only the address was wanted.");
  };
  window.open = address => { if (address) note(address); return null; };
  history.back = history.forward = history.go = window.close = window.print = () => {};
  const clickLink = HTMLAnchorElement.prototype.click;
  HTMLAnchorElement.prototype.click = function () { this.matches(LINK) ? note(this.href) : clickLink.call(this); };
  // A form that a visitor fills in is searched apart. One with only hidden fields is a script's way to ask for a page.
  HTMLFormElement.prototype.submit = function () {
    if (this.querySelector("textarea, select, input:not([type=hidden]), [name=__VIEWSTATE]")) return;
    const url = new URL(this.getAttribute("action") ?? "", document.baseURI), body = new URLSearchParams(new FormData(this));
    if (this.getAttribute("method")?.toLowerCase() === "post") forms.push([url.href, String(body)]);
    else note(Object.assign(url, {search: body}));
  };
  addEventListener("submit", event => event.preventDefault(), true);

  // Entries.
  const step = one => one.localName + [...one.classList].slice(0, 1).map(name => "." + CSS.escape(name)).join("");
  const pathStep = one => (/^\w+$/.test(one.localName) ? one.localName : "*")
    + (/^[\w-]+$/.test(one.classList[0] ?? "") ? `[contains(@class, '${one.classList[0]}')]` : "");
  const shape = one => one ? step(one).replace(/\d+/g, "") : "";
  function* texts(root, isLeftOut = () => false) {
    const skips = node => /^(script|style|noscript|template|option)$/.test(node.localName) || isLeftOut(node);
    const filter = node => node.nodeType === Node.TEXT_NODE ? NodeFilter.FILTER_ACCEPT
      : skips(node) ? NodeFilter.FILTER_REJECT : NodeFilter.FILTER_SKIP;
    const walk = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT, filter);
    while (walk.nextNode()) if (/[\p{L}\p{N}]/u.test(walk.currentNode.data)) yield walk.currentNode;
  }
  const place = one => `${one.parentElement?.localName} ${one.localName}`;
  // A map's tiles are marked as decoration, and are placed one by one.
  const isContent = picture => !(picture.getAttribute("alt") === "" && /translate|left:/.test(picture.getAttribute("style") ?? ""));
  const entries = root => ({
    texts: Object.fromEntries([...texts(root)].map(node => [tidy(node.data).replace(CLOCK, ""), place(node.parentElement)])),
    pictures: [...root.querySelectorAll("img[data-src], img[src]:not([src^='data:'])")].filter(isContent).map(one => one.dataset.src ?? one.getAttribute("src")),
    links: Object.fromEntries([...root.querySelectorAll(":is(a, area)[*|href], iframe[src], frame[src]")].flatMap(one => {
      const written = one.getAttribute("href") ?? one.getAttribute("xlink:href") ?? one.getAttribute("src");
      const isAddress = URL.canParse(written, document.baseURI) && (written[0] !== "#" || ROUTE.test(written));
      return isAddress ? [[new URL(written, document.baseURI).href, tidy(one.textContent)]] : [];
    })),
  });

  // Controls.
  const listens = (one, names) => names.some(name => one["on" + name] || watch.listeners.get(one)?.has(name));
  const points = one => one && getComputedStyle(one).cursor === "pointer";
  const ownText = one => {
    const found = texts(one, node => shape(node) === shape(one) || (one.localName === "li" && node.localName === "li"));
    return tidy([...found.take(4)].map(node => node.data).join(" "));
  };
  const hearsScrolling = one => one && (listens(one, ["scroll", "scrollend"]) || watch.observed.size || watch.polls);
  const scrolls = one => one.scrollHeight > one.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(one).overflowY);
  // A choice may wait for the next button to be pressed. With a text box beside it, it is part of a search.
  function buttonAfter(field) {
    const group = field.form ?? field.closest(":has(button, [type=button])");
    if (!group || (group !== document.body && group.querySelector(TEXT_BOX))) return undefined;
    const near = [...group.querySelectorAll("button, a, li, tr, input:is([type=button], [type=submit])")]
      .find(one => field.compareDocumentPosition(one) === Node.DOCUMENT_POSITION_FOLLOWING && !one.querySelector("input, select"));
    return near?.matches("button, input") ? near : undefined;
  }
  let actions = new Map(), lookedAt;

  function controls() {
    const counts = new Map(), longest = new Map(), found = [];
    // A player's buttons bring no entries, but one may bring its next recording.
    const boxes = watch.playerBoxes().map(([, box]) => box);
    const isOffered = one => !boxes.some(box => box.contains(one)) || (watch.isPlaying && one.matches("button, li:not([role])"));
    const all = [...document.querySelectorAll("body, body *")].filter(isOffered);
    for (const one of all) {
      if (!counts.has(one.parentElement)) counts.set(one.parentElement, {});
      const tally = counts.get(one.parentElement);
      tally[one.localName] = (tally[one.localName] ?? 0) + 1;
    }
    const siblings = one => counts.get(one.parentElement)?.[one.localName] ?? 0;
    for (const one of all.toReversed()) {
      const rows = one.matches("option") ? 0 : Math.max(longest.get(one) ?? 0, siblings(one));
      longest.set(one.parentElement, Math.max(longest.get(one.parentElement) ?? 0, rows));
    }
    // The length of the longest list that stands next to it, or next to a close ancestor.
    const beside = (one, levels = 3) => !one || one === document.body || !levels ? 0 : Math.max(
      beside(one.parentElement, levels - 1),
      ...["previousElementSibling", "nextElementSibling"].flatMap(way => [one[way], one[way]?.[way]])
        .map(other => other && shape(other) !== shape(one) ? Math.max(longest.get(other) ?? 0, siblings(other)) : 0),
    );
    const isRow = one => one.matches("li, tr") || (siblings(one) >= LIKE_ROWS && one.parentElement !== document.body);
    const rowsOf = one => one ? [...(isRow(one) ? [one] : []), ...rowsOf(one.parentElement)] : [];
    const isPressed = one => listens(one, PRESSES) || (points(one) && !points(one.parentElement));
    const isNamedLeaf = one => !one.childElementCount && (one.id || one.classList.length) && one.textContent.length < MAX_LABEL;
    const isProse = one => one.localName === "p" && one.textContent.length > 5 * MAX_LABEL;
    // A listener on an ancestor may serve any row below it.
    const heard = new Set([window, document, document.documentElement].some(one => listens(one, PRESSES)) ? [document.documentElement] : []);
    const marked = new Set(), taught = new Set(taughtPaths.flatMap(path => {
      const nodes = document.evaluate(path, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
      return Array.from({length: nodes.snapshotLength}, (_, at) => nodes.snapshotItem(at));
    }));
    const add = (one, action, work, more) => { found.push({one, action, work, ...more}); marked.add(one); };
    for (const one of all) {
      if (heard.has(one.parentElement) || isPressed(one)) heard.add(one);
      if (marked.has(one.parentElement) && isRow(one.parentElement) && one.matches("td, th") && !isPressed(one)) continue;
      if (one !== document.scrollingElement && one.firstElementChild && scrolls(one)) found.push({one, action: "scroll", work: () => scroll(one), label: ""});
      const link = one.closest("a[href]");
      if (link?.matches(LINK) || ROUTE.test(link?.getAttribute("href"))) {
        if (listens(one, HOVERS)) add(one, "hover", () => hover(one));
      } else if (taught.has(one) && !one.matches("select, :disabled")) {
        add(one, "press", () => press(one));
      } else if (one.matches(`:disabled, [aria-disabled=true], [aria-expanded=true], [open] > summary, script, style,
        option, optgroup, ${TEXT_BOX}, :is(${TEXT_BOX}) + :is(button, input), label:has(input), label[for]`)) {
        continue;
      } else if (one.matches("select")) {
        for (const option of one.options) if (!option.disabled) add(one, "choose", () => choose(one, "selectedIndex", option.index), {label: tidy(option.text), value: option.value});
      } else if (one.matches("[type=range], [type=number][max]")) {
        const [low, high] = [+one.min, +(one.max || 100)], stride = Math.max(+one.step || 1, (high - low) / MAX_STOPS);
        for (let stop = low; stop <= high; stop += stride) add(one, "choose", () => choose(one, "value", stop), {label: String(stop)});
      } else if (one.matches("[type=radio], [type=checkbox]")) {
        add(one, "choose", () => tick(one), {label: tidy(one.labels?.[0]?.textContent), value: one.value});
      } else if (one.form && /submit|image|reset/.test(one.type) && (one.form.querySelector(TEXT_BOX) || !listens(one, PRESSES))) {
        continue;
      } else if (one !== document.body && (one.matches(NATIVE) || isPressed(one))) {
        add(one, "press", () => press(one));
      } else if (listens(one, HOVERS)) {
        add(one, "hover", () => hover(one));
      } else if (heard.has(one) && one !== document.body && !one.matches("br, hr") && !isProse(one) && !one.querySelector(`${LINK}, button, input, select`)
        && !one.parentElement.closest("a, button") && !(marked.has(one.parentElement) && isRow(one.parentElement) && one.textContent.trim().length > 1)
        && (isRow(one) || Object.keys(one.dataset ?? {}).length || (marked.has(one.parentElement) && siblings(one) > 1) || isNamedLeaf(one))) {
        add(one, "press", () => press(texts(one).next().value?.parentElement ?? one), {isGuess: true});
      }
    }
    if ([window, document, document.body].some(hearsScrolling)) {
      found.push({one: document.documentElement, action: "scroll", work: () => scroll(document.scrollingElement), label: ""});
    }
    if ([window, document, document.body].some(one => one && listens(one, ["keydown", "keyup"]))) {
      found.push({one: document.body, action: "key", work: pressRightArrow, label: ""});
    }

    for (const control of found) {
      const {one, action} = control;
      control.label ??= ownText(one) || tidy(one.value || one.ariaLabel || one.title || one.alt || one.querySelector("[alt]")?.alt);
      control.sign = control.label || (one.childElementCount ? "" : tidy(one.textContent));
      control.isNumber = action === "press" && /^\d{1,3}$/.test(control.label);
      const name = one.matches("select, [type=radio]") ? one.name || one.id : "";
      control.kind = [action, shape(one.parentElement), shape(one), name, control.isNumber, !control.label].join();
    }
    // The same word on every row, such as "Open" beside "Delete", is a kind of its own.
    for (const peers of Map.groupBy(found, control => control.kind).values()) {
      const commands = [...Map.groupBy(peers, control => control.label).values()].filter(same =>
        same.length >= LIKE_ROWS && !same[0].isNumber && same[0].action !== "hover" && same[0].one.matches("a, button, input, img, span"));
      // More than a row has room for are the words of a text.
      if (commands.length <= MANY_LABELS) for (const control of commands.flat()) control.kind += control.label;
    }
    actions = new Map();
    lookedAt = watch.changes();
    return [...Map.groupBy(found, control => control.kind).values()].flatMap(peers => {
      const hasTitles = new Set(peers.map(control => control.label)).size > MANY_LABELS;
      return peers.map(({one, action, work, kind, label, sign, value, isNumber, isGuess}, at) => {
        const rows = action === "press" && !isNumber ? rowsOf(one.parentElement).slice(0, 2).filter(row => row.matches("li, tr") || !sign || sign === peers.at(at - 1).sign && peers.length > 1) : [];
        const data = [...one.attributes].filter(({name}) => /^(data-|onclick|href|coords|id$)/.test(name)).map(({value}) => tidy(value));
        const neighbour = action === "press" && !isNumber && hasTitles && !data.length ? peers[at - 1]?.label : "";
        let id = JSON.stringify([kind, label || (rows.length ? "" : sign), value, action === "scroll" ? [] : data, rows.map(ownText), neighbour]);
        while (actions.has(id)) id += "+";
        const button = action !== "choose" ? undefined : one === peers[at - 1]?.one ? peers[at - 1].button : buttonAfter(one);
        peers[at].button = button;
        actions.set(id, {one, action, work, button, isGuess});
        const select = one.parentElement ? `//${pathStep(one.parentElement)}/${pathStep(one)}` : "/html";
        return {
          id, kind, label, action, select, is_number: isNumber, is_guess: Boolean(isGuess), is_taught: taught.has(one), role: one.role ?? "",
          has_link: Boolean(one.closest(LINK) || (peers.length > LIKE_ROWS && rows[0]?.matches("li, tr") && rows[0].querySelector(LINK))),
          button: tidy(button?.value || button?.textContent),
          is_entry: hasTitles || one.matches("option, select") && peers.length > MANY_LABELS, peers: peers.length,
          is_in_row: !isNumber && (rows.some(row => ownText(row) !== label) || one.matches("tr")), beside: peers.length > 100 ? 0 : beside(one),
        };
      });
    });
  }

  // Acts.
  const fire = (one, ...names) => names.forEach(name => one.dispatchEvent(new (name.startsWith("pointer") ? PointerEvent : MouseEvent)(
    name, {bubbles: !name.endsWith("enter"), cancelable: true, view: window})));
  const hover = one => fire(one, ...HOVERS);
  const pressRightArrow = () => ["keydown", "keyup"].forEach(name => document.body.dispatchEvent(
    new KeyboardEvent(name, {key: "ArrowRight", code: "ArrowRight", keyCode: 39, which: 39, bubbles: true})));
  function press(one) {
    fire(one, ...HOVERS, "pointerdown", "mousedown", "pointerup", "mouseup", "click");
    const hearsTwo = near => near && (listens(near, ["dblclick"]) || hearsTwo(near.parentElement));
    if (!addresses.length && watch.changes() === lookedAt && hearsTwo(one)) fire(one, "dblclick");
  }
  // Frameworks watch the element's own setter, so plain assignment is not enough.
  function choose(field, property, value) {
    Object.getOwnPropertyDescriptor(Object.getPrototypeOf(field), property).set.call(field, value);
    for (const name of ["input", "change"]) field.dispatchEvent(new Event(name, {bubbles: true}));
  }
  // Boxes may narrow one another, so each is ticked alone.
  let ticked;
  function tick(box) {
    if (ticked?.checked && ticked !== box) ticked.click();
    box.click();
    ticked = box.type === "checkbox" ? box : ticked;
  }
  // A virtual list holds only the rows in view, so it is walked a screen at a time. Any other is sent to its end.
  const virtual = new WeakSet();
  async function scroll(pane) {
    const go = async top => { pane.scrollTo({top, behavior: "instant"}); await frame(); };
    const from = pane.scrollTop;
    if (virtual.has(pane)) {
      await go(from + 0.9 * pane.clientHeight);
      return pane.scrollTop > from || !virtual.delete(pane);
    }
    // A script that watches the list's end hears nothing unless that has left the view.
    await go(0);
    const first = Object.keys(entries(pane).texts);
    if (watch.observed.size) for (const one of [...watch.observed].slice(-20)) { one.scrollIntoView({behavior: "instant"}); await frame(); }
    await go(pane.scrollHeight);
    if (!pane.scrollTop) dispatchEvent(new Event("scroll"));
    const last = entries(pane).texts;
    if (from || first.filter(text => !(text in last)).length < LIKE_ROWS) return false;
    virtual.add(pane);
    await go(0);
    return true;
  }

  // Acts on each in turn, until one does more than name an address.
  async function act(ids, onlyForAddress, mayPressButton) {
    const outcomes = [];
    stopsAtAddress = onlyForAddress;
    for (const id of ids) {
      const {one, action, work, button, isGuess} = actions.get(id);
      // Many libraries set a timer at any click, so that is no sign that a guess was right.
      const activity = isGuess ? watch.effects : watch.activity, before = activity(), isStale = watch.changes() !== lookedAt;
      if (!one.isConnected) break;
      // The page's own timers were waited for as it loaded. Only a scrolling may be noticed by one of those.
      watch.actedAt = action === "scroll" ? 0 : performance.now();
      watch.isActing = true;
      const moved = await work();
      await pause();
      if (button && mayPressButton && activity() === before && !addresses.length) press(button);
      await pause();
      watch.isActing = false;
      const stirred = isStale || watch.isFading() || activity() !== before;
      outcomes.push({addresses: addresses.splice(0), forms: forms.splice(0), stirred, moved: moved === true});
      if (stirred) { watch.hurry(); break; }
    }
    return outcomes;
  }

  // A choice that the page remembers, such as a language, must not change the pages that are opened after it.
  const stores = [localStorage, sessionStorage].map(store => [store, {...store}]), cookies = dewdropCookies.length;
  function forget() {
    for (const [store, values] of stores) { store.clear(); Object.assign(store, values); }
    for (const name of dewdropCookies.slice(cookies)) for (const path of ["", "; path=/"]) document.cookie = `${name}=; max-age=0${path}`;
  }

  window.dewdropControls = {
    act,
    forget,
    look: () => ({...entries(document.documentElement), controls: controls(), addresses: addresses.splice(0)}),
  };
  return JSON.stringify(entries(new DOMParser().parseFromString(source, "text/html").documentElement));
}
