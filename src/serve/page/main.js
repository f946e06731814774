// The desk: a model, what is typed or chosen for it, and its answer.

class Desk {
  constructor(models, limits) {
    Object.assign(this, {models, limits, model: models[0], isDocument: false, file: null});
    this.view = new AnswerView();
    this.asker = new Asker(isBusy => byId('answer').setAttribute('aria-busy', isBusy));
    byId('key').hidden = !limits.keyRequired;
    for (const id of ['text', 'features']) byId(id).addEventListener('input', () => this.update());
    byId('key').addEventListener('change', () => this.update());
    byId('picture').addEventListener('change', event => this.set({file: event.target.files[0]}));
    furnish(
        byId('drop'), {
          ondragover: event => event.preventDefault(),
          ondrop: event => {
            event.preventDefault();
            this.set({file: event.dataTransfer.files[0]});
          },
        },
        []);
    this.set({});
  }

  set(changes) {
    Object.assign(this, changes);
    keepingFocus(document.querySelector('main'), () => this.draw());
    this.update();
  }

  draw() {
    const {models, model} = this;
    const readsPictures = model.reads_pictures;
    const languagesOf = ({source, target}) => source && target && `${source.name} → ${target.name}`;
    const label = one =>
        models.filter(other => languagesOf(other) === languagesOf(one)).length > 1 ?
        one.name :
        languagesOf(one) ?? one.name;
    const named = models.map(one => [one, label(one)]);
    fill(
        byId('models'),
        models.length > 1 ? choices('Model', named, model, one => this.set({model: one})) : null);
    fill(byId('from'), readsPictures ? 'Picture' : model.source?.name ?? 'Source');
    fill(byId('to'), readsPictures ? 'Caption' : model.target?.name ?? 'Output');
    byId('text').hidden = byId('count').hidden = readsPictures;
    byId('drop').hidden = !readsPictures;
    byId('features').hidden = !model.reads_tags;
    const ways = [[false, 'A sentence a line'], [true, 'Running text']];
    fill(
        byId('splitting'),
        readsPictures || model.reads_tags ?
            null :
            choices('Text', ways, this.isDocument, isDocument => this.set({isDocument})));
  }

  update() {
    const {length} = [...byId('text').value];
    const limit = counted(this.limits.charLimit, 'character');
    fill(byId('count'), length > 0 ? `${length.toLocaleString('en')} of ${limit}` : '');
    this.asker.ask(() => this.answer().catch(error => this.show({error: error.message})));
  }

  async answer() {
    const {model, file} = this;
    const fields = {model: model.name, alternatives: 2, api_key: byId('key').value};
    const began = performance.now();
    if (model.reads_pictures) {
      if (!file) return this.show({});
      const body = new FormData();
      for (const entry of Object.entries({...fields, image: file})) body.append(...entry);
      const {caption, ...rest} = await fetchJson('page/caption', {method: 'POST', body});
      return this.show({text: caption, ...rest, began, picture: await previewOf(file)});
    }
    const q = byId('text').value;
    if (q.trim() === '') return this.show({});
    const more =
        model.reads_tags ? {features: byId('features').value} : {document: this.isDocument};
    const body = JSON.stringify({...fields, q, ...more});
    const {translatedText, ...rest} = await fetchJson('page/translate', {method: 'POST', body});
    this.show({text: translatedText, ...rest, began});
  }

  show({text = '', error = '', warnings = [], results = [], picture = null, began}) {
    fill(byId('output'), text);
    fill(byId('error'), error);
    fill(byId('warnings'), warnings.map(warning => html('li', {}, warning)));
    fill(byId('time'), began ? `${Math.round(performance.now() - began)} ms` : '');
    this.view.show(results, picture);
  }
}

let desk = null;
followTheme(() => desk?.view.draw());
Promise.all([fetchJson('models'), fetchJson('frontend/settings')])
    .then(
        ([models, limits]) => desk = new Desk(models, limits),
        error => fill(byId('error'), error.message));
