#!/usr/bin/env node
require(process.env.PAWL_HELPERS + '/server.js')(async ({same, call, book, ids}) => {
  for (const body of ['{', 'null', '[]', '{}']) await call(400, 'POST', '/bookings', body);
  for (const b of [['', 1, 2], [7, 1, 2], ['oak', '1', 2], ['oak', 1.5, 2], ['oak', 2, 2], ['oak', -1, 2], ['oak', 1, 25]]) await book(400, ...b);
  same(await ids(), []);
});
