// One module for both hosts: OpenCode 1.x calls `server`, and 2.x calls `setup`.
import { server } from "./v1/server.ts";
import { setup } from "./v2/setup.ts";

export default { id: "ocb", server, setup };
