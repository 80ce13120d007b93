import type { RecallResult, recallRoutes } from "../../protocol/recall.ts";
import type { Handler, Handlers } from "../server/exchange.ts";
import { recallProcess } from "./recall-process.ts";

const serveRecall: Handler<"recall"> = async (request, exchange) => {
  const reply = await recallProcess.ask(request, exchange);
  return (reply as { result: RecallResult }).result;
};

export const recallHandlers: Handlers<keyof typeof recallRoutes> = { recall: serveRecall };
