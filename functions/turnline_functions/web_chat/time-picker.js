/**
 * Return a formatter that shows an ISO 8601 time in its own UTC offset, not the device's time zone, so that it matches
 * the times in the agent's messages.
 */
const createLocalTimeFormatter = (options) => (time) =>
  new Date(`${time.slice(0, 19)}Z`).toLocaleString(locale, { ...options, timeZone: "UTC" });
const formatWeekday = createLocalTimeFormatter({ weekday: "short" });
const formatDayOfMonth = createLocalTimeFormatter({ day: "numeric" });
const formatLongDate = createLocalTimeFormatter({ weekday: "long", month: "long", day: "numeric" });
const formatTime = createLocalTimeFormatter({ hour: "numeric", minute: "2-digit" });

/** Return the name of `timeZone` at `time`, in the given style. An undefined `timeZone` is the device's. */
function getZoneName(time, timeZone, timeZoneName, nameLocale) {
  const parts = new Intl.DateTimeFormat(nameLocale, { timeZone, timeZoneName }).formatToParts(new Date(time));
  return parts.find((part) => part.type === "timeZoneName").value;
}

/** Return a suffix that names the zone of the ISO 8601 `time`, or "" if the device's clock shows the same time. */
function getZoneSuffix(time) {
  const offset = time.slice(19).replace("Z", "+00:00");
  const hasOffset = (zone) => (getZoneName(time, zone, "longOffset", "en").slice(3) || "+00:00") === offset;
  if (hasOffset(undefined)) return "";
  try {
    const zone = AGENT.timeZones.find(hasOffset);
    if (zone) return ` (${getZoneName(time, zone, "longGeneric", locale)})`;
  } catch {
    // The browser's time zone database is older than the server's, and lacks the zone.
  }
  return ` (UTC${offset})`;
}

/** Render a row of days above the selected day's times. The days are radio buttons, for arrow key navigation. */
function renderTimePicker({ id, times }, onChoose) {
  const timesByDate = new Map();
  for (const time of times) timesByDate.set(time.slice(0, 10), [...(timesByDate.get(time.slice(0, 10)) ?? []), time]);
  const heading = createElement("p", { class: "picker-date" });
  const grid = createElement("div", { class: "picker-times" });

  const showDay = (dayTimes) => {
    heading.textContent = formatLongDate(dayTimes[0]) + getZoneSuffix(dayTimes[0]);
    const selectTime = (time) =>
      onChoose({ type: "time", id, time }, `${formatLongDate(time)}, ${formatTime(time)}${getZoneSuffix(time)}`);
    grid.replaceChildren(...dayTimes.map((time) => renderButton("chip", () => selectTime(time), formatTime(time))));
  };
  const dayTabs = [...timesByDate.values()].map((dayTimes) => {
    const radio = createElement("input", {
      type: "radio",
      name: "day",
      "aria-label": formatLongDate(dayTimes[0]),
      change: () => showDay(dayTimes),
    });
    return createElement(
      "label",
      {},
      radio,
      createElement("small", {}, formatWeekday(dayTimes[0])),
      formatDayOfMonth(dayTimes[0]),
    );
  });
  dayTabs[0].firstChild.checked = true;
  showDay(timesByDate.values().next().value);

  const dayGroup = createElement(
    "div",
    { class: "picker-days", role: "radiogroup", "aria-label": labels.all_times },
    ...dayTabs,
  );
  return createElement("div", { class: "picker" }, dayGroup, heading, grid);
}
