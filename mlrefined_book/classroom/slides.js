// Turns the pages of a deck, and keeps each slide's content as large as its room allows.
{
  const deck = document.querySelector(".deck");
  const slides = [...deck.querySelectorAll(".slide")];
  const [previous, next] = deck.querySelectorAll(":scope > nav button");
  const LARGEST = 1.7;
  let current = 0;

  // The speaker's window is this page again, with ?notes. Each window turns the other's pages.
  const speaking = location.search === "?notes";
  let partner = speaking ? opener : null;
  document.body.classList.toggle("speaking", speaking);

  const showNotes = () => {
    const following = slides[current + 1]?.querySelector("h2").cloneNode(true);
    const next = Object.assign(document.createElement("p"), { className: "next" });
    next.append(...(following ? ["Next: ", ...following.childNodes] : ["This is the last slide."]));
    const notes = slides[current].querySelector(".notes")?.cloneNode(true).childNodes ?? [];
    document.querySelector(".speaker").replaceChildren(...notes, next);
  };
  const show = (n) => {
    current = Math.min(Math.max(n, 0), slides.length - 1);
    slides.forEach((slide, m) => (slide.inert = m !== current));
    deck.querySelector(":scope > nav output").textContent = `${current + 1} / ${slides.length}`;
    history.replaceState(null, "", `#${current + 1}`);
    if (speaking) showNotes();
  };
  const turnTo = (n) => {
    show(n);
    partner?.postMessage(current, "*");
  };
  const followAddress = () => show((parseInt(location.hash.slice(1)) || 1) - 1);
  const fitDeck = () =>
    (deck.style.scale = Math.min(innerWidth / 1280, innerHeight / (speaking ? 1440 : 720)));
  const nudge = (steps) => {
    const range = slides[current].querySelector("input[type=range]");
    range?.stepUp(steps);
    range?.dispatchEvent(new Event("input"));
  };

  // Maths and fonts arrive late, so content is fitted again whenever its size changes.
  for (const content of deck.querySelectorAll(".content")) {
    const room = content.parentElement;
    const largest = content.querySelector(".prose") ? 1 : LARGEST; // text keeps one size
    const observer = new ResizeObserver(() => {
      const across = room.offsetWidth / content.offsetWidth;
      content.style.scale = Math.min(across, room.offsetHeight / content.offsetHeight, largest);
    });
    observer.observe(content);
    observer.observe(room);
  }

  // Left and right turn the page even from a slider, which keeps up, down, Home and End.
  const actions = {
    ArrowRight: () => turnTo(current + 1),
    PageDown: () => turnTo(current + 1),
    " ": () => turnTo(current + 1),
    ArrowLeft: () => turnTo(current - 1),
    PageUp: () => turnTo(current - 1),
    Home: () => turnTo(0),
    End: () => turnTo(slides.length),
    ArrowUp: () => nudge(1),
    ArrowDown: () => nudge(-1),
    Escape: () => document.activeElement.blur(),
    p: () => slides[current].querySelector(".mlr-play")?.click(),
    n: () => speaking || (partner = open(`?notes${location.hash}`, "notes", "width=800,height=900")),
    f: () =>
      document.fullscreenElement
        ? document.exitFullscreen()
        : document.documentElement.requestFullscreen(),
  };
  const onKey = (event) => {
    const action = actions[event.key] ?? actions[event.key.toLowerCase()];
    const pressesButton = event.key === " " && event.target.matches("button");
    const movesSlider = ["Home", "End"].includes(event.key) && event.target.matches("input");
    if (!action || pressesButton || movesSlider) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  };
  addEventListener("keydown", onKey, { capture: true });
  // After a click on Play, the space bar should turn the page, and not press Play again.
  addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
  addEventListener("message", (event) => event.source === partner && show(Number(event.data)));
  addEventListener("load", () => window.MathJax?.startup?.promise.then(() => show(current)));
  previous.addEventListener("click", actions.PageUp);
  next.addEventListener("click", actions.PageDown);
  addEventListener("hashchange", followAddress);
  addEventListener("resize", fitDeck);
  fitDeck();
  followAddress();
}
