import type { recallRoutes } from "../../protocol/recall.ts";
import type { Handlers } from "../server/exchange.ts";

export const recallHandlers: Handlers<keyof typeof recallRoutes> = {};
