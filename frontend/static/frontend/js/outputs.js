// Keeps two replies ticked at most, and keeps ticks, open folds and the sideways scroll while the grid refreshes.
let ticked = [];
let kept;

document.addEventListener("change", ({ target }) => {
  if (!target.matches("#outputs [name=rollout]")) return;
  ticked = [...ticked.filter((id) => id !== target.id), ...(target.checked ? [target.id] : [])].slice(-2);
  tick();
});

function tick() {
  for (const box of document.querySelectorAll("#outputs [name=rollout]")) box.checked = ticked.includes(box.id);
}

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.target.id !== "outputs") return;
  const open = [...detail.target.querySelectorAll("details[open]")].map((each) => each.id);
  kept = { open, left: detail.target.querySelector(".scroll")?.scrollLeft ?? 0 };
});

document.addEventListener("htmx:afterSwap", () => {
  if (!kept) return;
  for (const id of kept.open) document.getElementById(id)?.setAttribute("open", "");
  document.querySelector("#outputs .scroll")?.scrollTo({ left: kept.left });
  kept = undefined;
  tick();
});
