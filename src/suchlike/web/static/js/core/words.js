// Numbers, dates and names, as the page words them.

const whole = new Intl.NumberFormat();

export const number = (value) => whole.format(value);

export const counted = (count, one, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;

export const fileName = (path) => path.split(/[\\/]/).at(-1);

export const parentOf = (path) => path.slice(0, -fileName(path).length - 1);

// Times are those of the camera's clock, so they are read and shown without a time zone.
const dates = (options) => {
  const format = new Intl.DateTimeFormat(undefined, { ...options, timeZone: "UTC" });
  return (text) => format.format(new Date(text.includes("T") ? `${text.slice(0, 19)}Z` : text));
};

export const month = dates({ month: "long", year: "numeric" });
export const day = dates({ dateStyle: "long" });
export const moment = dates({ dateStyle: "medium", timeStyle: "short" });

export const bytes = (size) =>
  size >= 1e9 ? `${(size / 1e9).toFixed(1)} GB` : `${Math.ceil(size / 1e6)} MB`;

export function timeLeft(seconds) {
  if (seconds < 60) return "less than a minute left";
  if (seconds < 5400) return `about ${counted(Math.round(seconds / 60), "minute")} left`;
  return `about ${counted(Math.round(seconds / 3600), "hour")} left`;
}

const COUNTERPARTS = [
  [/`suchlike concepts( show)?`/g, "The Concepts view"],
  [/`suchlike folders`/g, "The Folders view"],
  [/`suchlike teach`/g, "“Save as concept”"],
  [/`suchlike concepts forget`/g, "“Delete” in its editor"],
  [/(?<=taught: )run `suchlike concepts refresh`/g, "in Concepts, choose “Edit” and “Learn it again”"],
  [/`(suchlike [^`]+)`/g, "“$1”, in a terminal,"],
  [/(, in a terminal),(?=[.,]|$)/g, "$1"],
];

/** The library's advice names commands. Name the page's own control instead, where it has one. */
export const forThePage = (message) =>
  COUNTERPARTS.reduce((text, [command, words]) => text.replace(command, words), message);
