#!/usr/bin/env node
require(process.env.PAWL_HELPERS + '/server.js')(async ({same, book, ids}) => {
  for (const b of [['oak', 10, 11], ['red elm', 9, 10], ['oak', 9, 10]]) await book(201, ...b);
  same(await ids(), [2, 3, 1]);
  same(await ids('?room=oak'), [3, 1]);
  same(await ids('?room=red%20elm'), [2]);
});
