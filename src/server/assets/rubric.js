// Marking by keyboard: a digit fills an item and moves on, and Enter saves and opens the next student.

const form = document.getElementById("rubric");
const fields = [...form.querySelectorAll("[data-most]")];
/** @type {HTMLInputElement | null} The field that was left by itself, until the next key. */
let left = null;

function showSum() {
  const sum = fields.reduce((total, field) => total + (Number(field.value.replace(",", ".")) || 0), 0);
  document.getElementById("rubric-sum")?.replaceChildren(String(Math.round(sum * 100) / 100));
}

fields.forEach((field, position) => {
  field.addEventListener("focus", () => field.select());
  field.addEventListener("input", ({ data }) => {
    showSum();
    const isWhole = /^\d+$/.test(field.value) && (field.value === "0" || Number(field.value) * 10 > Number(field.dataset.most));
    if (!data || !isWhole || !fields[position + 1]) return;
    fields[position + 1].focus();
    left = field;
  });
});

form.addEventListener("keydown", (event) => {
  const previous = left;
  left = null;
  if (previous && [".", ","].includes(event.key)) {
    // The number goes on, so the mark goes to the field that it began in.
    previous.focus();
    previous.setSelectionRange(previous.value.length, previous.value.length);
  } else if (previous && event.key === "Tab" && !event.shiftKey) {
    event.preventDefault();
  } else if (event.key === "c" && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    document.querySelector("#comment-form textarea").focus();
  } else if (event.key === "n" && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    document.getElementById("skip").click();
  }
});

addEventListener("beforeunload", (event) => {
  if (document.querySelector("#comment-form textarea").value.trim()) event.preventDefault();
});
fields[0]?.select();
showSum();
