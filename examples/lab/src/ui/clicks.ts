// Makes clicks and typed text meet in the right order, for every control on the page.

/**
 * Holds a click outside the form and the editor back if `wait` gives a promise, and repeats it after that. So
 * no button needs to know that a field may hold text which is not yet in force.
 */
export function holdClicks(wait: (target: Element) => Promise<unknown> | undefined): void {
  // A repeated click does not wait for what has been typed since, which may be unfinished.
  const repeated = new WeakSet<Event>();
  const hold = (event: MouseEvent) => {
    if (repeated.has(event)) return;
    const target = event.target as Element;
    const waiting = target.closest("form, input, select, label, .editor")
      ? undefined
      : wait(target);
    if (!waiting) return;
    event.preventDefault();
    event.stopPropagation();
    const again = new MouseEvent("click", event);
    repeated.add(again);
    void waiting.then(() => target.dispatchEvent(again));
  };
  addEventListener("click", hold, true);
}

let isPressed = false;
// A menu opens on the press, and may keep the release to itself.
addEventListener(
  "mousedown",
  ({ target }) => (isPressed = !(target instanceof HTMLSelectElement)),
  true,
);
for (const type of ["mouseup", "keydown"]) addEventListener(type, () => (isPressed = false), true);

/** For work that may move things on the page: a button that moves during a press loses its click. */
export function afterPress(work: () => void): void {
  if (isPressed) addEventListener("mouseup", work, { once: true });
  else work();
}
