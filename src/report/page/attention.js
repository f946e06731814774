// One translation's attention. A row holds only the weights that are not 0, so a long sequence
// makes no source-by-target matrix.

class Attention {
  // `offset` is how many rows after a token's own its source is found.
  constructor(source, target, rows, offset, windows = null, positions = null) {
    Object.assign(this, {source, target, rows, offset, windows, positions});
  }

  static unpack(result, offset) {
    const token = packed => typeof packed === 'string' ?
        {text: packed, label: packed.replace(/^ /, '')} :
        {text: packed[0], label: packed[1]};
    const row = packed => ({start: packed[0], weights: packed.slice(1).map(w => w / 1000)});
    const [rows, columns] = result.grid ?? [];
    const place = (_, i) => `row ${Math.floor(i / columns) + 1}, column ${i % columns + 1}`;
    const source = result.source ?? Array.from({length: rows * columns}, place);
    return new Attention(
        source.map(token), result.target.map(token), result.rows.map(row), offset, result.windows,
        result.positions);
  }

  weight(row, position) {
    const {start, weights} = this.rows[row];
    return weights[position - start] ?? 0;
  }

  // The row that shows where a target token came from. EOS has no later one.
  rowOf(token) {
    return Math.min(token + this.offset, this.rows.length - 1);
  }

  link(token, position) {
    return this.weight(this.rowOf(token), position);
  }

  // As `regard align` has it: a source word gets the sum of its tokens' weights, and a target word
  // the mean of its tokens' rows.
  byWords() {
    const source = gatherWords(this.source);
    const target = gatherWords(this.target);
    const rows = target.words.map(({tokens}) => {
      const sums = new Map();
      for (const token of tokens) {
        const {start, weights} = this.rows[this.rowOf(token)];
        weights.forEach((weight, i) => {
          const word = source.wordOf[start + i];
          if (word >= 0) sums.set(word, (sums.get(word) ?? 0) + weight / tokens.length);
        });
      }
      const start = sums.size > 0 ? Math.min(...sums.keys()) : 0;
      const length = sums.size > 0 ? Math.max(...sums.keys()) + 1 - start : 0;
      return {start, weights: Array.from({length}, (_, i) => sums.get(start + i) ?? 0)};
    });
    return new Attention(source.words, target.words, rows, 0);
  }
}

// A token that is only a space belongs to no word, unless it is a subword that begins one.
function gatherWords(tokens) {
  const hasSpacedPieces = tokens.slice(0, -1).some(({text}) => /^\s+\S/.test(text));
  const words = [];
  let open = false;
  const wordOf = tokens.map(({text, label}, token) => {
    if (/^\s/.test(text)) open = false;
    if (/^\s+$/.test(text) && !hasSpacedPieces) return -1;
    if (!open) words.push({text: ' ', label: '', tokens: []});
    open = true;
    const word = words[words.length - 1];
    if (text.trim() !== '') {
      word.text += text.trim();
      word.label += text.startsWith('-') ? label : label.replace(/^[-◌]/, '');
    }
    word.tokens.push(token);
    return words.length - 1;
  });
  return {words, wordOf};
}
