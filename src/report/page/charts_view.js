// The views of scores and of training.

function chartCard(title, settings) {
  const chart = new LineChart(settings);
  return html(
      'article', {class: 'panel card'},
      html('div', {class: 'heading'}, html('h2', {}, title), saveButton(chart.drawing, title)),
      html('div', {class: 'drawing'}, chart.drawing), chart.reading);
}

function scoreTable({systems, metrics}) {
  const cell = (system, m) => {
    const all = systems.map(({scores}) => scores[m].all);
    const best = metrics[m].higherIsBetter ? Math.max(...all) : Math.min(...all);
    const {all: own} = system.scores[m];
    return html(
        'td', {class: systems.length > 1 && own === best ? 'best' : undefined}, own.toFixed(2));
  };
  const row = system => html(
      'tr', {}, html('th', {scope: 'row'}, html('bdi', {}, system.name)),
      metrics.map((_, m) => cell(system, m)),
      html('td', {class: 'muted'}, system.summary.map(line => html('div', {}, line))));
  const names = ['Model', ...metrics.map(({name}) => name), 'What it is'];
  return html(
      'article', {class: 'panel card'},
      html(
          'div', {class: 'drawing'},
          html(
              'table', {},
              html(
                  'thead', {}, html('tr', {}, names.map(name => html('th', {scope: 'col'}, name)))),
              html('tbody', {}, systems.map(row)))),
      html(
          'div', {class: 'muted'},
          metrics.map(
              ({name, signature}) =>
                  html('div', {}, `${name}: ${signature.replaceAll('|', ' | ')}`))));
}

function drawScores(report) {
  const groups = report.buckets.map(
      ({from, to, count}) =>
          ({label: from === to ? `${from}` : `${from}–${to}`, note: `(${count})`}));
  const measured = groups.length > 0 ? report.metrics : [];
  const charts = measured.map(
      ({name}, m) => chartCard(`${name} by length`, {
        series: report.systems.map(
            system =>
                ({name: system.name, xs: groups.map((_, i) => i), ys: system.scores[m].byLength})),
        xName: `Source ${report.lengthUnit} (${itemName(report)}s)`,
        yName: name,
        groups,
        fromZero: true,
      }));
  const judged = report.hasWords && report.references.length > 0 ? report.systems : [];
  const confusions = judged.map(system => confusionCard(report, system));
  fill(byId('scores'), scoreTable(report), html('div', {class: 'charts'}, confusions, charts));
}

function measureName(key) {
  const names = {
    loss: 'Loss',
    attention_penalty: 'Doubly stochastic penalty',
    valid_bleu: 'Validation BLEU',
    valid_chrf: 'Validation chrF',
    learning_rate: 'Learning rate',
    target_tokens_per_second: 'Target tokens a second',
  };
  return names[key] ?? key.replace('valid', 'Validation').replaceAll('_', ' ');
}

function drawTraining({logs}, byTime = false) {
  const logged = new Set(logs.flatMap(({measures}) => Object.keys(measures)));
  const validated = [...logged].filter(key => key.startsWith('valid_'));
  const keys = new Set(['loss', ...validated, ...logged].filter(key => logged.has(key)));
  keys.delete('valid_loss');
  const curve = ({step, seconds, values}) =>
      ({xs: byTime ? seconds.map(time => time / 60) : step, ys: values});
  const lines = (key, suffix = '', firstLook = 0) => logs.flatMap(
      ({name, measures}, look) => key in measures ?
          [{name: name + suffix, look: firstLook + look, ...curve(measures[key])}] :
          []);
  // The gap between the two losses is what shows overfitting.
  const losses = logged.has('valid_loss') ?
      [...lines('loss', ', training'), ...lines('valid_loss', ', validation', logs.length)] :
      lines('loss');
  const charts = [...keys].map(key => chartCard(measureName(key), {
                                 series: key === 'loss' ? losses : lines(key),
                                 xName: byTime ? 'Minutes' : 'Updates',
                                 yName: measureName(key),
                                 fromZero: key === 'learning_rate' || key.endsWith('second'),
                               }));
  const axis = choices(
      'Axis', [[false, 'By updates'], [true, 'By time']], byTime,
      chosen => drawTraining({logs}, chosen));
  keepingFocus(
      byId('training'), () => fill(byId('training'), axis, html('div', {class: 'charts'}, charts)));
}
