/** Live updates and search both fetch the page again, so any process can answer them. */
export const SCRIPT = `
const main = document.querySelector("main");
const live = document.getElementById("live");
const search = document.querySelector("[role=search] input");
let requests = 0;

// Changing only what differs keeps the focus, the selection and every scroll position.
function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || !old.attributes) return old.replaceWith(fresh);
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  const [olds, freshes] = [[...old.childNodes], [...fresh.childNodes]];
  freshes.forEach((child, index) => (olds[index] ? patch(olds[index], child) : old.append(child)));
  for (const extra of olds.slice(freshes.length)) extra.remove();
}

async function refresh() {
  const own = ++requests;
  const response = await fetch(location.href);
  if (response.status === 404) return location.reload();
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  if (own === requests) patch(main, page.querySelector("main"));
}

search?.addEventListener("input", () => {
  history.replaceState(null, "", "?" + new URLSearchParams({ q: search.value }));
  refresh();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || !search || event.target === search) return;
  event.preventDefault();
  search.focus();
});

while (main.hasAttribute("data-live")) {
  live.hidden = false;
  await new Promise((resume) => setTimeout(resume, 2000));
  if (document.hidden || !live.control.checked) continue;
  live.lastElementChild.textContent = await refresh().then(() => "", () => "(no answer, trying again)");
}
if (live) live.hidden = true;
`;
