const fs = require('fs');

const FILE = 'expenses.json';
const book = fs.existsSync(FILE) ? JSON.parse(fs.readFileSync(FILE, 'utf8')) : {next: 1, items: []};
const save = () => fs.writeFileSync(FILE, JSON.stringify(book));
const money = cents => `${Math.floor(cents / 100)}.${String(cents % 100).padStart(2, '0')}`;
const fields = item => [String(item.id), money(item.cents), item.category, item.note];
const quote = field => /[",]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field;

function fail(message) {
  console.error(message);
  process.exit(2);
}

function cents(text) {
  const match = /^(\d+)(?:\.(\d\d?))?$/.exec(text);
  const value = match ? Number(match[1]) * 100 + Number((match[2] ?? '').padEnd(2, '0')) : 0;
  return value > 0 ? value : fail(`${text} is not an amount`);
}

const [command, ...args] = process.argv.slice(2);
if (command === 'add' && args.length >= 2) {
  const item = {id: book.next++, cents: cents(args[0]), category: args[1], note: args.slice(2).join(' ')};
  book.items.push(item);
  save();
  console.log(String(item.id));
} else if (command === 'list') {
  for (const item of book.items) if (args.length === 0 || item.category === args[0]) console.log(fields(item).join('\t'));
} else if (command === 'remove' && args.length === 1) {
  const at = book.items.findIndex(item => String(item.id) === args[0]);
  if (at < 0) fail(`there is no expense ${args[0]}`);
  book.items.splice(at, 1);
  save();
} else if (command === 'total') {
  const sums = new Map();
  for (const item of book.items) sums.set(item.category, (sums.get(item.category) ?? 0) + item.cents);
  const rows = [...sums].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0]));
  rows.push(['total', rows.reduce((sum, row) => sum + row[1], 0)]);
  for (const [name, sum] of rows) console.log(`${name}\t${money(sum)}`);
} else if (command === 'csv') {
  console.log('id,amount,category,note');
  for (const item of book.items) console.log(fields(item).map(quote).join(','));
} else {
  fail('usage: spend.js add AMOUNT CATEGORY [NOTE...] | list [CATEGORY] | remove ID | total | csv');
}
