// What scripts add to New run, which works without them: filters for its lists, and more prompts to vary.
const form = document.getElementById("new-run");
const preview = document.getElementById("preview");
preview.hidden = true; // the preview follows the typing

for (const filter of form.querySelectorAll("[data-filters]")) {
  filter.hidden = false;
  filter.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  filter.addEventListener("input", (event) => {
    event.stopPropagation();
    const text = filter.value.trim().toLowerCase();
    for (const row of filter.nextElementSibling.children) {
      const label = row.querySelector("label");
      row.hidden = Boolean(text) && !label?.control.checked && !label?.textContent.toLowerCase().includes(text);
    }
  });
}

// Another project has other suites.
document.getElementById("id_project")?.addEventListener("change", () => {
  for (const box of form.querySelectorAll("[name=suite]")) box.checked = false;
  form.requestSubmit(preview);
});

// Opening the spare box of a prompt puts another spare one after it.
form.addEventListener(
  "toggle",
  ({ target }) => {
    if (!target.open || !target.matches(".variants > details:last-child")) return;
    const spare = target.cloneNode(true);
    spare.open = false;
    target.after(spare);
    target.querySelector("textarea").focus();
  },
  true,
);

// A group opens when it comes to need something, such as a judge, and an error goes once its control is changed.
form.addEventListener("htmx:oobAfterSwap", ({ detail: { target } }) => {
  const state = document.getElementById(target.id);
  if (state.matches(".needed") && !target.matches(".needed")) state.closest("details").open = true;
});
form.addEventListener("input", ({ target }) => target.closest(".field, fieldset")?.querySelector(".errorlist")?.remove());
