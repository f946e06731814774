// One sentence, as each model translated it.

// What the pointer or the keys are on, in words.
function describeFocus(attention, focus) {
  if (!focus) return '';
  const {source, target, windows, positions} = attention;
  const name = token => html('bdi', {}, token.label);
  const percent = weight => ` ${Math.round(100 * weight)}%`;
  const strongest = (tokens, weightOf) =>
      tokens.map((token, i) => [token, weightOf(i)])
          .filter(([, weight]) => weight >= 0.02)
          .sort((a, b) => b[1] - a[1])
          .slice(0, 3)
          .map(([token, weight], i) => [i > 0 ? ', ' : '', name(token), percent(weight)]);
  if (focus.row === undefined && focus.token === undefined) {
    const readers = strongest(target, t => attention.link(t, focus.position));
    return [
      name(source[focus.position]), ' is looked at by ', readers.length > 0 ? readers : 'no word'
    ];
  }
  const row = focus.row ?? attention.rowOf(focus.token);
  return [
    name(target[focus.token ?? row]),
    ' looks at ',
    focus.position === undefined ?
        strongest(source, s => attention.weight(row, s)) :
        [name(source[focus.position]), percent(attention.weight(row, focus.position))],
    windows ? ` · window ${windows[row][0]} to ${windows[row][0] + windows[row][1] - 1}` : '',
    positions ? ` · predicted position ${positions[row].toFixed(1)}` : '',
  ];
}

function textRow(name, text) {
  return [html('dt', {class: 'muted'}, name), html('dd', {dir: 'auto'}, text)];
}

const SHIFT_NOTE = 'This model finds a word’s source as it reads that word back, ' +
    'so links come from the row below the word’s own.';

const NO_HEADS_NOTE = 'Layers and heads are kept for the first inputs alone, unless they are ' +
    'very long. To see this one’s, make a report that starts with it.';

const CHECKS = {
  lost: 'something is lost',
  added: 'something is added',
  repeat: 'it repeats itself',
  short: 'far too short',
  long: 'far too long',
  unknown: 'unknown words',
  invented: 'a made-up word',
  cut: 'cut off',
};

function resultPanel(system, index, {report, byWords, asLinks, head}) {
  const picture = report.pictures[index];
  const result = system.results[index];
  const scores = [`log-probability ${result.logProbability.toFixed(2)}`];
  scores.push(`confidence ${result.confidence.toFixed(2)}`);
  if (result.checks) scores.push(`check: ${result.checks.map(code => CHECKS[code]).join(', ')}`);
  if ('chrf' in result && !report.hasWords) scores.unshift(`chrF ${result.chrf.toFixed(1)}`);
  const heading = html(
      'div', {class: 'heading'}, html('h2', {dir: 'auto'}, system.name),
      'isRight' in result ? verdict(result.isRight) : null,
      html('span', {class: 'muted'}, scores.join(' · ')));
  const name = `${system.name} ${itemName(report)} ${index + 1}`;
  let heads = system.hasHeads ? html('p', {class: 'muted'}, NO_HEADS_NOTE) : null;
  if (result.heads) heads = headsPanel(result.heads, head, name);
  const panel = (...children) => html(
      'article', {class: 'panel card'}, heading,
      result.answers ? wordDetails(report, system, index) : null, children, heads);
  if (!result.rows) {
    let reason =
        result.text === '' ? 'There is no output.' : 'This model has no attention to show.';
    if (result.isRemembered) reason = 'This answer is from a memory, so it has no attention.';
    return panel(
        picture ? pictureOf(picture, 320) : null, html('dl', {}, textRow('Output', result.text)),
        html('p', {class: 'muted'}, reason));
  }

  const tokens = Attention.unpack(result, system.offset);
  const attention = byWords ? tokens.byWords() : tokens;
  const reading = html('p', {class: 'reading muted', role: 'status'});
  const point = focus => {
    words.show(focus);
    figure.show(focus);
    fill(reading, describeFocus(attention, focus));
  };
  const words = new LinkedWords(attention, point, !picture);
  const figure = picture ? new PictureStrip(attention, picture, result.grid, point) :
                           new (asLinks ? LinkDiagram : HeatMap)(attention, point);
  heading.append(saveButton(figure.drawing, name));
  const isShifted = attention.offset > 0 && !asLinks;
  return panel(
      figure.large ?? null, words.element, reading, html('div', {class: 'drawing'}, figure.drawing),
      isShifted ? html('p', {class: 'muted'}, SHIFT_NOTE) : null);
}

function itemName(report) {
  return report.pictures.length > 0 ? 'picture' : report.hasWords ? 'word' : 'sentence';
}

// Whether some word of a result is made of several tokens.
function hasParts({source, target}) {
  const goesOn = token => !(Array.isArray(token) ? token[0] : token).startsWith(' ');
  return source !== undefined && [source, target].some(tokens => tokens.slice(1).some(goesOn));
}

// Buttons for one property of `view`.
function viewChoices(view, name, key, options) {
  return choices(name, options, view[key], value => view.set({[key]: value}));
}

// The ways to draw the attention over a text.
function figureChoices(view, withUnits) {
  return [
    viewChoices(view, 'Figure', 'asLinks', [[false, 'Heat map'], [true, 'Links']]),
    withUnits ? viewChoices(view, 'Units', 'byWords', [[false, 'Tokens'], [true, 'Words']]) : null,
  ];
}

class SentenceView {
  // Calls onModel() when another model is chosen.
  constructor(report, onModel) {
    Object.assign(this, {report, onModel});
    this.index = 0;
    this.model = report.systems.length > 1 ? null : 0;  // null is all of them
    this.byWords = false;
    this.asLinks = false;
    this.head = {site: 0, layer: 0, head: 0, isOpen: false};
    this.hasParts = report.systems.some(({results}) => results.some(hasParts));
  }

  set(changes) {
    Object.assign(this, changes);
    this.draw();
    if ('model' in changes) this.onModel();
  }

  nextModel() {
    const count = this.report.systems.length;
    if (count > 1) this.set({model: this.model === count - 1 ? null : (this.model ?? -1) + 1});
  }

  draw() {
    const {index, model} = this;
    const {systems, sources, references, pictures} = this.report;
    const models = [[null, 'Side by side'], ...systems.map(({name}, m) => [m, name])];
    keepingFocus(
        byId('controls'),
        () => fill(
            byId('controls'),
            systems.length > 1 ? viewChoices(this, 'Model', 'model', models) : null,
            pictures.length > 0 ? null : figureChoices(this, this.hasParts)));
    fill(
        byId('given'),
        html(
            'dl', {}, textRow(`No. ${index + 1}`, sources[index]),
            (references[index] ?? []).map(text => textRow('Reference', text))));
    const shown = model === null ? systems : [systems[model]];
    fill(byId('panels'), shown.map(system => resultPanel(system, index, this)));
  }
}
