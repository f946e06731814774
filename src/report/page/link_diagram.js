// Attention as two lines of words, joined by strokes as strong as the weights.

class LinkDiagram {
  // Calls point({position}) or point({token}) as the pointer moves over words, and point(null)
  // after.
  constructor(attention, point) {
    this.colours = palette();
    const [top, bottom] = [34, 146];
    const sides = [attention.source, attention.target];
    const widths = sides.map(tokens => tokens.map(({label}) => textWidth(label, 16) + 12));
    const sums = widths.map(side => side.reduce((a, b) => a + b, 0));
    const width = largest(sums) + 12;
    // If the lines ran opposite ways, all the strokes would cross in one point.
    const mirrored = sides.every(tokens => isRightToLeft(tokens.map(({text}) => text).join('')));
    const [sources, targets] = sides.map((tokens, side) => {
      const spare = (width - sums[side]) / (tokens.length + 1);
      let left = 0;
      return widths[side].map(own => {
        const middle = (left += spare + own) - own / 2;
        return mirrored ? width - middle : middle;
      });
    });

    this.strokes = attention.target.flatMap((_, token) => {
      const {start, weights} = attention.rows[attention.rowOf(token)];
      const middle = (top + bottom) / 2;
      return weights.flatMap((weight, i) => {
        const [from, to] = [sources[start + i].toFixed(1), targets[token].toFixed(1)];
        const d = `M${from} ${top}C${from} ${middle} ${to} ${middle} ${to} ${bottom}`;
        return weight < 0.04 ? [] : [{token, position: start + i, weight, d}];
      });
    });
    const words = (tokens, places, y, name) => tokens.map(
        ({label}, i) =>
            svg('text', {
              x: places[i],
              y,
              onpointerenter: () => point({[name]: i}),
              onpointerleave: () => point(null)
            },
                isolated(label)));
    this.overlay = svg('g', {class: 'overlay', 'pointer-events': 'none'});
    this.drawing = canvas(
        width, bottom + 34, 'Attention: the source above, and the output below',
        this.draw(this.strokes, this.colours.heat), this.overlay,
        svg('g', {'font-size': 16, 'text-anchor': 'middle', cursor: 'default'},
            words(attention.source, sources, top - 10, 'position'),
            words(attention.target, targets, bottom + 20, 'token')));
    this.drawing.removeAttribute('tabindex');  // the keys reach the same words in the text above
  }

  draw(strokes, colour) {
    return svg(
        'g', {class: 'strokes', fill: 'none', stroke: colour, 'stroke-linecap': 'round'},
        strokes.map(
            ({d, weight}) =>
                svg('path', {d, 'stroke-width': 1 + 2.5 * weight, 'stroke-opacity': weight})));
  }

  show(focus) {
    const lit = ({token, position}) => token === focus?.token || position === focus?.position;
    const strokes = this.strokes.filter(lit);
    fill(
        this.overlay, this.draw(strokes, this.colours.card),
        this.draw(strokes, this.colours.accent));
  }
}
