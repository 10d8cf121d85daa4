// The controls beside each answer, the bar at the top, and the keys.
const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];
const articles = $$("article");
const marker = () => $("#marker").value.trim();
const boxes = (within) => $$(".line input", within);
const blank = (article) => $(":scope > template", article.parentElement).content;
const pointsOf = (article) => boxes(blank(article)).map((box) => Number(box.value));
const judge = (article) => verdict(entriesFor(article.dataset), article.dataset.version, pointsOf(article));
const mine = (article) =>
  entriesFor(article.dataset).filter((e) => isMine(e, marker())).sort((a, b) => b.time - a.time)[0];

// Change my entry for an answer. A new mark replaces every mark that is on show beside it.
function change(article, fields) {
  const { student, question, version } = article.dataset;
  const old = mine(article) ?? { line: newName(), time: 0, marked: 0, ticks: [], mark: null, comment: "", replaces: [] };
  const entry = { ...old, student, question, device, marker: marker(), ...fields };
  const others = entriesFor(article.dataset).filter((other) => other.line !== old.line);
  const marked = entry.mark !== null || entry.ticks.length > 0;
  if ("mark" in fields) {
    entry.replaces = marked ? [...new Set([...old.replaces, ...others.flatMap(tokensOf)])] : [];
    entry.marked = Math.max(Date.now(), old.time + 1);
  }
  if ("mark" in fields || !marked) entry.version = version;
  keep({ ...entry, time: Math.max(Date.now(), old.time + 1) });
  show(article);
  showProgress();
}

function tokensOf(entry) {
  return entry.mark !== null || entry.ticks.length ? [token(entry)] : [];
}

function show(article) {
  const { state, rivals } = judge(article);
  const points = pointsOf(article);
  const mark = rivals.length && state !== "conflict" ? worth(rivals[0], points) : null;
  article.dataset.state = state;
  $(".state", article).textContent = {
    new: "not marked",
    marked: `marked ${mark}`,
    stale: `rewritten since it was marked ${mark}`,
    conflict: "markers disagree: mark it again",
  }[state];
  if (!$(".mark", article)) return;
  boxes(article).forEach((box, i) => (box.checked = mark !== null && Boolean(rivals[0].ticks[i])));
  fill($(".mark", article), mark ?? "");
  fill($("textarea", article), mine(article)?.comment ?? "");
  $(".keep", article).hidden = state !== "stale";
  const others = entriesFor(article.dataset).filter((e) => e !== mine(article) || state === "conflict");
  $(".others", article).replaceChildren(...others.flatMap((entry) => describe(entry, rivals, points)));
}

function fill(field, value) {
  if (field === document.activeElement && document.hasFocus() && field.dataset.typing) return;
  field.value = value;
  field.setCustomValidity("");
}

function describe(entry, rivals, points) {
  const mark = worth(entry, points);
  const said = [mark === null ? "" : `${mark}${rivals.includes(entry) ? "" : " (replaced)"}`, entry.comment];
  const item = document.createElement("li");
  item.textContent = `${entry.marker || "Another marker"}: ${said.filter(Boolean).join(". ")}`;
  return said.some(Boolean) ? [item] : [];
}

function showProgress() {
  for (const label of $$("[data-progress]")) {
    const states = $$(`#${label.dataset.progress} > article`).map((article) => article.dataset.state);
    label.textContent = `${states.filter((state) => state === "marked").length}/${states.length}`;
  }
  const count = unsaved().length;
  $("#status").className = storeWorks ? "" : "bad";
  $("#status").textContent = !storeWorks
    ? "This browser keeps nothing. Save before you close the page."
    : count ? `${count} not in a saved file yet` : "Nothing new to save";
}

const merged = new Set(page.entries.map((entry) => `${entry.line} ${entry.time}`));
let savedUpTo = 0;

function unsaved() {
  const since = Math.max(savedUpTo, recall("saved") ?? 0);
  return [...lines.values()].filter((e) => e.time > since && !merged.has(`${e.line} ${e.time}`));
}

function save() {
  readStore();
  const students = new Set(articles.map((article) => article.dataset.student));
  const entries = [...lines.values()].filter((entry) => students.has(entry.student));
  const content = { format: page.format, assignment: page.assignment, entries };
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([JSON.stringify(content, null, 1)], { type: "application/json" }));
  link.download = `marks-${page.assignment}-${marker().replace(/[^\p{L}\p{N}]+/gu, "-") || device.slice(0, 4)}.json`;
  link.click();
  savedUpTo = remember("saved", Math.max(0, ...entries.map((entry) => entry.time)));
  showProgress();
}

async function load(file) {
  try {
    const content = JSON.parse(await file.text());
    if (content.assignment !== page.assignment || content.format !== page.format) throw new Error();
    content.entries.forEach(keep);
    showAll();
  } catch {
    $("#status").textContent = `${file.name} is not a marks file for ${page.assignment}.`;
  }
}

function tick(article, ticks) {
  change(article, { ticks, mark: null });
}

function typeMark(article, field) {
  const most = pointsOf(article).reduce((a, b) => a + b, 0);
  const text = field.value.normalize("NFKC").trim().replace(",", ".");
  const valid = /^(\d+\.?\d*|\.\d+)$/.test(text) && Number(text) <= most + 1e-9;
  const ticks = boxes(article).map((box) => box.checked);
  // Whatever is not a mark leaves none, so that 35 typed for 3.5 does not stand as 3.
  change(article, { mark: valid ? Number(text) : null, ticks: valid && ticks.includes(true) ? ticks : [] });
  field.setCustomValidity(valid || !text ? "" : `Type a number from 0 to ${most}.`);
  field.reportValidity();
}

// Controls and formulas are made only when an answer comes near the screen, to keep a large class quick.
function prepare(element) {
  if (element.matches("article") && !$(".mark", element)) {
    $(".controls", element).append(blank(element).cloneNode(true));
    $$("details[open]", element).forEach(copyInto);
    show(element);
  }
  typeset(element);
}

function copyInto(details) {
  const original = document.getElementById(details.dataset.copy);
  if (!original || details.children.length > 1) return;
  details.append(...(original.content ?? original).cloneNode(true).childNodes);
  typeset(details);
}

function go(from, step, wanted = () => true) {
  const shown = $$("article:not([hidden])");
  const at = shown.indexOf(from);
  const onScreen = Math.max(0, shown.findIndex((article) => article.getBoundingClientRect().bottom > 80));
  const order = step > 0 ? shown.slice(at < 0 ? onScreen : at + 1) : shown.slice(0, at < 0 ? onScreen + 1 : at).reverse();
  const next = order.find(wanted);
  if (!next) return;
  prepare(next);
  next.focus({ preventScroll: true });
  next.scrollIntoView();
}

function onKey(event) {
  const article = event.target.closest("article");
  if (event.key === "Escape") return article ? article.focus({ preventScroll: true }) : event.target.blur();
  const typing = event.target.matches("textarea, input:not([type=checkbox], [type=file])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const anywhere = {
    j: () => go(article, 1),
    k: () => go(article, -1),
    n: () => go(article, 1, (other) => other.dataset.state !== "marked"),
    s: save,
  };
  const here = {
    0: () => tick(article, pointsOf(article).map(() => false)),
    a: () => tick(article, pointsOf(article).map(() => true)),
    m: () => $(".mark", article).select(),
    c: () => $("textarea", article).focus(),
  };
  const line = article && /^[1-9]$/.test(event.key) && boxes(article)[event.key - 1];
  const action = line ? () => line.click() : (anywhere[event.key] ?? (article && here[event.key]));
  if (action) {
    event.preventDefault();
    action();
  }
}

function onInput({ target }) {
  const article = target.closest("article");
  if (!article) return;
  if (target.matches(".line input")) return tick(article, boxes(article).map((box) => box.checked));
  target.dataset.typing = "yes";
  if (target.matches(".mark")) typeMark(article, target);
  else change(article, { comment: target.value });
  delete target.dataset.typing;
}

function onClick({ target }) {
  const article = target.closest("article");
  if (target.matches(".zero")) tick(article, pointsOf(article).map(() => false));
  if (target.matches(".clear")) tick(article, []);
  if (target.matches(".keep")) {
    const { ticks, mark } = judge(article).rivals[0];
    change(article, { ticks, mark });
    article.focus({ preventScroll: true });
  }
}

// With names hidden, the order follows the random end of each id, and so gives nothing away.
function arrange() {
  const blind = $("#blind").checked;
  const code = (article) => article.dataset.student.slice(-8);
  document.body.classList.toggle("blind", blind);
  for (const article of blind ? [...articles].sort((a, b) => code(a).localeCompare(code(b))) : articles) {
    $(".alias", article).textContent = `Student ${code(article).slice(0, 5)}`;
    article.hidden = $("#todo").checked && article.dataset.state === "marked";
    article.parentElement.append(article);
  }
}

function showAll() {
  articles.forEach(show);
  showProgress();
}

$("#marker").value = recall("marker") ?? "";
$("#blind").checked = recall("blind") ?? false;
$("#marker").addEventListener("input", () => {
  remember("marker", marker());
  showAll();
});
$("#blind").addEventListener("change", () => {
  remember("blind", $("#blind").checked);
  arrange();
});
$("#todo").addEventListener("change", arrange);
$("#save").addEventListener("click", save);
$("#load").addEventListener("change", ({ target }) => load(target.files[0]));
document.addEventListener("keydown", onKey);
document.addEventListener("input", onInput);
document.addEventListener("click", onClick);
document.addEventListener("toggle", ({ target }) => target.open && copyInto(target), true);
addEventListener("storage", () => {
  readStore();
  showAll();
});
addEventListener("beforeunload", (event) => !storeWorks && unsaved().length && event.preventDefault());
showAll();
arrange();

const nearScreen = new IntersectionObserver(
  (seen) => seen.filter((item) => item.isIntersecting).forEach((item) => prepare(item.target)),
  { rootMargin: "1500px" },
);
$$(".maths").forEach((element, i) => (i < 30 ? prepare(element) : nearScreen.observe(element)));
