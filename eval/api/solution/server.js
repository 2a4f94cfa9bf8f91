const fs = require('fs');
const http = require('http');

const file = process.env.DATA;
const data = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : {next: 1, bookings: []};

function save() {
  fs.writeFileSync(file + '.new', JSON.stringify(data));
  fs.renameSync(file + '.new', file);
}

function create(text) {
  let room, start, end;
  try {
    ({room, start, end} = JSON.parse(text));
  } catch {
    return [400, {error: 'the body is not a JSON object'}];
  }
  if (typeof room !== 'string' || room === '') return [400, {error: 'name a room'}];
  if (![start, end].every(Number.isInteger) || start < 0 || start >= end || end > 24) return [400, {error: 'the hours are wrong'}];
  if (data.bookings.some(b => b.room === room && b.start < end && start < b.end)) return [409, {error: 'the room is taken'}];
  const booking = {id: data.next++, room, start, end};
  data.bookings.push(booking);
  save();
  return [201, booking, {Location: `/bookings/${booking.id}`}];
}

function answer(method, url, text) {
  const match = /^\/bookings(?:\/([^/]+))?$/.exec(url.pathname);
  if (!match) return [404, {error: 'there is no such path'}];
  const [, id] = match;
  if (method !== 'GET' && method !== (id ? 'DELETE' : 'POST')) return [405, {error: 'that method is not allowed'}];
  if (method === 'POST') return create(text);
  if (!id) {
    const room = url.searchParams.get('room');
    return [200, data.bookings.filter(b => room === null || b.room === room).sort((a, b) => a.start - b.start || a.id - b.id)];
  }
  const booking = data.bookings.find(b => String(b.id) === id);
  if (!booking) return [404, {error: 'there is no such booking'}];
  if (method === 'GET') return [200, booking];
  data.bookings = data.bookings.filter(b => b !== booking);
  save();
  return [204];
}

http.createServer(async (request, response) => {
  const text = Buffer.concat(await request.toArray()).toString();
  const [status, body, headers] = answer(request.method, new URL(request.url, 'http://localhost'), text);
  response.writeHead(status, {'Content-Type': 'application/json', ...headers}).end(JSON.stringify(body));
}).listen(process.env.PORT, '127.0.0.1');
