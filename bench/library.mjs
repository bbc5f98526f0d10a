export const LIBRARY = [];
