// Shortcuts. Every page works without them.

// A key presses whatever bears it as data-key, unless someone is typing.
document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
  if (event.key === "Escape" && typing) event.target.blur();
  if (typing || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.key === "a" && performance.now() < 500) return; // a double press must not decide the next, unseen
  const target = [...document.querySelectorAll("[data-key]")].find((own) => own.dataset.key === event.key);
  if (!target) return;
  event.preventDefault();
  if (target.matches("input:not([type=checkbox])")) target.select();
  else target.click();
});

// A box marked data-all ticks the others in its group.
for (const box of document.querySelectorAll("[data-all]")) {
  box.addEventListener("change", () => {
    for (const other of box.closest("[data-group]").querySelectorAll("[name=student]")) other.checked = box.checked;
  });
}

// A written mark comes from the rubric or is typed, so each clears the other.
const typedMark = document.querySelector("[name=points]");
const rubric = document.querySelectorAll("[name=tick]");
for (const line of rubric) {
  line.addEventListener("change", () => (typedMark.value = ""));
  typedMark.addEventListener("input", () => (line.checked = false));
}

// A page that waits for a result reloads, but never while a file is being chosen or has been.
if (document.querySelector("[data-waiting]")) {
  const fileField = document.querySelector("[type=file]");
  let isChoosing = false;
  fileField.addEventListener("click", () => (isChoosing = true));
  fileField.addEventListener("cancel", () => (isChoosing = false));
  const timer = setInterval(() => {
    if (isChoosing || fileField.files.length) return;
    clearInterval(timer);
    location.reload();
  }, 2000);
}

// The second click of a double click would send the file again.
for (const button of document.querySelectorAll("form[enctype] button")) {
  button.addEventListener("click", (event) => {
    if (event.detail > 1) event.preventDefault();
  });
}

// A page that asks first is the answer to a form, so Back would offer to send that form again. It leads where Cancel does.
const cancel = document.querySelector("[data-cancel]");
if (cancel) {
  const address = cancel.href;
  // The page's own links are relative to the address that it is about to lose.
  for (const link of document.links) link.setAttribute("href", link.href);
  for (const form of document.forms) form.setAttribute("action", new URL(form.getAttribute("action"), location));
  history.replaceState(null, "", address);
}
