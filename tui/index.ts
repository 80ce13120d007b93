export default { id: "ocb-tui", tui: async () => {}, setup: async () => {} };
