// What lies behind an answer: one sentence's attention, and the other outputs that the search
// found.

class AnswerView {
  constructor() {
    Object.assign(this, {results: [], picture: null, index: 0, byWords: false, asLinks: false});
  }

  // `picture` is what was described, or null for text.
  show(results, picture) {
    const shown = results.filter(({source}) => source.trim() !== '');
    // The sentence that changed is the one being typed.
    const changed = shown.findIndex(({source}, i) => source !== this.results[i]?.source);
    const index = changed >= 0 ? changed : clamp(this.index, 0, Math.max(0, shown.length - 1));
    this.set({results: shown, picture, index});
  }

  set(changes) {
    Object.assign(this, changes);
    this.draw();
  }

  draw() {
    const result = this.results[this.index];
    const wasChoosing = document.activeElement?.id === 'sentence';
    keepingFocus(
        byId('controls'), () => fill(byId('controls'), result ? this.controls(result) : []));
    if (wasChoosing) byId('sentence')?.focus();
    fill(byId('details'), result ? [this.panel(result), this.outputs(result)] : []);
  }

  controls({best}) {
    const option = ({source}, i) =>
        html('option', {selected: i === this.index ? '' : undefined}, `${i + 1}. ${source}`);
    const onchange = event => this.set({index: event.target.selectedIndex});
    return [
      best.source ? figureChoices(this, hasParts(best)) : null,
      this.results.length > 1 ? html(
                                    'select', {id: 'sentence', 'aria-label': 'Sentence', onchange},
                                    this.results.map(option)) :
                                null,
    ];
  }

  panel({best, offset}) {
    const {byWords, asLinks, picture} = this;
    const report = {pictures: picture ? [picture] : []};
    return resultPanel(
        {name: 'Attention', offset, results: [best]}, 0,
        {report, byWords: byWords && !picture, asLinks});
  }

  outputs({outputs}) {
    const row = ({text, score}) => html(
        'li', {}, html('span', {dir: 'auto'}, text),
        html('span', {class: 'muted'}, score.toFixed(2)));
    return html(
        'article', {id: 'outputs', class: 'card'},
        html(
            'div', {class: 'heading'}, html('h2', {}, 'Best outputs'),
            html('span', {class: 'muted'}, 'score')),
        html('ol', {}, outputs.map(row)));
  }
}
