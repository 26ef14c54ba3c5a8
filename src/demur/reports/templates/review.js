// The page works without this. It adds the keys, the search, and the hold on the case.
const search = document.getElementById("search");
const answers = [...document.querySelectorAll(".answers button")];
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
let isSent = false;

function match() {
  const typed = plain(search.value);
  const words = typed.split(/\s+/);
  for (const answer of answers) {
    answer.hidden = !words.every((word) => plain(answer.textContent).includes(word));
  }
  const shown = answers.filter((answer) => !answer.hidden);
  const first = typed ? shown.find((answer) => plain(answer.textContent) === typed) || shown[0] : null;
  for (const answer of answers) answer.classList.toggle("first", answer === first);
  first?.scrollIntoView({ block: "nearest" });
  return first;
}

search?.addEventListener("input", match);
search?.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.repeat && !event.isComposing) match()?.click();
});

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input") && !event.altKey;
  if (event.repeat || event.ctrlKey || event.metaKey || isTyping) return;
  // With Alt, a Mac types another sign, so the key goes by its place.
  const key = event.altKey ? event.code.replace("Key", "") : event.key;
  const button = [...document.querySelectorAll("[data-key]")].find((b) => b.dataset.key === key.toLowerCase());
  if (!button) return;
  event.preventDefault();
  button.click();
});

// A second key, pressed before the next case shows, must not change the answer.
document.addEventListener("submit", (event) => {
  if (isSent) event.preventDefault();
  isSent = true;
});
addEventListener("pageshow", () => (isSent = false));

setInterval(() => {
  if (!document.hidden) fetch("review", { method: "POST", body: "action=hold" }).catch(() => {});
}, 60000);
