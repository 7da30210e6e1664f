// Sends dropped or chosen files, with the folders that they were in, and shows how much has gone.
const form = document.getElementById("import");
const MAX_FILES = 900;

async function* filesIn(entry) {
  if (entry.isFile) {
    yield [await new Promise((resolve, reject) => entry.file(resolve, reject)), entry.fullPath.slice(1)];
    return;
  }
  const reader = entry.createReader();
  for (let batch; (batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject))).length; ) {
    for (const inner of batch) if (!inner.name.startsWith(".")) yield* filesIn(inner);
  }
}

function fail(message) {
  document.getElementById("sending").hidden = true;
  Object.assign(document.getElementById("problem"), { textContent: message, hidden: false });
}

// A finished Harbor trial's logs and artifacts are never read, and would soon use up the limit on files.
function withoutTrialLogs(files) {
  const paths = new Set(files.map(([, path]) => path));
  return files.filter(([, path]) => {
    const [, trial, inside] = path.match(/^(.*?__\w{7}\/)(.*)/) ?? [];
    const isTrial = trial && ["result.json", "config.json"].every((name) => paths.has(trial + name));
    return !isTrial || /^result\.json$|agent\/trajectory[^/]*\.json$/.test(inside);
  });
}

function send(files) {
  if (files.length > MAX_FILES) return fail(`That is over ${MAX_FILES} files. Drop fewer, or use: evalhub import FOLDER`);
  const data = new FormData(form);
  data.delete("file");
  for (const [file, path] of files.sort((a, b) => a[1].localeCompare(b[1]))) {
    data.append("file", file);
    data.append("path", path);
  }
  const sending = document.getElementById("sending");
  const request = new XMLHttpRequest(); // fetch cannot report how much has been sent
  sending.hidden = false;
  request.open("POST", location.pathname);
  request.setRequestHeader("Accept", "application/json");
  request.responseType = "json";
  request.upload.onprogress = (event) => (sending.firstChild.value = event.loaded / event.total);
  request.onerror = () => fail("The upload broke off, and nothing was imported. Try again.");
  request.onload = () => {
    if (request.response?.url) location.assign(request.response.url);
    else fail(request.response?.error.message ?? `The upload was refused (HTTP ${request.status}). Reload the page.`);
  };
  request.send(data);
}

if (form) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    send([...form.elements.file.files].map((file) => [file, file.name]));
  });
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    form.dataset.over = "";
  });
  document.addEventListener("dragleave", () => delete form.dataset.over);
  document.addEventListener("drop", async (event) => {
    event.preventDefault();
    delete form.dataset.over;
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const files = [];
    for (const [entry, file] of items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()])) {
      if (entry?.isDirectory) for await (const pair of filesIn(entry)) files.push(pair);
      else files.push([file, file.name]);
    }
    send(withoutTrialLogs(files));
  });
}
