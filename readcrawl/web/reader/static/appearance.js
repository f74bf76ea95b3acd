// Not a module: it runs before the first paint, so a dark page never flashes white.
(() => {
  const DEFAULTS = { theme: "auto", size: "medium", width: "normal", font: "serif" };
  const prefersDark = matchMedia("(prefers-color-scheme: dark)");
  const chosen = (name) => localStorage.getItem(`appearance:${name}`) ?? DEFAULTS[name];

  function apply() {
    const root = document.documentElement;
    for (const name in DEFAULTS) root.dataset[name] = chosen(name);
    if (chosen("theme") === "auto") root.dataset.theme = prefersDark.matches ? "dark" : "light";
    const paper = getComputedStyle(root).getPropertyValue("--paper");
    document.querySelector("meta[name=theme-color]").content = paper;
  }

  apply();
  prefersDark.addEventListener("change", apply);
  addEventListener("DOMContentLoaded", () => {
    for (const input of document.querySelectorAll("[data-appearance]")) {
      input.checked = input.value === chosen(input.name);
      input.addEventListener("change", () => {
        localStorage.setItem(`appearance:${input.name}`, input.value);
        apply();
      });
    }
  });
})();
