export const notificationTables = {};
