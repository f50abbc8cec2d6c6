// Mend what the theme and MyST-NB leave awkward for keyboards, screen readers and voice control.
const all = (selector) => document.querySelectorAll(selector);

export function mendAccess() {
  for (const scrolls of all("article :is(pre, div.math, .pst-scrollable-table-container)")) {
    scrolls.tabIndex = 0;
  }
  // These labels hide the words that the control shows, which are a better name for it.
  for (const control of all("details.hide > summary, .search-button-field")) {
    control.removeAttribute("aria-label");
  }
  for (const icon of all(".theme-switch")) {
    icon.removeAttribute("title");
    icon.querySelector("title")?.remove();
    icon.removeAttribute("aria-labelledby");
    icon.setAttribute("aria-hidden", "true");
  }
}
