#!/usr/bin/env node
require(process.env.PAWL_HELPERS + '/server.js')(async ({same, call, book}) => {
  const {json} = await book(201, 'oak', 9, 11);
  same((await call(200, 'GET', '/bookings/1')).json, json);
  await call(404, 'GET', '/bookings/2');
});
