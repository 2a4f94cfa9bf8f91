// Probot with a handler that only counts. On SIGTERM it prints the count.
import { run } from "probot";

let handled = 0;
await run((app) => app.on("issues.labeled", () => void handled++));
process.on("SIGTERM", () => {
  console.log(`handled ${handled}`);
  process.exit(0);
});
console.log("ready");
