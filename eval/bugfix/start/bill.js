const {parse, format, schedule} = require('./dates');

const [date, count, option] = process.argv.slice(2);
const start = parse(date);
if (!start || !/^\d+$/.test(count) || (option && option !== '--yearly')) {
  console.error('usage: bill.js YYYY-MM-DD COUNT [--yearly]');
  process.exit(2);
}
for (const day of schedule(start, Number(count), option ? 12 : 1)) console.log(format(day));
