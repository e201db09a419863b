// What a click, a yes or a no does to the search.

import { NO_SEARCH, address, hasSearch, revise } from "../core/address.js";
import { search } from "./search.js";
import { toast } from "../widgets/toast.js";

const without = (examples, photo) => examples.filter((example) => example.photo !== photo);

export const isExample = (photo) => address.value.like.some((e) => e.photo === photo);
export const isRejected = (photo) => address.value.not.some((e) => e.photo === photo);

export function addExamples(examples, also = {}) {
  let { like, not } = address.value;
  for (const { photo, box } of examples) {
    // A box takes the place of its whole photo, but a photo can have several boxes.
    like = like.filter((e) => e.photo !== photo || (e.box && `${e.box}` !== `${box}`));
    like = [...like, { photo, box }];
    not = without(not, photo);
  }
  revise({ like, not, view: "matches", edit: null, ...also });
}

/** Only the server knows which photos a saved concept's examples are, so its results tell. */
function isLastExample(photo) {
  const { found } = search.value;
  const examples = (found?.results ?? []).filter((r) => r.example).map((r) => r.photo.id);
  const standing = found?.example_count - examples.filter(isRejected).length;
  const added = address.value.like.some((e) => e.photo !== photo);
  return examples.includes(photo) && standing <= 1 && !added;
}

/** Gives whether the answer could be taken. */
export function answer({ photo, box = null }, yes, also = {}) {
  const { like, not, concept } = address.value;
  if (yes) {
    if (isExample(photo)) revise(also);
    else addExamples([{ photo, box }], also);
    return true;
  }
  if (!hasSearch({ like: without(like, photo), concept })) {
    toast("“Not this” corrects a search. First pick a photo of what you do want.");
    return false;
  }
  if (isLastExample(photo)) {
    toast("That is the concept's only example. First pick another photo of what you do want.");
    return false;
  }
  // No box: "not this" is about the whole photo, also when a zoom has pointed at part of it.
  const rejected = [...without(not, photo), { photo, box: null }];
  revise({ like: without(like, photo), not: rejected, ...also });
  return true;
}

export function toggle(example) {
  if (isExample(example.photo)) keepOnly({ like: without(address.value.like, example.photo) });
  else addExamples([example]);
}

export function withdraw(side, position) {
  keepOnly({ [side]: address.value[side].toSpliced(position, 1) });
}

export function clearSearch() {
  revise({ ...NO_SEARCH, view: "photos" });
}

function keepOnly(changes) {
  if (hasSearch({ ...address.value, ...changes })) revise(changes);
  else clearSearch();
}
