export const recallRoutes = {};
