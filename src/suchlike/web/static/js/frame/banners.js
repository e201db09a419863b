// Under the header, in every view: indexing as it goes on, and a server that has gone.

import { go } from "../core/address.js";
import { get, isUnfinished, outage } from "../core/api.js";
import { Meter, button, note } from "../widgets/controls.js";
import { h, refill } from "../core/dom.js";
import { index, library, stopIndexing } from "../core/library.js";
import { changes, follow } from "../core/signal.js";
import { reporting, toast } from "../widgets/toast.js";
import { counted, explained, fileName, listed } from "../core/words.js";

const meter = new Meter("Stop", reporting(stopIndexing));
const queue = h("span.quiet.queue");
meter.element.firstChild.append(queue);
const trouble = h(".trouble", { role: "alert" });
export const banners = h(".banners", {}, trouble, meter.element);

const watched = new Set();
const dismissed = new Set();

const nameOf = (job) => (job.path ? fileName(job.path) || job.path : "all folders");

function announceStop(stopped) {
  const carryOn = async () => {
    for (const { folder } of stopped) await index(folder);
  };
  const left = stopped.length > 1 ? ` ${counted(stopped.length, "folder")} are unfinished.` : "";
  const resume = { action: "Carry on", onAction: reporting(carryOn) };
  toast(`Indexing has stopped. The photos so far are kept.${left}`, resume);
}

/** One message for all the jobs that ran in a row. */
const announce = reporting(async (jobs) => {
  const ended = (state) => jobs.filter((job) => job.state === state);
  if (ended("stopped").length) return announceStop(ended("stopped"));
  const done = await Promise.all(ended("done").map(({ id }) => get(`/jobs/${id}`)));
  if (!done.length) return;
  const sum = (key) => done.reduce((total, { result }) => total + result[key], 0);
  const all = (key) => done.flatMap(({ result }) => result[key]);
  const skipped = new Set(all("skipped").map(({ path }) => path)).size;
  const away = [...new Set(all("away"))].map(fileName);
  const updated = sum("changed") + sum("moved");
  const news = [
    sum("added") && `Added ${counted(sum("added"), "photo")}.`,
    updated && `Updated ${counted(updated, "photo")}.`,
    sum("removed") && `Forgot ${counted(sum("removed"), "photo")}.`,
    away.length && `${listed(away)} ${away.length > 1 ? "are" : "is"} missing or empty.`,
  ].filter(Boolean);
  if (!news.length) news.push("No new photos.");
  if (skipped) news.push(`Skipped ${counted(skipped, "file")}.`);
  const why = { action: "See why", onAction: () => go({ view: "folders", open: null }) };
  toast(news.join(" "), skipped || away.length ? why : {});
});

function failure(job) {
  const dismiss = () => {
    dismissed.add(job.id);
    render();
  };
  return note(`Indexing ${nameOf(job)} failed. ${explained(job.error, job.advice)}`, [
    button("Try again", reporting(() => index(job.folder)), { kind: "small" }),
    button("Dismiss", dismiss, { kind: "small plain" }),
  ]);
}

const troubleChanged = changes();

function render() {
  const { jobs } = library.value;
  const [current, ...waiting] = jobs.filter(isUnfinished);
  meter.element.hidden = !current || Boolean(outage.value);
  if (current) {
    meter.show(current.progress, "Getting ready");
    const then = waiting.length ? `, then ${listed(waiting.map(nameOf))}` : "";
    queue.textContent = current.path || then ? nameOf(current) + then : "";
    for (const { id } of [current, ...waiting]) watched.add(id);
  } else if (watched.size) {
    announce(jobs.filter(({ id }) => watched.has(id)));
    watched.clear();
  }

  const isLast = (job) => job === jobs.findLast(({ folder }) => folder === job.folder);
  const failed = jobs.filter((job) => job.error && isLast(job) && !dismissed.has(job.id));
  if (!troubleChanged(outage.value, failed)) return;
  refill(trouble, outage.value ? note(outage.value) : failed.map(failure));
}

follow([library, outage], render);
