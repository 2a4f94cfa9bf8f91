#!/usr/bin/env node
require(process.env.PAWL_HELPERS + '/server.js')(async ({same, call, book, ids, restart}) => {
  await book(201, 'oak', 9, 11);
  await book(201, 'elm', 9, 11);
  await call(204, 'DELETE', '/bookings/2');
  await restart();
  same(await ids(), [1]);
  same((await book(201, 'ash', 9, 11)).json.id > 2, true);
});
