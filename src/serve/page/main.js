// The desk: a model, what is typed or chosen for it, and its answer.

class Desk {
  constructor(models, limits) {
    Object.assign(this, {models, limits, model: models[0], isDocument: false, file: null});
    this.view = new AnswerView();
    this.output = new OutputView((source, prefix) => this.correct(source, prefix));
    this.asker = new Asker(isBusy => byId('answer').setAttribute('aria-busy', isBusy));
    byId('key').hidden = !limits.keyRequired;
    for (const id of ['text', 'features']) byId(id).addEventListener('input', () => this.update());
    byId('key').addEventListener('change', () => this.update());
    byId('picture').addEventListener('change', event => this.set({file: event.target.files[0]}));
    byId('document').accept = limits.supportedFilesFormat.join();
    byId('document').addEventListener('change', event => this.upload(event.target.files[0]));
    // Text that is dragged goes into the field as usual.
    const onFiles = (isOver, take) => event => {
      if (!event.dataTransfer.types.includes('Files')) return;
      event.preventDefault();
      byId('desk').classList.toggle('receiving', isOver);
      take?.(event.dataTransfer.files[0]);
    };
    const take = file => this.model.reads_pictures ? this.set({file}) : this.upload(file);
    furnish(
        document.documentElement,
        {ondragover: onFiles(true), ondragleave: onFiles(false), ondrop: onFiles(false, take)}, []);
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
    byId('upload').hidden = readsPictures || model.reads_tags || !this.limits.filesTranslation;
    byId('features').hidden = !model.reads_tags;
    const ways =
        [[false, `A ${model.reads_words ? 'word' : 'sentence'} a line`], [true, 'Running text']];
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
    this.ask(() => this.answer());
  }

  ask(question) {
    this.asker.ask(() => question().catch(error => this.show({error: error.message})));
  }

  fields() {
    return {model: this.model.name, api_key: byId('key').value};
  }

  upload(file) {
    if (!file || !this.limits.filesTranslation) return;
    this.ask(async () => {
      this.show({});
      fill(byId('download'), `Translating ${file.name}…`);
      const began = performance.now();
      const answer = await postForm('translate_file', {...this.fields(), file}).finally(() => {
        byId('document').value = '';
      });
      this.show({warnings: answer.warnings, began});
      const href = `download_file/${answer.translatedFileUrl.split('/').pop()}`;
      fill(
          byId('download'),
          html('a', {href, download: ''}, `Save the translation of ${file.name}`));
    });
  }

  correct(q, prefix) {
    this.ask(async () => {
      const fields = {...this.fields(), q, prefix, alternatives: 2, document: false};
      const {results} = await askToTranslate(fields);
      this.view.show(this.output.replace(q, results[0]), null);
    });
  }

  async answer() {
    const {model, file} = this;
    const fields = {...this.fields(), alternatives: 2};
    const began = performance.now();
    if (model.reads_pictures) {
      if (!file) return this.show({});
      const {caption, ...rest} = await postForm('page/caption', {...fields, image: file});
      return this.show({text: caption, ...rest, began, picture: await previewOf(file)});
    }
    const q = byId('text').value;
    if (q.trim() === '') return this.show({});
    const more =
        model.reads_tags ? {features: byId('features').value} : {document: this.isDocument};
    const {translatedText, ...rest} = await askToTranslate({...fields, q, ...more});
    this.show({text: translatedText, ...rest, began});
  }

  show({text = '', error = '', warnings = [], results = [], picture = null, began}) {
    const isCorrectable = !picture && !this.model.reads_tags;
    this.output.show(text, isCorrectable ? results : [], this.model);
    fill(byId('download'));
    fill(byId('error'), error);
    fill(byId('warnings'), warnings.map(warning => html('li', {}, warning)));
    fill(byId('time'), began ? `${Math.round(performance.now() - began)} ms` : '');
    this.view.show(results, picture);
  }
}

let desk = null;
followTheme(() => desk?.view.draw());
connect().then(
    ([models, limits]) => desk = new Desk(models, limits),
    error => fill(byId('error'), error.message));
