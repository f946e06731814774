// The source and the output as running text. The word under the pointer or the keys lights up those
// that it is linked to.

class LinkedWords {
  // Calls point({position}) or point({token}), and point(null) after.
  constructor(attention, point, showsSource) {
    this.attention = attention;
    this.lit = [];
    this.source = this.line('Source', attention.source, position => point({position}), point);
    this.target =
        this.line('Output', attention.target.slice(0, -1), token => point({token}), point);
    const term = text => html('dt', {class: 'muted'}, text);
    this.element = html(
        'dl', {}, showsSource ? [term('Source'), this.source.element] : null, term('Output'),
        this.target.element);
  }

  // One stop for the Tab key. Spaces stay outside the spans, so that only words light up.
  line(name, tokens, pointAt, point) {
    const step = isRightToLeft(tokens.map(({text}) => text).join('')) ? -1 : 1;
    let at = 0;
    const move = index => {
      if (tokens.length > 0) pointAt(at = clamp(index, 0, tokens.length - 1));
    };
    const spans =
        tokens.map(({text}, i) => html('span', {onpointerenter: () => move(i)}, text.trimStart()));
    const spaceAfter = ({text}, next) => text.trim() === '</s>' ? ' ' : next.text.match(/^\s*/)[0];
    const spaces = tokens.map((token, i) => i > 0 ? spaceAfter(tokens[i - 1], token) : '');
    const onkeydown = event => {
      const arrow = arrowOf(event);
      if (!arrow) return;
      event.preventDefault();
      if (arrow[1] !== 0) return (arrow[1] < 0 ? this.source : this.target).element.focus();
      move(at + step * arrow[0]);
      spans[at]?.scrollIntoView({block: 'nearest'});
    };
    const element = html(
        'dd', {
          class: `words ${name.toLowerCase()}`,
          dir: 'auto',
          tabindex: 0,
          'aria-label': `${name}; the arrow keys choose a word`,
          onfocus: () => move(at),
          onblur: () => point(null),
          onpointerleave: () => point(null),
          onkeydown,
        },
        spans.map((span, i) => [spaces[i], span]));
    return {element, spans};
  }

  show(focus) {
    for (const span of this.lit.splice(0)) {
      span.removeAttribute('class');
      span.removeAttribute('style');
    }
    if (!focus) return;
    const {attention, source, target} = this;
    const token = focus.token ?? focus.row - attention.offset;
    for (const span of [source.spans[focus.position], target.spans[token]]) {
      span?.classList.add('pointed');
      if (span) this.lit.push(span);
    }
    if (focus.token === undefined && focus.row === undefined) {
      target.spans.forEach((span, t) => this.tint(span, attention.link(t, focus.position)));
    } else {
      const {start, weights} = attention.rows[focus.row ?? attention.rowOf(token)];
      weights.forEach((weight, i) => this.tint(source.spans[start + i], weight));
    }
  }

  // No ink reads well on the middle shades, so they are passed over.
  tint(span, weight) {
    if (weight < 0.02) return;
    const strong = weight >= 0.5;
    const share = strong ? 50 + 50 * weight : 80 * weight;
    span.style.background = `color-mix(in srgb, var(--heat) ${Math.round(share)}%, transparent)`;
    span.classList.add(strong ? 'strong' : 'faint');
    this.lit.push(span);
  }
}
