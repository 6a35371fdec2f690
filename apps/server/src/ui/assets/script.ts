/** Runs in the browser. Every action works without it: it only keeps pages and times up to date. */
export const SCRIPT: string = `
const POLL_MS = 5000;
const SETTLE_MS = 1500;
const main = document.querySelector("main");
const offline = document.getElementById("offline");
const relative = new Intl.RelativeTimeFormat("en");
const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });
const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60]];

function showTimes(root) {
  for (const element of root.querySelectorAll("time")) {
    const date = new Date(element.dateTime);
    const seconds = (date - Date.now()) / 1000;
    if (Number.isNaN(seconds)) continue;
    const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size * (size > 60 ? 2 : 1)) ?? [];
    const near = seconds > 5 ? "in under a minute" : "just now";
    element.title = exact.format(date);
    const loose = unit ? relative.format(Math.trunc(seconds / size), unit) : near;
    const text = element.className === "exact" ? element.title : loose;
    if (element.textContent !== text) element.textContent = text;
  }
}

// Changes the page in place, so that focus, scrolling, open folds and typed text all stay.
function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const keyOf = (node) => node.nodeName + "#" + (node.getAttribute?.("id") ?? "");
  const spare = new Map();
  for (const child of old.childNodes) {
    if (!spare.has(keyOf(child))) spare.set(keyOf(child), []);
    spare.get(keyOf(child)).push(child);
  }
  const pairs = [...fresh.childNodes].map((child) => [spare.get(keyOf(child))?.shift(), child]);
  for (const child of [...spare.values()].flat()) child.remove();
  let next = old.firstChild;
  for (const [kept, child] of pairs) {
    // Moving an element would take the focus from it, so what stands before it is moved instead.
    if (kept === next || kept?.contains(document.activeElement)) next = kept.nextSibling;
    else old.insertBefore(kept ?? child, next);
    if (kept) morph(kept, child);
  }
}

let settling;

// An approval that appears or moves under a finger must not take a tap that was meant for another.
function update(fresh) {
  const approvals = (root) => [...root.querySelectorAll(".approval")].map(({ id }) => id).join();
  if (approvals(main) !== approvals(fresh)) {
    document.body.classList.add("settling");
    clearTimeout(settling);
    settling = setTimeout(() => document.body.classList.remove("settling"), SETTLE_MS);
  }
  morph(main, fresh);
}

let source;
let isBusy = false;
let isStale = false;

async function refresh() {
  isStale = true;
  if (isBusy) return;
  isBusy = true;
  while (isStale && main.dataset.live) {
    isStale = false;
    const began = performance.now();
    try {
      const reply = await fetch(location.href, { redirect: "error", signal: AbortSignal.timeout(30000) });
      if (!reply.ok) throw new Error(reply.statusText);
      const page = new DOMParser().parseFromString(await reply.text(), "text/html");
      showTimes(page);
      update(page.querySelector("main"));
      document.title = page.title;
      offline.hidden = true;
    } catch {
      offline.hidden = false;
    }
    if (!main.dataset.live) source?.close();
    // The heavier the page, the longer the rest.
    await new Promise((resolve) => setTimeout(resolve, Math.min(POLL_MS, 200 + 3 * (performance.now() - began))));
  }
  isBusy = false;
}

// A browser allows few connections to one host, so a hidden tab gives its stream up.
function keepLive() {
  const live = main.dataset.live;
  if (!live || document.hidden) return source?.close();
  if (live === "poll") return refresh();
  if (source && source.readyState !== EventSource.CLOSED) return;
  source = new EventSource(live);
  source.onmessage = source.onerror = refresh;
}

// A link to a step, or to a form inside one, opens the folds around it.
function reveal(hash) {
  const target = document.getElementById(hash.slice(1));
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target?.scrollIntoView();
}

document.addEventListener("click", ({ target }) => {
  const anchor = target.closest("a[href^='#']");
  if (anchor) reveal(anchor.hash);
});
document.addEventListener("keydown", ({ key }) => {
  const menu = key === "Escape" && document.querySelector(".menu[open]");
  if (!menu) return;
  menu.open = false;
  menu.firstElementChild.focus();
});
document.addEventListener("visibilitychange", keepLive);
setInterval(() => {
  showTimes(document);
  keepLive();
}, POLL_MS);
showTimes(document);
reveal(location.hash);
if (main.dataset.live !== "poll") keepLive();
`;
