#!/usr/bin/env node
require(process.env.PAWL_HELPERS + '/server.js')(async ({call, book}) => {
  await book(201, 'oak', 9, 11);
  await call(204, 'DELETE', '/bookings/1');
  await call(404, 'DELETE', '/bookings/1');
  await book(201, 'oak', 9, 11);
});
