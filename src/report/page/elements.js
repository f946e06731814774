// Making elements. Text only ever becomes text nodes, so no user's text can turn into markup.

const FONT_FAMILY = 'system-ui, Helvetica, Arial, sans-serif';

function furnish(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) {
      element.addEventListener(name.slice(2), value);
    } else if (value !== undefined) {
      element.setAttribute(name, typeof value === 'number' ? +value.toFixed(3) : value);
    }
  }
  for (const child of children.flat(Infinity)) {
    if (child !== null) element.append(child);
  }
  return element;
}

function html(tag, attributes = {}, ...children) {
  return furnish(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return furnish(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

function byId(id) {
  return document.getElementById(id);
}

function fill(element, ...children) {
  element.replaceChildren();
  furnish(element, {}, children);
}

// Figures carry their colours as attributes, so that a saved one needs no style sheet.
function palette() {
  const style = getComputedStyle(document.documentElement);
  const names = ['card', 'ink', 'muted', 'rule', 'grid', 'heat', 'accent', 'series'];
  return Object.fromEntries(names.map(name => [name, style.getPropertyValue(`--${name}`).trim()]));
}

const ruler = document.createElement('canvas').getContext('2d');

function textWidth(text, size) {
  ruler.font = `${size}px ${FONT_FAMILY}`;
  return ruler.measureText(text).width;
}

// Not Math.max(...values), which takes only so many arguments.
function largest(values, least = 0) {
  return values.reduce((a, b) => Math.max(a, b), least);
}

function isRightToLeft(text) {
  const letter = text.match(/\p{L}/u);
  return letter !== null && /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/.test(letter[0]);
}

// A label that takes its own direction, without moving its anchor.
function isolated(text) {
  return isRightToLeft(text) ? `\u2067${text}\u2069` : text;
}

// Buttons of which one is pressed. `options` holds [value, label].
function choices(name, options, chosen, choose) {
  const button = ([value, label]) => html(
      'button',
      {type: 'button', 'aria-pressed': String(value === chosen), onclick: () => choose(value)},
      label);
  return html('div', {class: 'choices', role: 'group', 'aria-label': name}, options.map(button));
}

// Runs `redraw`, and gives the focus to the button that takes the place of the one which had it.
function keepingFocus(container, redraw) {
  const place = [...container.querySelectorAll('button')].indexOf(document.activeElement);
  redraw();
  if (place >= 0) container.querySelectorAll('button')[place]?.focus({preventScroll: true});
}

// Which way an arrow key points, as [across, down].
function arrowOf(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return undefined;
  return {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]}[event.key];
}

function clamp(value, least, most) {
  return Math.min(most, Math.max(least, value));
}

function counted(count, noun) {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}
