// Keeps a part of a page that refreshes itself from doing so under the user's hands.
// A browser drops a click whose button was replaced between press and release, and rows must not move while one is aimed at.
const RELEASE_MS = 400; // on a touch screen, the click comes a moment after the finger lifts
const AIMING_MS = 700;
const TYPED = "textarea, input:not([type=checkbox], [type=radio], [type=hidden], [type=file])";
let [isPressed, heldUntil] = [false, 0];

const hold = (ms) => (heldUntil = Math.max(heldUntil, performance.now() + ms));
const release = () => {
  if (isPressed) hold(RELEASE_MS);
  isPressed = false;
};

addEventListener("pointerdown", () => (isPressed = true), true);
addEventListener("keydown", (event) => event.key === " " && (isPressed = true), true);
for (const name of ["pointerup", "pointercancel", "keyup", "contextmenu", "dragend"]) addEventListener(name, release, true);
addEventListener("blur", release);
addEventListener("pointermove", (event) => event.target.closest?.("[hx-trigger*=every] :is(button, label)") && hold(AIMING_MS));

const isBeingTypedIn = (part) =>
  [...part.querySelectorAll(TYPED)].some((field) => field === document.activeElement || field.value !== field.defaultValue);

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.requestConfig.elt.getAttribute("hx-trigger")?.includes("every")) return;
  // The next refresh makes up for this one.
  if (isPressed || performance.now() < heldUntil || isBeingTypedIn(detail.target)) detail.shouldSwap = false;
});

// A box in a table's head ticks all of its rows.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.ticks) return;
  for (const box of target.closest("table").querySelectorAll(`tbody [name="${target.dataset.ticks}"]`)) box.checked = target.checked;
});
