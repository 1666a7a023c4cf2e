// The slides' stills in reveal.js, with a column for each chapter. It shows one, or the overview of all.

/**
 * @typedef {{id: string, caption: string, notes: string, clip: string, still: string, chapter: number}} Slide
 * @typedef {object} Reveal The part of its interface that is used.
 * @property {(options: object) => Promise<void>} initialize
 * @property {(options: object) => void} configure
 * @property {(across: number, down: number) => void} slide
 * @property {() => number} getSlidePastCount
 * @property {() => boolean} isOverview
 * @property {(isShown?: boolean) => void} toggleOverview
 * @property {(name: string, listener: () => void) => void} on
 * @property {() => void} layout
 */

/** @param {string} id */
export function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @type {Slide[]} */
export const slides = JSON.parse(element("slides").textContent ?? "");
/** @type {{chapters: string[], size: number[]}} */
export const { chapters, size } = JSON.parse(element("talk").textContent ?? "");
/** @type {Reveal} */
export const reveal = Reflect.get(window, "Reveal");

/** @param {number} chapter */
export const firstOf = (chapter) => slides.findIndex((slide) => slide.chapter === chapter);

/** @param {number} index */
export function showStill(index) {
  const { chapter } = slides[index];
  reveal.slide(chapter, index - firstOf(chapter));
}

/** @param {(index: number) => void} onChoice For the slide on which the overview is left. */
export async function setUpDeck(onChoice) {
  const root = /** @type {HTMLElement} */ (document.querySelector(".slides"));
  const columns = chapters.map(() => root.appendChild(document.createElement("section")));
  slides.forEach(({ still, caption, chapter }, index) => {
    const section = columns[chapter].appendChild(document.createElement("section"));
    const image = section.appendChild(Object.assign(new Image(), { alt: caption }));
    const textContent = `${index + 1} \u00b7 ${chapters.length > 1 && index === firstOf(chapter) ? chapters[chapter] : caption}`;
    section.append(Object.assign(document.createElement("span"), { className: "label", textContent }));
    image.dataset.src = still;
    for (const name of ["load", "error"])
      image.addEventListener(name, () => {
        element("missing").hidden = name === "load";
      });
  });
  const [width, height] = size;
  root.style.setProperty("--label-size", `${width / 16}px`);
  // A press has to finish a beat before it moves on, so reveal.js gets keys and swipes only in its overview.
  await reveal.initialize({
    ...{ width, height, margin: 0, minScale: 0.01, maxScale: 100, embedded: true, transition: "none" },
    ...{ controls: false, progress: false, help: false, pause: false, jumpToSlide: false, postMessage: false },
    ...{ respondToHashChanges: false, scrollActivationWidth: null, hideInactiveCursor: false, touch: false },
    keyboardCondition: () => reveal.isOverview(),
  });
  reveal.on("overviewshown", () => reveal.configure({ touch: true }));
  reveal.on("overviewhidden", () => {
    reveal.configure({ touch: false });
    // After a click on a slide, it leaves the overview first, and then goes there.
    queueMicrotask(() => onChoice(reveal.getSlidePastCount()));
  });
  new ResizeObserver(() => reveal.layout()).observe(element("stage"));
}
