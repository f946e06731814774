// Stands in for the server's client.js: the model is in the page, and nothing leaves it.

// The decoder's own script comes last in the page, and hands over its `load`.
let takeDecoder = null;
const loader = new Promise(resolve => takeDecoder = resolve);
// In a file that was cut short, it never comes.
addEventListener('load', () => takeDecoder(null));
let ownModel = null;
let directions = [];

function unpacked(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream('gzip')))
      .arrayBuffer();
}

function introduce({title, licences}) {
  document.title = title;
  fill(document.querySelector('h1'), title);
  document.querySelector('main').append(html(
      'details', {id: 'licences', class: 'muted'},
      html('summary', {}, 'Made with Regard. The licences of its code'),
      html('pre', {}, licences)));
}

async function connect() {
  fill(byId('reach'), 'It works offline, and what you type stays here.');
  fill(byId('time'), 'Loading…');
  byId('upload').hidden = true;
  const load = await loader;
  try {
    const contents = JSON.parse(byId('contents').textContent);
    byId('contents').remove();
    introduce(contents);
    const [model, wasm] = await Promise.all([contents.model, contents.decoder].map(unpacked));
    ownModel = await load(model, {wasm});
    directions = contents.models;
  } catch (error) {
    fill(byId('time'));
    const cause = error.name === 'InputError' ? ` (${error.message})` : '';
    throw new Error(
        `The model did not open${cause}. The file may be damaged or cut short, ` +
        'or the browser from before 2023.');
  }
  return [directions, {charLimit: 5000, supportedFilesFormat: []}];
}

async function askToTranslate({model, q, ...rest}) {
  if ([...q].length > desk.limits.charLimit) throw new Error('The text is too long; shorten it.');
  // The page stands still while the model works, so it first shows what has been typed.
  await new Promise(resolve => setTimeout(resolve, 15));
  const {source, target, reads_words} = directions.find(({name}) => name === model);
  return ownModel._answerPage(
      {...rest, q, reads_words, 'source-language': source?.code, 'target-language': target?.code});
}
