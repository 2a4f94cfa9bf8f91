#!/usr/bin/env node
require(process.env.PAWL_HELPERS + '/server.js')(async ({call, book}) => {
  await book(201, 'oak', 9, 11);
  await call(404, 'GET', '/rooms');
  await call(404, 'GET', '/bookings/1/more');
  await call(405, 'PUT', '/bookings', {});
  await call(405, 'POST', '/bookings/1', {});
});
