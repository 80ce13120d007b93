export default { id: "ocb", server: async () => ({}), setup: async () => {} };
