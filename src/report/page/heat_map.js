// Attention as a grid: the source along the top, and the output down the side.

class HeatMap {
  // Calls point({row, position}) as the pointer or the keys move over it, and point(null) after.
  constructor(
      attention, point,
      description = 'Attention: the source along the top, and the output down the side') {
    this.attention = attention;
    this.colours = palette();
    const {source, target} = attention;
    const longest = Math.max(source.length, target.length);
    const labelled = longest <= 150;
    const step = tokens => labelled ? (longest > 40 ? 18 : 28) : Math.min(18, 720 / tokens.length);
    [this.cell, this.line] = [step(source), step(target)];  // a cell's width and height
    this.labelled = labelled;
    this.font = this.cell < 28 ? 12 : 14;
    this.width = this.cell * source.length;
    this.height = this.line * target.length;

    const axes = labelled ? this.labels() : this.ticks();
    this.overlay = svg('g', {class: 'overlay', 'pointer-events': 'none'});
    this.map =
        svg('g', {transform: `translate(${axes.left} ${axes.top})`}, this.cells(), this.windows(),
            svg('rect', {
              class: 'frame',
              width: this.width,
              height: this.height,
              fill: 'none',
              stroke: this.colours.rule,
              'pointer-events': 'all',
            }),
            axes.marks, this.overlay);
    const key = this.key(axes.top + this.height + 14);
    this.drawing = canvas(
        Math.max(axes.left + axes.right, key.width) + 6, axes.top + this.height + 32, description,
        this.map, key.marks);
    this.listen(point);
  }

  labels() {
    const {source, target} = this.attention;
    const {cell, font} = this;
    const widths = source.map(({label}) => textWidth(label, font));
    const upright = largest(widths) <= cell - 2;
    const slant = upright ? 0 : Math.SQRT1_2;
    const along = source.map(
        ({label}, s) =>
            svg('text', {
              transform: `translate(${(s + 0.5) * cell} -8)${upright ? '' : ' rotate(-45)'}`,
              'text-anchor': upright ? 'middle' : 'start',
            },
                isolated(label)));
    const down = target.map(
        ({label}, t) =>
            svg('text', {x: -8, y: (t + 0.5) * cell + font / 3, 'text-anchor': 'end'},
                isolated(label)));
    return {
      marks: svg('g', {'font-size': font}, along, down),
      left: Math.ceil(1.08 * largest(target.map(({label}) => textWidth(label, font)))) + 12,
      top: Math.ceil(1.08 * slant * largest(widths)) + font + 10,
      right: largest(widths.map((width, s) => (s + 0.5) * cell + 1.08 * slant * width), this.width),
    };
  }

  ticks() {
    const at = tokens => niceTicks(0, tokens.length, 6)
                             .filter(tick => Number.isInteger(tick) && tick < tokens.length);
    const along = at(this.attention.source)
                      .map(s => svg('text', {x: s * this.cell, y: -6, 'text-anchor': 'middle'}, s));
    const down = at(this.attention.target)
                     .map(t => svg('text', {x: -6, y: t * this.line + 4, 'text-anchor': 'end'}, t));
    const marks = svg('g', {fill: this.colours.muted, 'font-size': 12}, along, down);
    return {marks, left: 48, top: 22, right: this.width + 20};
  }

  // One path for each shade keeps a long sequence to a hundred elements.
  cells() {
    const [wide, high] = [this.cell, this.line].map(size => Math.max(size, 1.5).toFixed(2));
    const shades = new Map();
    this.attention.rows.forEach(({start, weights}, t) => weights.forEach((weight, i) => {
      const shade = Math.round(100 * weight);
      const corner = `${((start + i) * this.cell).toFixed(2)} ${(t * this.line).toFixed(2)}`;
      if (shade > 0)
        shades.set(shade, `${shades.get(shade) ?? ''}M${corner}h${wide}v${high}h-${wide}z`);
    }));
    return svg(
        'g', {class: 'cells', fill: this.colours.heat, 'shape-rendering': 'crispEdges'},
        [...shades].map(([shade, d]) => svg('path', {d, 'fill-opacity': shade / 100})));
  }

  windows() {
    const {windows, positions, source} = this.attention;
    const {cell, colours} = this;
    if (!windows) return null;
    const across = position => (Math.min(position, source.length - 0.5) + 0.5) * cell;
    if (!this.labelled) {
      const line = xs => svg('polyline', {
        points: xs.map((x, t) => `${x.toFixed(1)},${((t + 0.5) * this.line).toFixed(1)}`).join(' ')
      });
      return svg(
          'g', {class: 'window', fill: 'none', stroke: colours.accent, 'stroke-width': 0.6},
          line(windows.map(([start]) => start * cell)),
          line(windows.map(([start, size]) => (start + size) * cell)));
    }
    const frames = windows.map(([start, size], t) => svg('rect', {
                                 class: 'window',
                                 x: start * cell + 1,
                                 y: t * cell + 1,
                                 width: size * cell - 2,
                                 height: cell - 2,
                                 rx: 3,
                               }));
    const dots = (positions ?? []).map((position, t) => svg('circle', {
                                         class: 'position',
                                         cx: across(position),
                                         cy: (t + 0.5) * cell,
                                         r: cell / 7
                                       }));
    return [
      svg('g', {fill: 'none', stroke: colours.accent}, frames),
      svg('g', {fill: colours.accent, stroke: colours.card}, dots),
    ];
  }

  key(top) {
    const {heat, accent, muted} = this.colours;
    const {windows, positions} = this.attention;
    const caption = (x, text) => svg('text', {x, y: 9}, text);
    const shades = Array.from(
        {length: 10},
        (_, i) =>
            svg('rect',
                {x: 10 + 8 * i, width: 8, height: 10, fill: heat, 'fill-opacity': (i + 0.5) / 10}));
    const marks = [caption(0, '0'), shades, caption(95, '1')];
    const hasDots = positions && this.labelled;
    if (windows) {
      marks.push(
          svg('rect', {x: 120, width: 18, height: 10, rx: 2, fill: 'none', stroke: accent}),
          caption(143, 'window'));
    }
    if (hasDots) {
      marks.push(
          svg('circle', {cx: 204, cy: 5, r: 4, fill: accent}), caption(213, 'predicted position'));
    }
    return {
      marks: svg('g', {transform: `translate(6 ${top})`, fill: muted, 'font-size': 11}, marks),
      width: hasDots ? 330 :
          windows    ? 200 :
                       112,
    };
  }

  listen(point) {
    const {source, target} = this.attention;
    let at = {row: 0, position: 0};
    const move = (row, position) => {
      at = {row: clamp(row, 0, target.length - 1), position: clamp(position, 0, source.length - 1)};
      point(at);
    };
    furnish(
        this.drawing, {
          onpointermove: event => {
            const {x, y} = pointerIn(this.map, event);
            if (x < 0 || y < 0 || x > this.width || y > this.height) return point(null);
            move(Math.floor(y / this.line), Math.floor(x / this.cell));
          },
          onpointerleave: () => point(null),
          onfocus: () => point(at),
          onblur: () => point(null),
          onkeydown: event => {
            const arrow = arrowOf(event);
            if (!arrow) return;
            event.preventDefault();
            move(at.row + arrow[1], at.position + arrow[0]);
          },
        },
        []);
  }

  show(focus) {
    const {cell} = this;
    const band = box =>
        svg('rect', {...box, fill: 'none', stroke: this.colours.ink, 'stroke-width': 1.5});
    const row =
        focus?.row ?? (focus?.token === undefined ? undefined : this.attention.rowOf(focus.token));
    fill(
        this.overlay,
        row === undefined ? null : band({y: row * this.line, width: this.width, height: this.line}),
        focus?.position === undefined ?
            null :
            band({x: focus.position * cell, width: cell, height: this.height}));
  }
}
