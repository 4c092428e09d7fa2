// Line icons, each one path on a 24 by 24 grid.

import { svg } from "./shared/dom.js";

const ring = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";
const shackled = "M6 11h12a1 1 0 0 1 1 1v7a1 1 0 0 1-1 1H6a1 1 0 0 1-1-1v-7a1 1 0 0 1 1-1zM8 11V8a4 4 0 0 1";
const tray = "M4 15v4a1 1 0 0 0 1 1h14a1 1 0 0 0 1-1v-4";
const drop = "M12 3c3.3 4 6.5 7.2 6.5 11.5a6.5 6.5 0 0 1-13 0C5.5 10.2 8.7 7 12 3z";

const paths = {
  devices: drop,
  groups: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  circuits: "M9 3v5M15 3v5M6 8h12v3a6 6 0 0 1-12 0zM12 17v4",
  calendars: "M5 5h14a1 1 0 0 1 1 1v13a1 1 0 0 1-1 1H5a1 1 0 0 1-1-1V6a1 1 0 0 1 1-1zM4 10h16M8 3v4M16 3v4",
  sheet: "M5 4h14a1 1 0 0 1 1 1v14a1 1 0 0 1-1 1H5a1 1 0 0 1-1-1V5a1 1 0 0 1 1-1zM4 9h16M4 14.5h16M10 9v11",
  reports: "M4 20h16M7 20v-7M12 20V5M17 20V9",
  on: "M13 3 5 14h6l-1 7 9-11h-6z",
  off: "M12 3v9M7 6.5a8 8 0 1 0 10 0",
  none: `${ring}M8 12h8`,
  clock: `${ring}M12 7v5l3 2`,
  lock: `${shackled} 8 0v3`,
  unlock: `${shackled} 7.5-2`,
  warning: "M12 4 2.5 20h19zM12 10v4.5M12 17.3v.2",
  offline:
    "M3 3l18 18M12 19v.2M8.5 15a5 5 0 0 1 6-.7M5 11.5a10 10 0 0 1 4-2.3M19 11.5a10 10 0 0 0-5-2.5M22 8a15 15 0 0 0-12-3.5",
  check: "m5 12.5 4.5 4.5L19 7.5",
  again: "M20 12a8 8 0 1 1-2.5-5.8L20 8.5M20 4v4.5h-4.5",
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM16 16l5 5",
  add: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6 6 18",
  back: "m14.5 6-6 6 6 6",
  forward: "m9.5 6 6 6-6 6",
  up: "m6 14.5 6-6 6 6",
  edit: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  remove: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  upload: `${tray}M12 15V4M7.5 8.5 12 4l4.5 4.5`,
  download: `${tray}M12 4v11M7.5 10.5 12 15l4.5-4.5`,
  person: "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4.5 20a7.5 5.5 0 0 1 15 0",
  qr: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h2v2h-2zM20 14v2M14 20h2M19 19h1v1h-1z",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
};

export const icon = (name) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: paths[name] }));
