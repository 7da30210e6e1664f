// Keeps a page in its project: in the address, which may be shared, and whatever project another tab has chosen since.
const switcher = document.getElementById("project");
const { id, name } = switcher.dataset;

// An address with an id in its path names its project already.
const address = new URL(location);
if (!/\/\d+\//.test(address.pathname) && !address.searchParams.has("project")) {
  address.searchParams.set("project", name);
  history.replaceState(null, "", address);
}

const choose = () => (document.cookie = `evalhub_project=${id}; path=/; max-age=31536000; samesite=lax`);
for (const type of ["pointerdown", "click"]) document.addEventListener(type, choose, true);
document.addEventListener("formdata", ({ formData }) => formData.has("project") || formData.set("project", name));
document.addEventListener("htmx:configRequest", ({ detail }) => (detail.parameters.project ??= name));

document.addEventListener("click", (event) => switcher.contains(event.target) || (switcher.open = false));
switcher.addEventListener("keydown", (event) => {
  if (event.key !== "Escape") return;
  switcher.open = false;
  switcher.querySelector("summary").focus();
});
