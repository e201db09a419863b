// The page changes under the pointer. Each click must still count once, for what was pressed.

const LONGEST_PRESS_MS = 600;
const TOO_SOON_TO_HAVE_LOOKED_MS = 300;

let press = null;

/** Wait for this before moving things: a browser drops a click whose target has moved away. */
export const pressIsOver = () => press;

export function guardClicks() {
  let release = () => {};
  let lastClick = -Infinity;
  const on = (type, listener) => addEventListener(type, listener, { capture: true });
  on("pointerdown", () => {
    press = new Promise((resolve) => setTimeout((release = resolve), LONGEST_PRESS_MS));
  });
  on("pointercancel", () => release());
  on("click", (event) => {
    setTimeout(release); // Once the click has been acted on.
    const hurried = event.timeStamp - lastClick < TOO_SOON_TO_HAVE_LOOKED_MS;
    // The second half of a double click counts only on what is meant to be clicked again and
    // again. Answers given briskly in one place are double clicks too, to the browser.
    const again = `.repeats, .selecting, input, video${hurried ? "" : ", .answers, .action.no"}`;
    if (event.detail < 2 || event.target.closest?.(again)) lastClick = event.timeStamp;
    else {
      event.preventDefault();
      event.stopPropagation();
    }
  });
}
