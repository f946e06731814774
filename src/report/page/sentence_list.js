// The sentences, searched and ordered. Only as many as have been scrolled to are in the page.

// Search heeds neither case nor accents.
function searchable(text) {
  return text.normalize('NFD').replace(/[\u0300-\u036f]/g, '').toLowerCase();
}

class SentenceList {
  constructor(report, view) {
    Object.assign(this, {report, view});
    this.element = byId('list');
    const scored = report.references.length > 0;
    const score = i => this.scoreOf(i);
    const sureness = i => this.meanOf(i, ({confidence}) => confidence);
    const spread = i => {
      const scores = report.systems.map(({results}) => results[i].chrf);
      return Math.max(...scores) - Math.min(...scores);
    };
    this.orders = new Map([
      ['In order', i => i],
      ...scored ? [['Worst first', score], ['Best first', i => -score(i)]] : [],
      ['Least sure', sureness],
      ['Most sure', i => -sureness(i)],
    ]);
    if (report.systems.some(({results}) => results.some(({checks}) => checks))) {
      this.orders.set(
          'Failed checks first', i => -this.meanOf(i, ({checks}) => checks?.length ?? 0));
    }
    if (report.lengths.length > 0) this.orders.set('Longest first', i => -report.lengths[i]);
    if (scored && report.systems.length > 1) this.orders.set('Most unlike', i => -spread(i));
    fill(byId('order'), [...this.orders.keys()].map(name => html('option', {}, name)));

    const refresh = () => {
      this.arrange();
      if (this.found.length > 0) this.choose(this.found[0]);
    };
    byId('search').addEventListener('input', refresh);
    byId('order').addEventListener('change', refresh);
    this.isJudged = scored && report.hasWords;
    byId('filter').hidden = !this.isJudged;
    byId('mistakes').addEventListener('change', refresh);
    this.element.addEventListener('scroll', () => {
      const {scrollTop, scrollHeight, clientHeight} = this.element;
      if (scrollTop + 2 * clientHeight > scrollHeight) this.extend(this.element.children.length);
    });
    for (const element of [this.element, byId('search')]) {
      element.addEventListener('keydown', event => {
        if (!arrowOf(event)?.[1]) return;
        event.preventDefault();
        this.step(arrowOf(event)[1]);
      });
    }
    this.arrange();
  }

  scoreOf(index) {
    return this.meanOf(index, ({chrf}) => chrf);
  }

  isRight(index) {
    return this.meanOf(index, ({isRight}) => Number(isRight)) === 1;
  }

  // What stands beside a source in the list.
  markOf(index) {
    if (this.isJudged) return verdict(this.isRight(index));
    if (this.report.references.length === 0) return null;
    return html('span', {class: 'muted'}, Math.round(this.scoreOf(index)));
  }

  // Over the models that are shown.
  meanOf(index, of) {
    const {systems} = this.report;
    const shown = this.view.model === null ? systems : [systems[this.view.model]];
    return shown.reduce((sum, {results}) => sum + of(results[index]), 0) / shown.length;
  }

  matching(query) {
    const {sources, references, systems} = this.report;
    const all = sources.map((_, i) => i);
    const words = searchable(query).split(/\s+/).filter(word => word !== '');
    if (words.length === 0) return all;
    this.texts ??=
        sources.map((source, i) => searchable([
                      source, ...references[i] ?? [], ...systems.map(({results}) => results[i].text)
                    ].join('\n')));
    return all.filter(i => words.every(word => this.texts[i].includes(word)));
  }

  arrange() {
    const key = this.orders.get(byId('order').value);
    this.found = this.matching(byId('search').value)
                     .filter(i => !byId('mistakes').checked || !this.isRight(i))
                     .map(i => [key(i), i])
                     .sort((a, b) => a[0] - b[0])
                     .map(([, i]) => i);
    const total = this.report.sources.length;
    const count =
        this.found.length === total ? '' : `${this.found.length.toLocaleString('en')} of `;
    fill(
        byId('found'), count + counted(total, itemName(this.report)),
        this.report.references.length > 0 && !this.isJudged ? ', with chrF' : '');
    fill(this.element);
    this.element.scrollTop = 0;
    this.extend(0);
    this.mark();
  }

  // Shows the sentences up to this place in the list, and a page more.
  extend(place) {
    const item = i => html(
        'li', {},
        html(
            'button', {type: 'button', tabindex: -1, onclick: () => this.choose(i)},
            html('span', {class: 'muted'}, i + 1),
            html('span', {class: 'source', dir: 'auto'}, this.report.sources[i].slice(0, 300)),
            this.markOf(i)));
    furnish(
        this.element, {}, this.found.slice(this.element.children.length, place + 100).map(item));
  }

  // The chosen sentence is the list's one stop for the Tab key.
  mark() {
    const hadFocus = this.element.contains(document.activeElement);
    const before = this.element.querySelector('[aria-current]');
    before?.removeAttribute('aria-current');
    before?.setAttribute('tabindex', -1);
    const place = this.found.indexOf(this.view.index);
    if (place < 0) return;
    if (place + 1 >= this.element.children.length) this.extend(place);
    const item = this.element.children[place];
    furnish(item.firstChild, {'aria-current': 'true', tabindex: 0}, []);
    const lowest = item.offsetTop + item.offsetHeight - this.element.clientHeight;
    this.element.scrollTop = clamp(this.element.scrollTop, lowest, item.offsetTop);
    if (hadFocus) item.firstChild.focus({preventScroll: true});
  }

  choose(index) {
    this.view.set({index});
    this.mark();
    history.replaceState(null, '', `#${index + 1}`);
  }

  step(by) {
    if (this.found.length === 0) return;
    this.choose(
        this.found[clamp(this.found.indexOf(this.view.index) + by, 0, this.found.length - 1)]);
  }
}
