import { z } from "zod";

export const notice = z.object({ level: z.enum(["info", "warning", "error"]), text: z.string() });
export type Notice = z.infer<typeof notice>;
