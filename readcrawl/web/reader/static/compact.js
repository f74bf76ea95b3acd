// Not a module: it runs before the first paint, so the list does not jump.
(() => {
  const NAME = "appearance:compact";
  const root = document.documentElement;
  root.toggleAttribute("data-compact", Boolean(localStorage.getItem(NAME)));
  addEventListener("DOMContentLoaded", () => {
    const button = document.querySelector("#compact");
    button.ariaPressed = root.hasAttribute("data-compact");
    button.addEventListener("click", () => {
      const isCompact = root.toggleAttribute("data-compact");
      button.ariaPressed = isCompact;
      localStorage.setItem(NAME, isCompact ? "yes" : "");
    });
  });
})();
