const $ = (id) => document.getElementById(id);
// Strings among the children become text nodes, never markup.
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}
