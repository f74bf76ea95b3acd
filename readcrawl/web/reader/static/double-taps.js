// A button, link or highlight often changes what is under it, so the second half of a double tap
// would press whatever took its place. Not a module: that may be a link on a page that is still loading.
(() => {
  const WITHIN_MILLISECONDS = 400;
  const WITHIN_PIXELS = 30;
  const tapOf = (event) => ({ x: event.clientX, y: event.clientY, at: performance.timeOrigin + event.timeStamp });

  function isSecondTap(event) {
    const [first, tap] = [JSON.parse(sessionStorage.getItem("last-tap")), tapOf(event)];
    const isSoon = first && Math.abs(tap.at - first.at) < WITHIN_MILLISECONDS;
    return isSoon && Math.hypot(tap.x - first.x, tap.y - first.y) < WITHIN_PIXELS;
  }

  function ignore(event) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  addEventListener("mousedown", (event) => isSecondTap(event) && ignore(event), true);
  addEventListener("click", (event) => {
    const isByKeyboard = !event.detail;
    if (isByKeyboard) return;
    if (isSecondTap(event)) ignore(event);
    else if (event.target.closest("button, a, [data-highlight]")) sessionStorage.setItem("last-tap", JSON.stringify(tapOf(event)));
  }, true);
  addEventListener("keydown", (event) => {
    sessionStorage.removeItem("last-tap");
    // Enter, held down, presses whatever gets the focus next.
    if (event.repeat && event.key === "Enter" && !event.target.closest("textarea")) ignore(event);
  }, true);
})();
