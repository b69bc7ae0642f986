"use strict";
{
  const NARROW = matchMedia("screen and (max-width: 760px)");
  // Pixels to an inch of a figure. At the least, its text of 8 points is 10 pixels high.
  const LEAST_SCALE = 91, KEY_SCALE = 105, MOST_SCALE = 125;

  const element = (tag, className) => Object.assign(document.createElement(tag), { className });

  // Say so above whatever is wider than the window.
  const cues = new ResizeObserver((changes) => {
    for (const { target } of changes) {
      const frame = target.closest(".scroll");
      frame.previousElementSibling.hidden = frame.scrollWidth <= frame.clientWidth + 1;
    }
  });
  function addCue(frame) {
    const cue = element("p", "cue");
    cue.textContent = "Scroll sideways to see the rest →";
    cue.hidden = true;
    frame.tabIndex = 0;
    frame.before(cue);
    cues.observe(frame);
    cues.observe(frame.firstElementChild);
  }

  // Show one box of a picture. Its lengths are inches.
  function crop(image, [wide, tall], [left, top, width, height], together) {
    const part = element("div", "crop"), copy = new Image();
    copy.src = image.src;
    copy.alt = "";
    const percent = (length, whole) => (100 * length) / whole + "%";
    Object.assign(copy.style, { width: percent(wide, width), height: percent(tall, height), left: percent(-left, width), top: percent(-top, height) });
    Object.assign(part.style, { width: percent(width, together), aspectRatio: `${width} / ${height}` });
    part.append(copy);
    return part;
  }

  // On a phone a figure's panels follow each other, since the whole would be too small to read.
  function rearrange(picture) {
    const image = picture.querySelector("img"), { size, pieces } = JSON.parse(picture.dataset.layout);
    const all = element("div", "pieces");
    all.role = "img";
    all.ariaLabel = image.alt;
    picture.after(all);
    pieces.forEach(([kind, boxes], at) => {
      const piece = element("div", "piece"), width = boxes.reduce((sum, box) => sum + box[2], 0);
      piece.append(...boxes.map((box) => crop(image, size, box, width)));
      if (at && kind !== pieces[at - 1][0]) all.append(element("div", "break"));
      if (kind === "key") {
        piece.style.width = width * KEY_SCALE + "px";
        all.append(piece);
        return;
      }
      const frame = element("div", "scroll"), holder = element("div", "panel");
      piece.style.minWidth = width * LEAST_SCALE + "px";
      Object.assign(holder.style, { flexBasis: width * LEAST_SCALE + "px", maxWidth: `min(100%, ${width * MOST_SCALE}px)` });
      frame.append(piece);
      holder.append(frame);
      all.append(holder);
      addCue(frame);
    });
    picture.classList.add("rearranged");
  }

  function rearrangeAll() {
    if (NARROW.matches) document.querySelectorAll(".picture:not(.rearranged)").forEach(rearrange);
  }
  document.querySelectorAll(".scroll").forEach(addCue);
  rearrangeAll();
  NARROW.addEventListener("change", rearrangeAll);

  // Paper cannot be unfolded.
  const opened = new Set();
  addEventListener("beforeprint", () => document.querySelectorAll("details:not([open])").forEach((fold) => {
    opened.add(fold);
    fold.open = true;
  }));
  addEventListener("afterprint", () => {
    opened.forEach((fold) => (fold.open = false));
    opened.clear();
  });
}
