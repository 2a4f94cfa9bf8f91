function parse(text) {
  const date = new Date(text);
  return !isNaN(date) && format(date) === text ? date : null;
}

const format = date => date.toISOString().slice(0, 10);

function addMonths(date, months) {
  const later = new Date(date);
  later.setUTCMonth(date.getUTCMonth() + months + 1, 0); // The month's last day.
  later.setUTCDate(Math.min(date.getUTCDate(), later.getUTCDate()));
  return later;
}

function schedule(start, count, months) {
  const days = [];
  for (let n = 1; n <= count; n++) days.push(addMonths(start, n * months));
  return days;
}

module.exports = {parse, format, schedule};
