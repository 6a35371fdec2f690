/** Runs in the browser. Every action works without it: it keeps pages and times up to date, and guards the buttons that this moves. */
export const SCRIPT: string = `
const POLL_MS = 5000;
const HOLD_MS = 1500;
const HELD = { pointerEvents: "none", opacity: 0.5 };
const ACTIONS = "main form[method=post]:not(#sign-in) button";
const main = document.querySelector("main");
const offline = document.getElementById("offline");
const relative = new Intl.RelativeTimeFormat("en");
const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });
const DAY = { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" };
const brief = [DAY, { ...DAY, year: "numeric" }].map((parts) => ({
  minutes: new Intl.DateTimeFormat(undefined, parts),
  seconds: new Intl.DateTimeFormat(undefined, { ...parts, second: "2-digit" }),
}));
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
    const formats = brief[Number(date.getFullYear() !== new Date().getFullYear())];
    const forms = { exact: element.title, clock: formats.seconds.format(date) };
    const text = forms[element.className] ?? loose + " (" + formats.minutes.format(date) + ")";
    if (element.textContent !== text) element.textContent = text;
  }
  // A chart's tooltip can hold no element.
  for (const tip of root.querySelectorAll("title[data-at]"))
    tip.textContent = tip.dataset.words + exact.format(new Date(tip.dataset.at));
}

// A search keeps the zone of the link that it came from until its reader types a time.
function useOwnZone() {
  const { timeZone } = exact.resolvedOptions();
  document.querySelector("[name=tz]").value = document.getElementById("zone").textContent = timeZone;
}

// Changes the page in place, so that focus, scrolling, open folds and typed text all stay.
function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  // A search and the values to approve are the reader's, and must never change under them.
  if (old.hasAttribute("data-still")) return;
  // An open form stays one for the version that its reader saw, so that the server can tell when that has changed.
  if (old.matches(".menu[open]") && old.querySelector("[name=version]")) return;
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

// The style sheet does the same for a page that has just loaded.
function hold(button) {
  button.animate([HELD, HELD], HOLD_MS);
}

// Where each button on show is, and what it would do.
function survey() {
  const shown = [...document.querySelectorAll(ACTIONS)].filter((button) => !button.closest("details:not([open])"));
  return new Map(shown.map((button) => {
    const { x, y, width } = button.getBoundingClientRect();
    return [button, { place: [x, y, width], meaning: [button.form.action, button.formAction, button.value].join() }];
  }));
}

// A button that appears, moves or changes under a finger must not take a tap that was meant for another.
function redraw(change) {
  const before = survey();
  change();
  for (const [button, { place, meaning }] of survey()) {
    const old = before.get(button);
    if (old?.meaning !== meaning || place.some((value, index) => Math.abs(value - old.place[index]) > 2)) hold(button);
  }
}

function showProposals() {
  for (const note of main.querySelectorAll("[data-proposal]"))
    note.hidden = note.dataset.proposal === note.previousElementSibling.dataset.drawn;
}

// The controls that the reader has changed, in forms that can be found again.
const edited = new Set();

// When someone else decides, the form goes, and an objection must not go with it.
function showUnsent() {
  for (const control of edited) {
    if (control.isConnected) continue;
    edited.delete(control);
    if (control.name !== "comment" || !control.value.trim()) continue;
    const note = Object.assign(document.createElement("p"), { className: "notice warn text unsent", role: "alert" });
    note.textContent = "The approval closed before you answered. Your comment was not recorded: " + control.value;
    main.before(note);
    note.scrollIntoView({ block: "nearest" });
  }
}

// Sending one form loads the page again, which would empty the others. A browser may refuse storage.
const draftKey = () => ["drafts", location.pathname, main.dataset.user].join(" ");

function keepDrafts(isKept) {
  const drafts = [...edited].filter(isKept).map(({ form, name, value }) => [form.id, name, value]);
  try {
    if (drafts.length > 0) sessionStorage.setItem(draftKey(), JSON.stringify(drafts));
  } catch {}
}

function restoreDrafts() {
  try {
    const drafts = JSON.parse(sessionStorage.getItem(draftKey()) ?? "[]");
    sessionStorage.removeItem(draftKey());
    for (const [id, name, value] of drafts) {
      const control = document.getElementById(id)?.elements.namedItem(name);
      if (!control) continue;
      control.value = value;
      edited.add(control);
    }
  } catch {}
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
      const fresh = page.querySelector("main");
      // Otherwise the forms would become someone else's, under a header that still names the user.
      if (main.dataset.user && main.dataset.user !== fresh.dataset.user) throw new Error("Signed out");
      showTimes(page);
      redraw(() => {
        morph(main, fresh);
        showProposals();
        showUnsent();
        offline.hidden = true;
      });
      document.title = page.title;
    } catch {
      redraw(() => (offline.hidden = false));
    }
    if (!main.dataset.live || main.dataset.live === "poll") source?.close();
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

document.addEventListener("click", (event) => {
  const anchor = event.target.closest("a[href^='#']");
  if (anchor) redraw(() => reveal(anchor.hash));
  const proposal = event.target.closest("[data-proposal] a");
  if (proposal) keepDrafts(({ form, name }) => name === "comment" || !form.contains(proposal));
  // A key press comes as a click too, which the hold's style does not stop. Nor does the second click of two ever count.
  const button = event.target.closest(ACTIONS);
  if (button && (event.detail > 1 || getComputedStyle(button).pointerEvents === "none")) event.preventDefault();
});
// Back and Forward can show a page again without loading it.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted) document.querySelectorAll(ACTIONS).forEach(hold);
});
document.addEventListener("keydown", (event) => {
  // A key that is kept down would outlast any hold.
  if (event.repeat && event.key === "Enter" && event.target.matches("button, input")) event.preventDefault();
  const menu = event.key === "Escape" && document.querySelector(".menu[open]");
  if (!menu) return;
  menu.open = false;
  menu.firstElementChild.focus();
});
document.addEventListener("input", ({ target }) => {
  if (target.matches("#filters :is([name=since], [name=until])")) useOwnZone();
  if (target.matches("form[id][method=post]:not(#sign-in) [name]")) edited.add(target);
});
document.addEventListener("submit", ({ target }) => keepDrafts(({ form }) => form !== target));
document.addEventListener("visibilitychange", keepLive);
setInterval(() => {
  redraw(() => showTimes(document));
  keepLive();
}, POLL_MS);
showTimes(document);
restoreDrafts();
if (document.querySelector("#filters [name=tz]")?.value === "") useOwnZone();
reveal(location.hash);
if (main.dataset.live !== "poll") keepLive();
`;
