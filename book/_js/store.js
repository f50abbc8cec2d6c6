// A reader's answers, one localStorage entry for each challenge so that two tabs never overwrite
// each other's. docs/formats.md gives the format.
const FORMAT = 1;
const PREFIX = "bayes.answer.";
const MAX_FILE_BYTES = 5 * 2 ** 20;
const MOST_KEPT = 20; // Versions under Undo, for one challenge.
const TEXT_FIELDS = ["code", "passed", "checked", "checks", "verdict"];

const unsaved = new Map(); // What the browser would not store lasts as long as the page.
const listeners = [];

export const isSaving = () => unsaved.size === 0;
export const onChange = (listener) => listeners.push(listener);
const announce = (id) => listeners.forEach((listener) => listener(id));

addEventListener("storage", ({ key }) => {
  if (key?.startsWith(PREFIX)) announce(key.slice(PREFIX.length));
});

function isRecord(record, depth = 0) {
  return (
    typeof record === "object" &&
    record !== null &&
    TEXT_FIELDS.every((field) => ["string", "undefined"].includes(typeof record[field])) &&
    (record.undo === undefined || (depth < MOST_KEPT && isRecord(record.undo, depth + 1)))
  );
}

export function read(id) {
  try {
    const record = unsaved.get(id) ?? JSON.parse(localStorage.getItem(PREFIX + id));
    return isRecord(record) ? record : {};
  } catch {
    return {};
  }
}

export function write(id, record) {
  const stamped = { ...record, format: FORMAT, updated: record.updated ?? Date.now() };
  try {
    if (read(id).format > FORMAT) throw new Error("A later edition wrote this entry.");
    localStorage.setItem(PREFIX + id, JSON.stringify(stamped));
    unsaved.delete(id);
  } catch {
    unsaved.set(id, stamped);
  }
  announce(id);
}

export const update = (id, changes) => write(id, { ...read(id), updated: Date.now(), ...changes });

// A verdict's text outlasts a reload but not the tab, so that it takes no room from the answers.
export function keepReply(id, kept) {
  try {
    sessionStorage.setItem(PREFIX + id, JSON.stringify(kept));
  } catch {
    // Check brings it back.
  }
}

export function keptReply(id) {
  try {
    return JSON.parse(sessionStorage.getItem(PREFIX + id));
  } catch {
    return null;
  }
}

// A record and those under its Undo, the nearest first.
const versions = ({ undo, ...record }) => [record, ...(undo ? versions(undo) : [])];

// Put a record in place, with each of the others that has code of its own under Undo.
function stack(id, record, others) {
  const codes = [record, ...others].map(({ code }) => code);
  const kept = others.filter(({ code }, at) => code !== undefined && codes.indexOf(code) === at + 1);
  write(id, [record, ...kept.slice(0, MOST_KEPT)].reduceRight((undo, each) => ({ ...each, undo })));
}

export const reset = (id) => stack(id, { hints: read(id).hints }, versions(read(id)));

// What was in the editor goes to the back, so that pressing on comes round to it again.
export function undo(id) {
  const [present, next, ...rest] = versions(read(id));
  if (next) stack(id, { hints: present.hints, ...next, updated: Date.now() }, [...rest, present]);
}

export function all() {
  const ids = new Set(unsaved.keys());
  try {
    for (const key of Object.keys(localStorage)) {
      if (key.startsWith(PREFIX)) ids.add(key.slice(PREFIX.length));
    }
  } catch {
    // Storage is blocked, so `unsaved` is all there is.
  }
  return [...ids].sort().map((id) => [id, read(id)]);
}

// By challenge: the text of one field, "code" or "passed", wherever there is one.
export const texts = (field) =>
  Object.fromEntries(all().flatMap(([id, record]) => (record[field] ? [[id, record[field]]] : [])));

export const toFile = () =>
  JSON.stringify({ kind: "bayes-progress", format: FORMAT, answers: Object.fromEntries(all()) });

// The newer, unless only the older has ever passed.
const outranks = (here, other) => here.updated > other.updated && (here.passed || !other.passed);

// Returns a sentence on what happened. Nothing here is lost: what is replaced goes to Undo.
export async function fromFile(file) {
  const saved = file.size <= MAX_FILE_BYTES && (await file.text().then(JSON.parse).catch(() => null));
  if (saved?.kind === "bayes-progress" && saved.format > FORMAT) {
    return `${file.name} was saved by a later edition of the book. Load it there.`;
  }
  const records = Object.entries(saved?.answers ?? {});
  if (saved?.kind !== "bayes-progress" || !records.every(([, record]) => isRecord(record))) {
    return `${file.name} is not a progress file. Choose one made by "Save progress".`;
  }
  const [stayed, replaced] = [[], []];
  for (const [id, record] of records) {
    const [here, ...underHere] = versions(read(id));
    const [loaded, ...underLoaded] = versions(record);
    const stays = here.code !== undefined && (loaded.code === undefined || outranks(here, loaded));
    const [winner, other] = stays ? [here, loaded] : [loaded, here];
    stack(id, { hints: here.hints, ...winner }, [other, ...underHere, ...underLoaded]);
    if (other.code !== undefined && other.code !== winner.code) (stays ? stayed : replaced).push(id);
  }
  const count = records.filter(([, record]) => record.code !== undefined).length;
  return [
    `Loaded ${count} answer${count === 1 ? "" : "s"}.`,
    stayed.length && `Yours here stayed in ${stayed.join(", ")}; there, Undo brings up the file's version.`,
    replaced.length && `The file's replaced yours in ${replaced.join(", ")}; there, Undo brings yours back.`,
  ]
    .filter(Boolean)
    .join(" ");
}
