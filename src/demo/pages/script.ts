/** Posts the form without leaving the page, and keeps the page's `data-live` parts fresh. */
export const SCRIPT = `
const form = document.querySelector("form");
const notice = document.getElementById("notice");
const composer = document.querySelector(".composer");
const STOPPED = "The demo has stopped.";
const liveParts = (page) => [...page.querySelectorAll("[data-live]")];
const shown = new Map(liveParts(document).map((part) => [part.id, part.innerHTML]));
const folds = new Map();

async function refresh() {
  const response = await fetch(location.pathname);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (notice.textContent === STOPPED) notice.textContent = "";
  const changed = liveParts(page).filter((part) => shown.get(part.id) !== part.innerHTML);
  const wasInView = composer?.getBoundingClientRect().bottom <= innerHeight + 1;
  for (const part of changed) {
    shown.set(part.id, part.innerHTML);
    for (const fold of part.querySelectorAll("details[id]")) fold.open = folds.get(fold.id) ?? fold.open;
    document.getElementById(part.id)?.replaceWith(part);
  }
  // A growing conversation must not push the comment box off the screen.
  const overhang = composer?.getBoundingClientRect().bottom - innerHeight;
  if (wasInView && overhang > 1) scrollBy(0, overhang + 16);
}

async function act(button) {
  const body = new URLSearchParams(new FormData(form, button));
  const response = await fetch(button.formAction, { method: "POST", body });
  notice.textContent = response.ok ? "" : await response.text();
  const box = button.closest(".composer")?.querySelector("textarea");
  if (response.ok && box?.value === body.get("text")) box.value = "";
}

function reportStop() {
  notice.textContent = STOPPED;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  await act(event.submitter).catch(reportStop);
  form.ariaBusy = null;
});
form.addEventListener("change", ({ target }) => {
  if (target.name === "person") document.cookie = "person=" + target.value + "; path=/; samesite=strict";
});
form.addEventListener("keydown", ({ target, key, ctrlKey, metaKey }) => {
  if (key !== "Enter") return;
  if (target.name === "text" && (ctrlKey || metaKey)) composer.querySelector(".primary").click();
});
form.addEventListener("toggle", ({ target }) => folds.set(target.id, target.open), true);
// Enter on a person would otherwise press the page's first button.
form.querySelector(".people")?.addEventListener("keydown", (event) => {
  if (event.key === "Enter") event.preventDefault();
});
notice.addEventListener("click", () => notice.replaceChildren());

while (shown.size > 0) {
  await new Promise((resume) => setTimeout(resume, 400));
  if (!document.hidden) await refresh().catch(reportStop);
}
`;
