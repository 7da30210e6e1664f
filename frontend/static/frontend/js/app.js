// What every page has: keys, the theme switch, whole images, and a warning when live updates fail.
import "./refresh.js";

const root = document.documentElement;

const actions = {
  theme() {
    const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = isDark ? "light" : "dark";
    localStorage.setItem("evalhub-theme", root.dataset.theme);
    document.dispatchEvent(new Event("themechange"));
  },
  help: () => document.getElementById("help").showModal(),
  raw: () => root.toggleAttribute("data-raw"),
};

/** Move to the next row that matches, counting from the focused or the selected one. */
function step(direction, selector = "[data-row]") {
  const rows = [...document.querySelectorAll("[data-row]")];
  if (direction < 0) rows.reverse();
  const current = rows.includes(document.activeElement) ? document.activeElement : rows.find((row) => row.ariaCurrent);
  const after = rows.indexOf(current) + 1;
  const candidates = selector === "[data-row]" ? rows.slice(after) : [...rows.slice(after), ...rows];
  candidates.find((row) => row.matches(selector))?.focus();
}

const moves = { j: () => step(1), k: () => step(-1), e: () => step(1, "[data-error]") };

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  const target = [...document.querySelectorAll("[data-key]")].find((element) => element.dataset.key === event.key);
  if (!target && !moves[event.key]) return;
  event.preventDefault();
  if (event.repeat && target?.form) return; // a key that is held down must not answer questions unseen
  if (!target) moves[event.key]();
  else if (target.matches("input")) target.select();
  else target.click();
});

document.addEventListener("click", (event) => actions[event.target.closest("[data-action]")?.dataset.action]?.());

document.addEventListener("click", (event) => {
  const [dialog, opener] = [document.getElementById("whole-image"), event.target.closest("[data-image]")];
  if (event.target === dialog) dialog.close();
  if (!opener || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const { src, alt } = opener.querySelector("img");
  dialog.querySelector("img")?.remove();
  dialog.append(Object.assign(new Image(), { src: opener.href ?? src, alt }));
  dialog.showModal();
});

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit-on-change] select")) event.target.form.requestSubmit();
});

document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

document.addEventListener("htmx:sendError", () => (document.getElementById("offline").hidden = false));
document.addEventListener("htmx:afterOnLoad", () => (document.getElementById("offline").hidden = true));
