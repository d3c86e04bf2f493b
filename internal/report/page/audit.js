// The page is complete without this script, which only hides and moves rows.
const form = document.getElementById("filters");
const table = document.getElementById("fleet");
const apps = [...table.tBodies];
const texts = new Map(apps.map((app) => [app, app.textContent.toLowerCase()]));
const { text, project, kind, having, shown } = form.elements;

function filter() {
  const words = text.value.toLowerCase().split(/\s+/);
  for (const app of apps) {
    const data = app.dataset;
    app.hidden = !(
      words.every((word) => texts.get(app).includes(word)) &&
      (!project.value || data.project === project.value) &&
      (!kind.value || data.kinds.split(" ").includes(kind.value)) &&
      (!having.value || data[having.value] > 0)
    );
  }
  shown.value = `${apps.filter((app) => !app.hidden).length} of ${apps.length} shown`;
}

function setFilters(values = {}) {
  for (const field of [text, project, kind, having]) field.value = values[field.name] ?? "";
  filter();
}

function sortBy(heading) {
  const column = heading.dataset.column;
  const isNumber = heading.classList.contains("number");
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : isNumber;
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  const { compare } = new Intl.Collator(undefined, { numeric: true });
  apps.sort((a, b) => compare(a.dataset[column], b.dataset[column]) * (descending ? -1 : 1));
  table.append(...apps);
}

function expand(app, open) {
  app.classList.toggle("open", open);
  app.querySelector("button").setAttribute("aria-expanded", open);
}

function reveal(hash) {
  const app = apps.find((app) => "#" + app.id === hash.replace(/%2f/i, "/"));
  if (!app) return;
  if (app.hidden) setFilters();
  expand(app, true);
  app.scrollIntoView();
  app.querySelector("button").focus();
}

form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", (event) => {
  event.preventDefault();
  setFilters();
});
document.addEventListener("click", (event) => {
  const control = event.target.closest("button, a");
  if (control?.matches("[aria-expanded]")) {
    const app = control.closest("tbody");
    expand(app, !app.classList.contains("open"));
  } else if (control?.matches("[data-column] button")) {
    sortBy(control.parentElement);
  } else if (control?.matches(".map button")) {
    setFilters(control.dataset);
    document.getElementById("applications").scrollIntoView();
    text.focus();
  } else if (control?.matches("a")) {
    // After the browser has followed the link, which moves the focus.
    setTimeout(reveal, 0, control.hash);
  }
});

table.classList.add("scripted");
form.hidden = false;
filter();
reveal(location.hash);
