// Children that are strings become text, never markup.
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("on")) made[name] = value;
    else made.setAttribute(name, value);
  }
  made.append(...children.filter(Boolean));
  return made;
}

export const button = (label, onclick, kind = "") =>
  element("button", { type: "button", class: `bayes-button ${kind}`, onclick }, label);

export function offerDownload(name, content) {
  const href = URL.createObjectURL(new Blob([content]));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function siteData(name) {
  const response = await fetch(new URL(`${name}.json`, import.meta.url), { cache: "no-cache" });
  return response.json();
}
