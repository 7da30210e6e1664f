// The page's state, which lives in its URL so that any view can be shared.
const query = new URLSearchParams(location.search);
let writing;

export const read = (name) => query.get(name) ?? "";
export const readSet = (name) => new Set(read(name).split(",").filter(Boolean));

export function write(values, delay = 0) {
  for (const [name, value] of Object.entries(values)) {
    const text = value instanceof Set ? [...value].join() : String(value ?? "");
    if (text) query.set(name, text);
    else query.delete(name);
  }
  clearTimeout(writing);
  const commit = () => history.replaceState(null, "", `${location.pathname}${query.size ? "?" : ""}${query}`);
  // Browsers refuse more than a few changes a second, which a drag would make.
  if (delay) writing = setTimeout(commit, delay);
  else commit();
}

/** Fetch the text of a route under this rollout's. Null if it cannot be had, and the page then says so. */
export async function get(route, parameters = {}) {
  const url = `${location.pathname}${route}?${new URLSearchParams({ grading: read("grading"), ...parameters })}`;
  const response = await fetch(url).catch(() => null);
  if (response?.redirected) location.reload(); // the sign-in has ended
  const text = response?.ok && !response.redirected ? await response.text().catch(() => null) : null;
  document.getElementById("offline").hidden = text !== null || response?.status === 404;
  return text;
}
