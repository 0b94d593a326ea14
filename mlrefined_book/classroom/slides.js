// Turns the pages of a deck, and keeps each slide's content as large as its room allows.
{
  const deck = document.querySelector(".deck");
  const slides = [...deck.querySelectorAll(".slide")];
  const [previous, next] = deck.querySelectorAll(":scope > nav button");
  const LARGEST = 1.7;
  let current = 0;

  const turnTo = (n) => {
    current = Math.min(Math.max(n, 0), slides.length - 1);
    slides.forEach((slide, m) => (slide.inert = m !== current));
    deck.querySelector(":scope > nav output").textContent = `${current + 1} / ${slides.length}`;
    history.replaceState(null, "", `#${current + 1}`);
  };
  const followAddress = () => turnTo((parseInt(location.hash.slice(1)) || 1) - 1);
  const fitDeck = () => (deck.style.scale = Math.min(innerWidth / 1280, innerHeight / 720));
  const nudge = (steps) => {
    const range = slides[current].querySelector("input[type=range]");
    range?.stepUp(steps);
    range?.dispatchEvent(new Event("input"));
  };

  // Maths and fonts arrive late, so content is fitted again whenever its size changes.
  for (const content of deck.querySelectorAll(".content")) {
    const room = content.parentElement;
    const observer = new ResizeObserver(() => {
      const across = room.offsetWidth / content.offsetWidth;
      content.style.scale = Math.min(across, room.offsetHeight / content.offsetHeight, LARGEST);
    });
    observer.observe(content);
    observer.observe(room);
  }

  // A slider with the focus keeps the arrow keys; Page Up and Page Down always turn the page.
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
    f: () =>
      document.fullscreenElement
        ? document.exitFullscreen()
        : document.documentElement.requestFullscreen(),
  };
  addEventListener("keydown", (event) => {
    const action = actions[event.key] ?? actions[event.key.toLowerCase()];
    const pressesButton = event.key === " " && event.target.matches("button");
    if (!action || pressesButton || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
  previous.addEventListener("click", actions.PageUp);
  next.addEventListener("click", actions.PageDown);
  addEventListener("hashchange", followAddress);
  addEventListener("resize", fitDeck);
  fitDeck();
  followAddress();
}
