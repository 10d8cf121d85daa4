// The markers' entries: those that came with the page, and those that this browser keeps.
// Each entry has a key of its own in the browser's store, so two tabs never overwrite each other.
const page = JSON.parse(document.querySelector("main").dataset.marks);
const prefix = `coursework ${page.folder} `;
const lines = new Map(); // the latest state of each entry made in a page
const fromSheets = page.entries.filter((entry) => !entry.line);
let storeWorks = true;

function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(prefix + name));
  } catch {
    storeWorks = false;
    return null;
  }
}

function remember(name, value) {
  try {
    localStorage.setItem(prefix + name, JSON.stringify(value));
  } catch {
    storeWorks = false;
  }
  return value;
}

const newName = () => crypto.getRandomValues(new Uint32Array(2)).join("-");
const device = recall("device") ?? remember("device", newName());
const token = (entry) => entry.token ?? `${entry.line}@${entry.marked}`;

function accept(entry) {
  const newer = entry?.line && !(lines.get(entry.line)?.time >= entry.time);
  if (newer) lines.set(entry.line, entry);
  return newer;
}

function readStore() {
  if (!storeWorks) return;
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(`${prefix}line `)) accept(recall(key.slice(prefix.length)));
  }
}

function keep(entry) {
  if (accept(entry)) remember(`line ${entry.line}`, entry);
}

function entriesFor({ student, question }) {
  const matches = (entry) => entry.student === student && entry.question === question;
  return [...lines.values(), ...fromSheets].filter(matches);
}

function isMine(entry, marker) {
  if (!entry.line) return false;
  return entry.marker ? entry.marker.toLowerCase() === marker.toLowerCase() : entry.device === device;
}

// A typed number counts. Without one the ticks do, if they still fit the rubric.
function worth(entry, points) {
  if (!entry.ticks.length) return entry.mark;
  if (entry.ticks.length !== points.length) return null;
  const sum = points.reduce((total, value, i) => total + value * entry.ticks[i], 0);
  return entry.mark ?? Number(sum.toFixed(6));
}

// Which marks count for an answer. This is the rule of manual_marks.py.
function verdict(entries, version, points) {
  const replaced = new Set(entries.flatMap((entry) => entry.replaces));
  const live = entries.filter((e) => worth(e, points) !== null && !replaced.has(token(e)));
  const current = live.filter((entry) => entry.version === version);
  const pool = current.length ? current : live;
  const rivals = pool.some((entry) => entry.insisted) ? pool.filter((e) => e.insisted) : pool;
  const marks = new Set(rivals.map((entry) => worth(entry, points)));
  const state = marks.size > 1 ? "conflict" : current.length ? "marked" : live.length ? "stale" : "new";
  return { state, rivals: rivals.sort((a, b) => (b.time ?? 0) - (a.time ?? 0)) };
}

page.entries.forEach(accept);
readStore();
