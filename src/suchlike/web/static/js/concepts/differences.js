// The photos on which a concept's tags and its list of matches disagree, to be answered for.

import { button } from "../widgets/controls.js";
import { h } from "../core/dom.js";
import { pictureUrl } from "../core/library.js";
import { boxesOver, thumbnail } from "../widgets/picture.js";
import { counted, fileName, number } from "../core/words.js";

const WHY =
  "Tags come from the concept as it was saved, while Matches learns afresh. To settle a photo, " +
  "answer for it and save: an example is tagged, and a rejected photo never is.";

/** `onChange` gets the answers so far as a lesson's examples and negatives, or null for none. */
export function differences({ only_listed: listed, only_tagged: tagged }, onChange) {
  if (!listed.count && !tagged.count) return null;
  const answers = new Map();
  const given = (yes) => [...answers].filter(([, said]) => said === yes).map(([one]) => one);
  const lesson = () => ({
    examples: given(true).map(({ photo, box }) => ({ photo: photo.id, box })),
    negatives: given(false).map(({ photo }) => ({ photo: photo.id })),
  });

  function card(one) {
    const { photo, box } = one;
    const reply = (yes) => () => {
      if (answers.get(one) === yes) answers.delete(one);
      else answers.set(one, yes);
      yesButton.ariaPressed = answers.get(one) === true;
      noButton.ariaPressed = answers.get(one) === false;
      onChange(answers.size ? lesson() : null);
    };
    const yesButton = button("Yes", reply(true), { kind: "small yes", ariaPressed: false });
    const noButton = button("No", reply(false), { kind: "small no", ariaPressed: false });
    const picture = [thumbnail(pictureUrl(photo.id)), box && boxesOver(photo, [box])];
    return h(
      ".disputed",
      { role: "group", "aria-label": fileName(photo.path), title: photo.path },
      h(".picture", {}, picture),
      yesButton,
      noButton,
    );
  }

  function side({ count, photos }, words) {
    const title = `${counted(count, "photo")} ${words}`;
    const part = count > photos.length && h("span.quiet", {}, ` (the first ${number(photos.length)})`);
    const cards = h(".cases", { role: "group", "aria-label": title }, photos.map(card));
    return count > 0 && [h("h3", {}, title, part), cards];
  }

  return h(
    "section.differences",
    {},
    h("p", {}, h("strong", {}, "The tags differ from the matches. "), WHY),
    side(listed, "in Matches would not be tagged"),
    side(tagged, "not in Matches would be tagged"),
  );
}
