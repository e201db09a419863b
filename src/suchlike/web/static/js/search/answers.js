// What a click, a yes or a no does to the search.

import {
  NO_SEARCH,
  address,
  hasSearch,
  hasSubject,
  limitsOf,
  revise,
  writeExample,
} from "../core/address.js";
import { SMALLEST_BOX } from "../photos/box-drawing.js";
import { conceptNamed } from "../core/library.js";
import { search, wordsInUse } from "./search.js";
import { toast } from "../widgets/toast.js";

const without = (examples, photo) => examples.filter((example) => example.photo !== photo);

export const isExample = (photo) => address.value.like.some((e) => e.photo === photo);
export const isRejected = (photo) => address.value.not.some((e) => e.photo === photo && !e.box);

/** What a result stands for. A zoom's own box may be too small to search with, so it is widened. */
export function exampleOf({ photo, box = null, time = null }) {
  if (!box) return { photo: photo.id, box, time };
  const limits = [photo.width, photo.height];
  const size = limits.map((limit, i) => Math.min(Math.max(box[i + 2], SMALLEST_BOX), limit));
  const middled = (i) => box[i] - Math.floor((size[i] - box[i + 2]) / 2);
  const corner = limits.map((limit, i) => Math.min(Math.max(middled(i), 0), limit - size[i]));
  return { photo: photo.id, box: [...corner, ...size], time };
}

export function addExamples(examples, also = {}) {
  let { like, not } = address.value;
  for (const example of examples) {
    const { photo } = example;
    // A box takes the place of its whole photo, but a photo can have several boxes.
    const stays = (e) => e.photo !== photo || (e.box && writeExample(e) !== writeExample(example));
    like = [...like.filter(stays), example];
    not = not.filter(stays);
  }
  revise({ like, not, view: "matches", edit: null, ...also });
}

/** Put `example` in the place of the box `old`. With `yes` false, the box is a wrong one. */
export function judgeBox(example, yes, old = example.box) {
  const { photo } = example;
  const judged = [`${old}`, `${example.box}`];
  const stays = (e) => e.photo !== photo || (e.box ? !judged.includes(`${e.box}`) : !yes);
  const [like, not] = [address.value.like.filter(stays), address.value.not.filter(stays)];
  (yes ? like : not).push(example);
  // A saved box is not in the address, so it goes only by being ruled out.
  const saved = conceptNamed(address.value.concept)?.examples ?? [];
  const wasSaved = saved.some((e) => !e.negative && `${e.box}` === `${old}`);
  if (yes && wasSaved && `${old}` !== `${example.box}`) not.push({ ...example, box: old });
  if (hasSubject({ ...address.value, like })) revise({ like, not });
  else toast("That box is the only example. First accept or draw another.");
}

/** Only the server knows which photos a saved concept's examples are, so its results tell. */
function isLastExample(photo) {
  const { found } = search.value;
  const examples = (found?.results ?? []).filter((r) => r.example).map((r) => r.photo.id);
  const standing = found?.example_count - examples.filter(isRejected).length;
  const added = address.value.like.some((e) => e.photo !== photo);
  return examples.includes(photo) && standing <= 1 && !added && !wordsInUse();
}

/** Gives whether the answer could be taken. */
export function answer(example, yes, also = {}) {
  const { photo } = example;
  const { like, not } = address.value;
  if (yes) {
    if (isExample(photo)) revise(also);
    else addExamples([example], also);
    return true;
  }
  if (!hasSubject({ ...address.value, like: without(like, photo) })) {
    toast("“Not this” corrects a search. First pick a photo of what you do want.");
    return false;
  }
  if (isLastExample(photo)) {
    toast("That is the concept's only example. First pick another photo of what you do want.");
    return false;
  }
  // "Not this" is about the whole photo or clip, also when a result has pointed at part of it.
  const rejected = [...without(not, photo), { photo }];
  revise({ like: without(like, photo), not: rejected, ...also });
  return true;
}

export function toggle(example) {
  if (isExample(example.photo)) keepOnly({ like: without(address.value.like, example.photo) });
  else addExamples([example]);
}

export function withdraw(side, example) {
  keepOnly({ [side]: address.value[side].filter((e) => writeExample(e) !== writeExample(example)) });
}

export const withdrawWords = () => keepOnly({ text: null });

export function clearSearch() {
  revise({ ...NO_SEARCH, view: "photos" });
}

export function keepOnly(changes) {
  const next = { ...address.value, ...changes };
  if (hasSubject(next)) revise(changes);
  else if (hasSearch(next)) revise({ ...NO_SEARCH, ...limitsOf(next) });
  else clearSearch();
}
