// Brings to life every slider on the page that is not yet running.
for (const figure of document.querySelectorAll(".mlr-slider:not([data-step])")) {
  const { pieces, runs, readouts, interval, still } = JSON.parse(
    figure.querySelector('script[type="application/json"]').textContent,
  );
  const [stage, readout, play, range] = [".mlr-stage", ".mlr-readout", ".mlr-play", "input"].map(
    (selector) => figure.querySelector(selector),
  );
  const prefix = `mlr${(window.mlrSliders = (window.mlrSliders ?? 0) + 1)}`;
  const calm = matchMedia("(prefers-reduced-motion: reduce)");
  const last = runs.length - 1;
  let timer = null;

  const show = (step, ids = prefix) => {
    const markup = runs[step].flatMap(([from, to]) => pieces.slice(from, to)).join("");
    stage.innerHTML = markup.replaceAll("\ue000", ids);
    readouts[step].forEach((phrase, n) => (readout.children[n].textContent = phrase));
    range.value = figure.dataset.step = step;
    range.setAttribute("aria-valuetext", readouts[step].join(", "));
    range.style.setProperty("--done", `${(100 * step) / last}%`);
  };
  const stop = () => {
    clearInterval(timer);
    timer = null;
    play.textContent = calm.matches ? "Next" : "Play";
  };
  const advance = () => {
    show((range.valueAsNumber + 1) % runs.length);
    if (range.valueAsNumber === last || !figure.offsetParent) stop();
  };

  // A reader who asked for less motion gets one frame for each press.
  play.addEventListener("click", () => {
    if (timer) return stop();
    if (!calm.matches) {
      timer = setInterval(advance, interval);
      play.textContent = "Pause";
    }
    advance();
  });
  range.addEventListener("input", () => {
    stop();
    show(range.valueAsNumber);
  });
  // The book's theme and the slides turn the page on arrow keys.
  range.addEventListener("keydown", (event) => {
    if (/^(Arrow|Home|End)/.test(event.key)) event.stopPropagation();
  });
  calm.addEventListener("change", stop);
  // Paper gets the frames that the text discusses, one under another.
  const copies = [];
  const reset = () => {
    stop();
    for (const copy of copies.splice(0)) copy.remove();
    show(Number(range.defaultValue));
  };
  addEventListener("beforeprint", () => {
    reset();
    still.forEach((step, n) => {
      show(step, `${prefix}p${n}`);
      if (n < still.length - 1) copies.push(readout.cloneNode(true), stage.cloneNode(true));
    });
    readout.before(...copies);
  });
  addEventListener("afterprint", reset);
  reset();
}

// In a notebook, have the live slider's handle announce the readout, and not its position.
if (!window.mlrAnnouncing) {
  window.mlrAnnouncing = true;
  document.addEventListener("focusin", ({ target }) => {
    const figure = target.closest?.(".mlr-figure.widget-box");
    if (!figure || !target.matches("[role=slider]")) return;
    const announce = () => {
      const phrases = [...figure.querySelector(".mlr-readout").children].map((p) => p.textContent);
      if (target.ariaValueText !== phrases.join(", ")) target.ariaValueText = phrases.join(", ");
      target.ariaLabel ??= phrases[0].split(" = ")[0];
    };
    const observer = new MutationObserver(announce);
    observer.observe(figure, { childList: true, subtree: true, attributeFilter: ["aria-valuetext"] });
    target.addEventListener("blur", () => observer.disconnect(), { once: true });
    announce();
  });
}
