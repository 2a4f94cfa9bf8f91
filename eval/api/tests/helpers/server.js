const assert = require('assert/strict');
const {spawn} = require('child_process');
const {once} = require('events');
const {mkdtempSync} = require('fs');
const {tmpdir} = require('os');
const {setTimeout: sleep} = require('timers/promises');

const env = {...process.env, PORT: '8471', DATA: mkdtempSync(tmpdir() + '/data') + '/bookings'};
const base = `http://127.0.0.1:${env.PORT}`;
let server;

async function start() {
  server = spawn('node', ['server.js'], {env, stdio: 'inherit'});
  while (!await fetch(base + '/bookings').catch(() => null)) {
    assert.equal(server.exitCode, null, 'the server has exited');
    await sleep(20);
  }
}

async function restart() {
  server.kill('SIGKILL');
  await once(server, 'exit');
  await start();
}

// call makes a request, and checks the status of the reply and the shape of an error.
async function call(status, method, path, body) {
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  const reply = await fetch(base + path, {method, body: text, headers: {'Content-Type': 'application/json'}});
  assert.equal(reply.status, status, `${method} ${path} ${text ?? ''} got ${reply.status}, not ${status}`);
  const json = status === 204 ? null : await reply.json();
  if (status >= 400) assert.equal(typeof json.error, 'string');
  return {json, location: reply.headers.get('Location')};
}

const book = (status, room, start, end) => call(status, 'POST', '/bookings', {room, start, end});
const ids = async (query = '') => (await call(200, 'GET', '/bookings' + query)).json.map(b => b.id);

process.on('exit', () => server?.kill('SIGKILL'));
module.exports = test => start().then(() => test({same: assert.deepEqual, call, book, ids, restart})).then(() => process.exit(0));
