// What all figures share: the canvas, the pointer's place on it, and saving.

// A figure shrinks to its panel, but scrolls before its text gets too small to read.
function canvas(width, height, description, ...children) {
  const colours = palette();
  [width, height] = [Math.ceil(width), Math.ceil(height)];
  const drawing =
      svg('svg', {
        width,
        height,
        viewBox: `0 0 ${width} ${height}`,
        'font-family': FONT_FAMILY,
        'font-size': 14,
        fill: colours.ink,
        role: 'img',
        'aria-label': description,
        tabindex: 0,
      },
          svg('rect', {width, height, fill: colours.card}), children);
  drawing.style.minWidth = `${Math.round(0.62 * width)}px`;
  return drawing;
}

// In the coordinates of `group`.
function pointerIn(group, event) {
  return new DOMPoint(event.clientX, event.clientY).matrixTransform(group.getScreenCTM().inverse());
}

function saveSvg(drawing, name) {
  const copy = drawing.cloneNode(true);
  for (const attribute of ['style', 'tabindex']) copy.removeAttribute(attribute);
  for (const overlay of copy.querySelectorAll('.overlay')) overlay.remove();
  // XML has no way to write most control characters.
  const text =
      new XMLSerializer().serializeToString(copy).replace(/[\p{Cc}\ufffe\uffff]/gu, '\ufffd');
  const address = URL.createObjectURL(new Blob([text], {type: 'image/svg+xml'}));
  html('a', {href: address, download: `${name.replace(/[^\p{L}\p{N}.]+/gu, '-')}.svg`}).click();
  setTimeout(() => URL.revokeObjectURL(address), 60000);
}

function saveButton(drawing, name) {
  return html(
      'button', {type: 'button', class: 'save', onclick: () => saveSvg(drawing, name)}, 'Save SVG');
}
