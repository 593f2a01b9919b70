// Turns a record's pictures into a pager with zoom. Without it, each is a link to its large copy.
const ZOOM_STEP = 1.6, MAX_ZOOM = 17, FEW_PAGES = 12;
const viewer = document.querySelector(".viewer"), find = selector => viewer.querySelector(selector);
const stage = find(".stage"), picture = find(".stage img"), menu = find("select"), title = picture.alt;
const links = [...viewer.querySelectorAll(".sheets a")];
const sheets = links.length ? links.map(link => ({shown: link.dataset.shown, large: link.href, label: link.textContent}))
  : [{shown: picture.src, large: find(".stage a").href}];
const isRightToLeft = getComputedStyle(viewer).direction === "rtl";
let at = 0, zoom = 1, width = 1, height = 1;

const allow = (name, isAllowed) => find(`[name=${name}]`)?.setAttribute("aria-disabled", !isAllowed);

function zoomTo(wanted) {
  // The point in the middle stays there.
  const side = isRightToLeft ? -1 : 1;
  const across = (side * stage.scrollLeft + stage.clientWidth / 2) / stage.scrollWidth;
  const down = (stage.scrollTop + stage.clientHeight / 2) / stage.scrollHeight;
  zoom = wanted < 1.01 ? 1 : Math.min(MAX_ZOOM, wanted);
  const scale = zoom * Math.min(stage.offsetWidth / width, stage.offsetHeight / height);
  Object.assign(picture.style, zoom > 1 ? {width: `${width * scale}px`, height: `${height * scale}px`} : {width: "", height: ""});
  stage.classList.toggle("is-zoomed", zoom > 1);
  if (zoom > 1 && picture.src !== sheets[at].large) picture.src = sheets[at].large;
  stage.scrollTo(side * (across * stage.scrollWidth - stage.clientWidth / 2), down * stage.scrollHeight - stage.clientHeight / 2);
  allow("out", zoom > 1);
  allow("in", zoom < MAX_ZOOM);
}

function show(number) {
  links[at]?.removeAttribute("aria-current");
  at = Math.max(0, Math.min(sheets.length - 1, number));
  zoomTo(1);
  picture.src = sheets[at].shown;
  if (!menu) return;
  links[at].setAttribute("aria-current", "page");
  picture.alt = `${title}: ${sheets[at].label}`;
  find(".caption bdi").textContent = sheets[at].label;
  menu.selectedIndex = at;
  allow("previous", at > 0);
  allow("next", at < sheets.length - 1);
}

function measure() {
  ({naturalWidth: width, naturalHeight: height} = picture);
  // The first picture shapes the frame, which then holds still as pages turn.
  if (!stage.style.getPropertyValue("--shape")) stage.style.setProperty("--shape", width / height);
  zoomTo(zoom);
}

function turnTo(number) {
  show(number);
  if (menu) history.replaceState(null, "", `#page-${at + 1}`);
}

function follow(hash) {
  const number = /^#page-(\d+)$/.exec(hash)?.[1];
  if (!number) return;
  turnTo(number - 1);
  stage.focus({preventScroll: true});
  viewer.scrollIntoView();
}

const actions = {
  previous: () => turnTo(at - 1),
  next: () => turnTo(at + 1),
  in: () => zoomTo(zoom * ZOOM_STEP),
  out: () => zoomTo(zoom / ZOOM_STEP),
  full: () => document.fullscreenElement ? document.exitFullscreen() : viewer.requestFullscreen(),
};

viewer.addEventListener("click", event => {
  const link = event.target.closest("details a");
  if (!link) return actions[event.target.name]?.();
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  follow(link.hash || `#${link.parentElement.id}`);
});

viewer.addEventListener("keydown", event => {
  const [back, on] = isRightToLeft ? ["ArrowRight", "ArrowLeft"] : ["ArrowLeft", "ArrowRight"];
  // The arrow keys move about a picture that is zoomed.
  const turning = zoom > 1 ? {} : {[back]: actions.previous, [on]: actions.next, Home: () => turnTo(0), End: () => turnTo(Infinity)};
  const action = {"+": actions.in, "=": actions.in, "-": actions.out, 0: () => zoomTo(1), ...turning}[event.key];
  if (!action || event.target === menu || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});

stage.addEventListener("dblclick", () => zoomTo(zoom > 1 ? 1 : ZOOM_STEP ** 2));
stage.addEventListener("pointermove", event => {
  if (event.buttons && event.pointerType === "mouse") stage.scrollBy(-event.movementX, -event.movementY);
});
addEventListener("hashchange", () => follow(location.hash));

menu?.append(...sheets.map(({label}, number) => new Option(`${number + 1} / ${sheets.length} · ${label}`)));
menu?.addEventListener("change", () => turnTo(menu.selectedIndex));
stage.replaceChildren(picture);
stage.tabIndex = 0;
picture.draggable = false;
viewer.classList.add("is-live");
find(".tools").hidden = false;
find("[name=full]").hidden = !document.fullscreenEnabled;
if (sheets.length > FEW_PAGES) find(".all").open = false;
picture.addEventListener("load", measure);
if (picture.naturalWidth) measure();
show(0);
addEventListener("load", () => follow(location.hash));
