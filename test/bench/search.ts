// How often plugin-search has the right component among its first five.
// node scripts/run-ts.mjs test/bench/search.ts HOME [tuning|held-out]

import { currentProject } from "../../daemon/index/open-projects.ts";
import { searchOffers } from "../../daemon/index/search.ts";
import { currentView } from "../../daemon/index/view.ts";
import { HELD_OUT_TASKS, TUNING_TASKS } from "./search-tasks.ts";

const [home = "", only] = process.argv.slice(2);
const context = { directory: "/", env: { HOME: home } };
const view = currentView(await currentProject(context), context);

for (const [title, tasks] of Object.entries({ tuning: TUNING_TASKS, "held-out": HELD_OUT_TASKS })) {
  if (only && only !== title) continue;
  let hits = 0;
  for (const [task, ...labels] of tasks) {
    const names = searchOffers(view, task)
      .slice(0, 5)
      .map(({ qualified }) => qualified);
    if (names.some((name) => labels.some((label) => name.endsWith(label)))) hits++;
    else console.log(`Missed: ${task} (${names.join(", ")})`);
  }
  console.log(`${title}: ${hits} of ${tasks.length} in the top five, among ${view.offers.size} components`);
}
