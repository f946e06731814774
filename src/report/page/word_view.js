// For models whose answers are right or wrong: where an answer differs, and what is confused most.

// Phones, or letters with their accents.
function symbolsOf(text, report) {
  return report.hasSymbols ? text.split(/\s+/).filter(symbol => symbol !== '') :
                             text.normalize('NFC').match(/\P{M}\p{M}*|\p{M}+/gu) ?? [];
}

// The fewest edits from `wanted` to `given`, as runs of {wanted, given, isSame}.
function differences(wanted, given) {
  const MOST_CELLS = 1e6;
  if (wanted.length * given.length > MOST_CELLS) return [{wanted, given, isSame: false}];
  const cost = Array.from({length: wanted.length + 1}, (_, i) => [i]);
  cost[0] = Array.from({length: given.length + 1}, (_, j) => j);
  const change = (i, j) => cost[i - 1][j - 1] + (wanted[i - 1] === given[j - 1] ? 0 : 1);
  for (let i = 1; i <= wanted.length; ++i) {
    for (let j = 1; j <= given.length; ++j)
      cost[i][j] = Math.min(change(i, j), cost[i - 1][j] + 1, cost[i][j - 1] + 1);
  }
  const runs = [];
  for (let i = wanted.length, j = given.length; i > 0 || j > 0;) {
    const isPaired = i > 0 && j > 0 && cost[i][j] === change(i, j);
    const isLost = !isPaired && i > 0 && cost[i][j] === cost[i - 1][j] + 1;
    const isSame = isPaired && wanted[i - 1] === given[j - 1];
    if (runs[0]?.isSame !== isSame) runs.unshift({wanted: [], given: [], isSame});
    if (isPaired || isLost) runs[0].wanted.unshift(wanted[--i]);
    if (!isLost) runs[0].given.unshift(given[--j]);
  }
  return runs;
}

// Against the nearest of the references.
function differencesOf(report, system, index) {
  const given = symbolsOf(system.results[index].text, report);
  const size = runs =>
      runs.filter(({isSame}) => !isSame)
          .reduce((sum, run) => sum + Math.max(run.wanted.length, run.given.length), 0);
  return report.references[index]
      .map(text => differences(symbolsOf(text, report), given))
      .reduce((a, b) => size(b) < size(a) ? b : a);
}

function spelt(symbols, report) {
  return symbols.join(report.hasSymbols ? ' ' : '');
}

function marked(runs, side, report) {
  return runs.filter(run => run[side].length > 0)
      .map(
          (run, i) =>
              [i > 0 && report.hasSymbols ? ' ' : '',
               run.isSame ? spelt(run[side], report) : html('mark', {}, spelt(run[side], report)),
  ]);
}

function verdict(isRight) {
  return html('span', {class: isRight ? 'right' : 'wrong'}, isRight ? '✓ right' : '✗ wrong');
}

// What goes above the attention: the mistake, if there is one, and the likeliest answers.
function wordDetails(report, system, index) {
  const result = system.results[index];
  const runs = result.isRight === false ? differencesOf(report, system, index) : null;
  const row = ({text, confidence, isRight}) => html(
      'tr', {}, html('td', {dir: 'auto'}, text),
      html('td', {}, `${(100 * confidence).toFixed(1)}%`),
      html('td', {}, isRight ? verdict(true) : ''));
  return [
    runs &&
        html(
            'dl', {class: 'difference'}, textRow('Wanted', marked(runs, 'wanted', report)),
            textRow('Answer', marked(runs, 'given', report))),
    html(
        'table', {class: 'answers', 'aria-label': 'The likeliest answers'},
        html('tbody', {}, result.answers.map(row))),
  ];
}

function confusionCard(report, system) {
  const MOST_SHOWN = 15;
  const found = new Map();
  system.results.forEach(({isRight}, index) => {
    for (const run of isRight ? [] : differencesOf(report, system, index)) {
      if (run.isSame) continue;
      const sides = [run.wanted, run.given].map(symbols => spelt(symbols, report));
      const key = JSON.stringify(sides);
      if (!found.has(key)) found.set(key, {sides, count: 0, example: report.sources[index]});
      ++found.get(key).count;
    }
  });
  const side = text => text.trim() === '' ?
      html('td', {class: 'none'}, text ? 'a space' : 'nothing') :
      html('td', {dir: 'auto'}, text);
  const row = ({sides, count, example}) =>
      html('tr', {}, sides.map(side), html('td', {}, count), html('td', {dir: 'auto'}, example));
  const rows = [...found.values()].sort((a, b) => b.count - a.count).slice(0, MOST_SHOWN).map(row);
  const names = ['Wanted', 'Answer', 'Times', 'First in'];
  return html(
      'article', {class: 'panel card confusions'},
      html('h2', {}, 'Commonest confusions of ', html('bdi', {}, system.name)),
      rows.length === 0 ?
          html('p', {class: 'muted'}, 'It made no mistake.') :
          html(
              'div', {class: 'drawing'},
              html(
                  'table', {},
                  html(
                      'thead', {},
                      html('tr', {}, names.map(name => html('th', {scope: 'col'}, name)))),
                  html('tbody', {}, rows))));
}
