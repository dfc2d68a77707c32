export const togetherTables = {};
