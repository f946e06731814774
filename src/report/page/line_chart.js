// Series of points as lines, with a key and a read-out for the pointer or the arrow keys.

// Round numbers that span `least` to `most` in about `count` steps.
function niceTicks(least, most, count) {
  if (most <= least) most = least + (Math.abs(least) || 1);
  const rough = (most - least) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find(factor => factor * power >= rough * 0.999);
  const first = Math.floor(least / step + 1e-9);
  const length = Math.ceil(most / step - 1e-9) - first + 1;
  return Array.from({length}, (_, i) => +((first + i) * step).toPrecision(10));
}

function figures(value) {
  return value.toLocaleString(
      'en', Math.abs(value) < 1000 ? {maximumSignificantDigits: 4} : {maximumFractionDigits: 0});
}

class LineChart {
  // `series` holds {name, xs, ys}, and may choose a numbered `look`.
  // With `groups`, which hold {label, note}, each x is one's index.
  constructor({series, xName, yName, groups = null, fromZero = false}) {
    Object.assign(this, {series, groups, xName});
    this.colours = palette();
    const extent = values => [-largest(values.map(v => -v), -Infinity), largest(values, -Infinity)];
    const [low, high] = extent(series.flatMap(({ys}) => ys));
    const yTicks = niceTicks(fromZero ? 0 : low, high, 5);
    const xTicks =
        groups ? groups.map((_, i) => i) : niceTicks(0, largest(series.flatMap(({xs}) => xs)), 5);
    const scale = ([from, to], size) => value => size * (value - from) / (to - from);
    [this.width, this.height] = [460, 230];
    this.x = scale(groups ? [-0.5, groups.length - 0.5] : extent(xTicks), this.width);
    this.y = scale(extent(yTicks).reverse(), this.height);

    const left = Math.ceil(largest(yTicks.map(tick => textWidth(figures(tick), 12)))) + 34;
    const key = this.key();
    this.overlay = svg('g', {class: 'overlay', 'pointer-events': 'none'});
    this.plot =
        svg('g', {transform: `translate(${left} ${key.height + 12})`, 'font-size': 12},
            this.axes(xTicks, yTicks, yName, left),
            series.map((line, i) => this.line(line, line.look ?? i)), this.overlay);
    this.drawing = canvas(
        left + this.width + 24, key.height + this.height + (groups ? 72 : 58),
        `${yName} against ${xName}`,
        svg('g', {transform: `translate(${left} 12)`, 'font-size': 12}, key.marks), this.plot);
    this.reading = html('p', {class: 'reading muted', role: 'status'});
    this.listen();
  }

  axes(xTicks, yTicks, yName, left) {
    const {width, height, groups} = this;
    const {grid, rule, muted} = this.colours;
    const centred = (x, y, text, more) =>
        svg('text', {x, y, 'text-anchor': 'middle', ...more}, text);
    return [
      yTicks.map(
          (tick, i) =>
              [svg('line',
                   {x2: width, y1: this.y(tick), y2: this.y(tick), stroke: i === 0 ? rule : grid}),
               svg('text', {x: -8, y: this.y(tick) + 4, 'text-anchor': 'end', fill: muted},
                   figures(tick)),
    ]),
      xTicks.map(
          tick =>
              [centred(
                   this.x(tick), height + 18, groups ? groups[tick].label : figures(tick),
                   {fill: muted}),
               groups ? centred(
                            this.x(tick), height + 32, groups[tick].note,
                            {fill: muted, 'font-size': 10}) :
                        null,
    ]),
      centred(width / 2, height + (groups ? 52 : 38), this.xName),
      centred(-height / 2, 14 - left, yName, {transform: 'rotate(-90)'}),
    ];
  }

  look(i) {
    const colours = this.colours.series.split(' ');
    const dashes = [undefined, '7 3', '2 3', '9 3 2 3', '4 4'];
    const shapes = [
      'm-3.5 0a3.5 3.5 0 1 0 7 0a3.5 3.5 0 1 0 -7 0', 'm-3 -3h6v6h-6z', 'm0 -4.5l4.5 8h-9z',
      'm0 -4.5l4.5 4.5l-4.5 4.5l-4.5 -4.5z'
    ];
    const colour = colours[i % colours.length];
    return {
      stroke: {
        fill: 'none',
        stroke: colour,
        'stroke-width': 2,
        'stroke-linejoin': 'round',
        'stroke-dasharray': dashes[i % dashes.length]
      },
      marker: (x, y) =>
          svg('path',
              {d: `M${x.toFixed(1)} ${y.toFixed(1)}${shapes[i % shapes.length]}`, fill: colour}),
    };
  }

  line({xs, ys}, i) {
    const {stroke, marker} = this.look(i);
    const points = xs.map((x, k) => [this.x(x), this.y(ys[k])]);
    return svg(
        'g', {class: 'series'},
        svg('polyline',
            {...stroke, points: points.map(point => point.map(v => v.toFixed(1))).join(' ')}),
        points.length <= 30 ? points.map(point => marker(...point)) : null);
  }

  key() {
    let [x, y] = [0, 0];
    const marks = this.series.map(({name, look}, i) => {
      const width = 48 + textWidth(name, 12);
      if (x > 0 && x + width > this.width) [x, y] = [0, y + 18];
      const {stroke, marker} = this.look(look ?? i);
      x += width;
      return svg(
          'g', {transform: `translate(${Math.round(x - width)} ${y})`},
          svg('line', {...stroke, x2: 26}), marker(13, 0),
          svg('text', {x: 32, y: 4}, isolated(name)));
    });
    return {marks, height: y + 20};
  }

  listen() {
    const stops = [...new Set(this.series.flatMap(({xs}) => xs))].sort((a, b) => a - b);
    const nearest = (xs, place) => xs.reduce(
        (best, x, i) => Math.abs(this.x(x) - place) < Math.abs(this.x(xs[best]) - place) ? i : best,
        0);
    let at = stops.length - 1;
    const show = index => {
      at = clamp(index, 0, stops.length - 1);
      const place = this.x(stops[at]);
      const values =
          this.series.filter(({xs}) => xs[0] <= stops[at] && stops[at] <= xs[xs.length - 1])
              .map(({name, xs, ys}) => `${isolated(name)} ${figures(ys[nearest(xs, place)])}`);
      const where = this.groups ? this.groups[stops[at]].label : figures(stops[at]);
      fill(
          this.overlay,
          svg('line', {x1: place, x2: place, y2: this.height, stroke: this.colours.muted}));
      fill(this.reading, `At ${where}: ${values.join(' · ')}`);
    };
    const hide = () => [this.overlay, this.reading].forEach(element => fill(element));
    const onkeydown = event => {
      if (!arrowOf(event)?.[0]) return;
      event.preventDefault();
      show(at + arrowOf(event)[0]);
    };
    const onpointermove = event => show(nearest(stops, pointerIn(this.plot, event).x));
    furnish(
        this.drawing,
        {onpointermove, onkeydown, onpointerleave: hide, onblur: hide, onfocus: () => show(at)},
        []);
  }
}
