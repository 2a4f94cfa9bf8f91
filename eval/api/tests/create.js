#!/usr/bin/env node
require(process.env.PAWL_HELPERS + '/server.js')(async ({same, book}) => {
  same(await book(201, 'oak', 9, 11), {json: {id: 1, room: 'oak', start: 9, end: 11}, location: '/bookings/1'});
  same((await book(201, 'elm', 0, 24)).json.id, 2);
});
