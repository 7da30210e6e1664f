// The next criterion on one transcript leaves the reader's place. Another transcript starts at its top.
const shown = () => document.getElementById("review").dataset.shown;
let last = shown();

function place() {
  document.querySelector(".asked")?.scrollIntoView({ block: "center" });
}

document.addEventListener("htmx:afterSettle", () => {
  if (shown() === last) return;
  last = shown();
  scrollTo(0, 0);
  place();
});
document.addEventListener("keydown", ({ key, target }) => {
  if (target.name === "comment" && (key === "Enter" || key === "Escape")) target.blur();
});
place();
// By a double click's second press, the next verdict's button may be under the pointer.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("#review form button")) event.preventDefault();
}, true);
