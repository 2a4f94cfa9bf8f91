function parse(text) {
  const date = new Date(text);
  return /^\d{4}-\d\d-\d\d$/.test(text) && !isNaN(date) ? date : null;
}

const format = date => date.toISOString().slice(0, 10);

function addMonths(date, months) {
  const later = new Date(date);
  later.setMonth(later.getMonth() + months);
  return later;
}

function schedule(start, count, months) {
  const days = [];
  for (let n = 1; n <= count; n++) days.push(addMonths(days.at(-1) ?? start, months));
  return days;
}

module.exports = {parse, format, schedule};
