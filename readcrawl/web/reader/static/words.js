// Numbers and dates as the reader writes them.

const MONTH = new Intl.DateTimeFormat("en", { month: "short" });

export const number = (count) => count.toLocaleString("en");
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;

/** In this device's time zone, which the server does not know. This year goes without saying. */
export function day(moment) {
  const date = new Date(moment);
  const year = date.getFullYear() === new Date().getFullYear() ? "" : ` ${date.getFullYear()}`;
  return `${date.getDate()} ${MONTH.format(date)}${year}`;
}
