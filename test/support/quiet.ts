// Many tests build pools that the library warns of. Those that are about a warning spy on `console.warn` themselves.
const { warn } = console;
console.warn = (...parts) => {
  if (!String(parts[0]).startsWith('warning: ')) warn(...parts);
};
