// Attention over a picture: it is veiled, but for the places that a word looked at.

// One pixel for each place. The browser smooths them as it enlarges them.
function veilOf(attention, row, [rows, columns]) {
  const weights = attention.source.map((_, place) => attention.weight(row, place));
  const least = Math.min(...weights);
  const range = largest(weights) - least || 1;
  const sheet = html('canvas', {width: columns, height: rows});
  const pixels = new ImageData(columns, rows);
  weights.forEach(
      (weight, place) => pixels.data[4 * place + 3] = 200 * (1 - (weight - least) / range) ** 2);
  sheet.getContext('2d').putImageData(pixels, 0, 0);
  return sheet.toDataURL();
}

// `side` is the longer one.
function fitted({width, height}, side) {
  const scale = side / Math.max(width, height);
  return {width: Math.round(width * scale), height: Math.round(height * scale)};
}

function pictureOf(picture, side) {
  const size = fitted(picture, side);
  return html('img', {src: picture.address, alt: '', ...size});
}

// The picture once for each word, as in Xu et al.'s figures, below a large one that follows the
// pointer.
class PictureStrip {
  // Calls point({token}) as the pointer moves over the small pictures, and point(null) after.
  constructor(attention, picture, grid, point) {
    const words = attention.target.slice(0, -1);
    this.colours = palette();
    this.veils = words.map((_, row) => veilOf(attention, row, grid));
    this.size = fitted(picture, 124);
    const {width, height} = this.size;
    const across = Math.min(5, words.length + 1);
    const step = {x: Math.max(width, 90) + 8, y: height + 30};
    this.places = [null, ...words].map(
        (_, i) => `translate(${2 + i % across * step.x} ${22 + Math.floor(i / across) * step.y})`);

    const stretched = href => svg('image', {href, width, height, preserveAspectRatio: 'none'});
    const id = `picture-${PictureStrip.count++}`;
    const tiles = words.map(
        ({label}, token) =>
            svg('g', {
              class: 'tile',
              transform: this.places[token + 1],
              onpointerenter: () => point({token}),
              onpointerleave: () => point(null)
            },
                svg('use', {href: `#${id}`}), stretched(this.veils[token]),
                svg('text', {y: -6}, isolated(label))));
    this.overlay = svg('g', {class: 'overlay', 'pointer-events': 'none'});
    this.drawing = canvas(
        across * step.x, Math.ceil(this.places.length / across) * step.y,
        'Where each word looked in the picture',
        svg('g', {transform: this.places[0]}, furnish(stretched(picture.address), {id}, [])), tiles,
        this.overlay);
    this.drawing.removeAttribute('tabindex');  // the keys reach the same words in the text above

    this.veil = html('img', {class: 'veil', alt: '', hidden: ''});
    this.large = html('div', {class: 'photograph'}, pictureOf(picture, 320), this.veil);
  }

  show(focus) {
    this.veil.hidden = !focus;
    if (focus) this.veil.src = this.veils[focus.token];
    const frame = () => svg('rect', {
      ...this.size,
      transform: this.places[focus.token + 1],
      fill: 'none',
      stroke: this.colours.accent,
      'stroke-width': 3
    });
    fill(this.overlay, focus ? frame() : null);
  }
}
PictureStrip.count = 0;
