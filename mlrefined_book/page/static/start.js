// The one script that a page names. It is no module, since a page opened as a file can load none.
if (location.protocol === "file:") {
  const note = document.createElement("p");
  note.className = "py-notice py-on-screen";
  note.textContent =
    "This page was opened as a file, so it cannot run Python. To edit and run its code, open a " +
    "terminal in the book's folder, enter “python -m http.server --bind 127.0.0.1”, and go to " +
    "the address that it prints. The command “mlrefined book” serves the book too.";
  document.querySelector(".bd-article :is(.offers, h1):not(:has(+ .offers))").after(note);
} else {
  import("./main.js");
}
