// The translation, sentence by sentence. Doubtful ones are marked, and any can be corrected.

const LEAST_CONFIDENCE = 0.5;

class OutputView {
  // Calls onCorrect(source, prefix) as a sentence's start is typed.
  constructor(onCorrect) {
    Object.assign(this, {parts: [], chosen: null, model: null, corrected: new Map()});
    const field = byId('correction');
    field.addEventListener('input', event => {
      if (event.isComposing) return;
      onCorrect(this.chosen, field.value.slice(0, field.selectionEnd));
    });
    field.addEventListener('keydown', ({key}) => {
      if (key === 'Enter' || key === 'Escape') this.choose(null);
    });
  }

  // Corrections outlive changes to the other sentences, but not a change of model.
  show(text, results, model) {
    if (model !== this.model) Object.assign(this, {model, corrected: new Map()});
    this.parts = [];
    let done = 0;
    for (const result of results.filter(({best}) => best.text.trim() !== '')) {
      const start = text.indexOf(result.best.text, done);
      if (start < 0) continue;
      this.parts.push(text.slice(done, start), result);
      done = start + result.best.text.length;
    }
    this.parts.push(text.slice(done));
    this.choose(null);
  }

  // Returns all the results as they now stand.
  replace(source, result) {
    this.corrected.set(source, result);
    this.draw();
    return this.parts.filter(part => part.source).map(part => this.current(part));
  }

  current(result) {
    return this.corrected.get(result.source) ?? result;
  }

  choose(result) {
    this.chosen = result?.source ?? null;
    byId('correcting').hidden = !result;
    this.draw();
    if (!result) return;
    byId('correction').value = this.current(result).best.text;
    byId('correction').focus();
  }

  draw() {
    fill(byId('output'), this.parts.map(part => part.source ? this.sentence(part) : part));
  }

  sentence(result) {
    const {text, confidence, checks = []} = this.current(result).best;
    const isDoubtful =
        !this.corrected.has(result.source) && (checks.length > 0 || confidence < LEAST_CONFIDENCE);
    const doubts = [...checks, `confidence ${confidence.toFixed(2)}`].join(', ');
    return html(
        'span', {
          role: 'button',
          tabindex: 0,
          class: isDoubtful ? 'doubtful' : undefined,
          title: `${isDoubtful ? `Doubtful: ${doubts}. ` : ''}Click to correct it.`,
          'aria-pressed': String(result.source === this.chosen),
          // Whoever has selected some text wants to copy it.
          onclick: () => getSelection().isCollapsed && this.choose(result),
          onkeydown: event => event.key === 'Enter' && this.choose(result),
        },
        text);
  }
}
