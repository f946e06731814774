// Starts the page: its views, its theme and its keys.

function start(report) {
  const {systems, sources, logs} = report;
  document.title = `${report.title} · Regard`;
  fill(byId('title'), report.title);
  const contents = systems.length > 0 ?
      [counted(sources.length, itemName(report)), counted(systems.length, 'model')] :
      [];
  if (logs.length > 0) contents.push(counted(logs.length, 'training log'));
  fill(byId('subtitle'), ['Regard report', ...contents].join(' · '));

  const views = new Map();
  let list = null;
  if (systems.length > 0) {
    const sentence = new SentenceView(report, () => list.arrange());
    list = new SentenceList(report, sentence);
    views.set('sentences', {
      name: {picture: 'Pictures', word: 'Answers', sentence: 'Sentences'}[itemName(report)],
      draw: () => sentence.draw()
    });
    views.set(
        'scores',
        {name: report.metrics.length > 0 ? 'Scores' : 'Models', draw: () => drawScores(report)});
  }
  if (logs.length > 0) views.set('training', {name: 'Training', draw: () => drawTraining(report)});

  let shown = [...views.keys()][0];
  const show = id => {
    shown = id;
    for (const other of views.keys()) byId(other).hidden = other !== id;
    const names = [...views].map(([key, {name}]) => [key, name]);
    keepingFocus(byId('tabs'), () => fill(byId('tabs'), choices('View', names, id, show)));
    views.get(id).draw();
  };

  followTheme(() => show(shown));
  if (list === null) return;

  const follow = () => {
    const number = Number(location.hash.slice(1));
    if (Number.isInteger(number) && number >= 1 && number <= sources.length)
      list.choose(number - 1);
  };
  addEventListener('hashchange', follow);
  follow();
  document.addEventListener('keydown', event => {
    if (event.key === 'Escape') return document.activeElement.blur();
    const isTyping = event.target.matches('input, select');
    if (shown !== 'sentences' || isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const action = {
      '/': () => byId('search').focus(),
      j: () => list.step(1),
      k: () => list.step(-1),
      m: () => list.view.nextModel(),
    }[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  });
}

start(JSON.parse(byId('data').textContent));
