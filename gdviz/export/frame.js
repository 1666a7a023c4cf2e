// A page in an iframe makes the frame as high as its content.

export function fitItsFrame() {
  if (window.parent === window) return;
  document.documentElement.classList.add("framed");
  // A page on another site cannot reach its frame, and can only ask for it to be resized.
  const frame = /** @type {HTMLElement | null} */ (window.frameElement);
  if (frame) document.documentElement.style.overflowY = "hidden";
  new ResizeObserver(() => {
    const height = Math.ceil(document.body.getBoundingClientRect().height);
    if (frame) Object.assign(frame.style, { boxSizing: "content-box", height: `${height}px` });
    else window.parent.postMessage({ gdvizHeight: height }, "*");
  }).observe(document.body);
}
