#!/usr/bin/env node
require(process.env.PAWL_HELPERS + '/server.js')(async ({book}) => {
  await book(201, 'oak', 9, 12);
  for (const hours of [[9, 12], [8, 10], [11, 13], [10, 11], [8, 13]]) await book(409, 'oak', ...hours);
  for (const b of [['oak', 12, 13], ['oak', 8, 9], ['elm', 9, 12]]) await book(201, ...b);
});
