// The package's interface, which index.d.ts describes. It follows Emscripten's script in index.js,
// and passes every call to src/web/module as JSON.

export class RegardError extends Error {
  name = 'RegardError';
}

export class InputError extends RegardError {
  name = 'InputError';
}

const camelCase = name => name.replace(/[-_]([a-z])/g, (_, letter) => letter.toUpperCase());
const flagCase = name =>
    name.replaceAll('_', '-').replace(/[A-Z]/g, letter => `-${letter.toLowerCase()}`);
const isBytes = value =>
    ArrayBuffer.isView(value) || /ArrayBuffer/.test(value?.[Symbol.toStringTag]);
const asBytes = value => ArrayBuffer.isView(value) ?
    new Uint8Array(value.buffer, value.byteOffset, value.byteLength) :
    new Uint8Array(value);

function withCamelKeys(value) {
  if (Array.isArray(value)) return value.map(withCamelKeys);
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [camelCase(key), withCamelKeys(item)]));
}

const asWord = value =>
    value instanceof RegExp ? `${value.ignoreCase ? '(?i)' : ''}${value.source}` : String(value);

// [flag, [word, ...]] for each option that has a value.
function asFlags(options) {
  const words = value => typeof value !== 'object' || value instanceof RegExp ?
      [value] :
      (Symbol.iterator in value ? [...value] : Object.entries(value)).flat();
  return Object.entries(options ?? {})
      .filter(([, value]) => value !== undefined && value !== null)
      .map(([name, value]) => [flagCase(name), words(value).map(asWord)])
      .filter(([, given]) => given.length > 0);
}

async function compileDecoder(wasm) {
  if (wasm instanceof WebAssembly.Module) return wasm;
  if (isBytes(wasm)) return WebAssembly.compile(wasm);
  // Node's fetch reads no files. Bundlers are told to leave its import alone.
  if (globalThis.process?.versions?.node && !/^(https?|data|blob):/.test(wasm)) {
    const files = 'node:fs/promises';
    const {readFile} = await import(/* webpackIgnore: true */ /* @vite-ignore */ files);
    return WebAssembly.compile(await readFile(/^file:/.test(wasm) ? new URL(wasm) : wasm));
  }
  const response = await fetch(wasm);
  if (!response.ok) throw new Error(`the server said ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

let ownDecoder = null;

// Each model has an instance of its own, so the garbage collector frees it, and no fault spreads.
async function startDecoder(wasm) {
  try {
    const code = await (
        wasm ? compileDecoder(wasm) :
               ownDecoder ??= compileDecoder(new URL('index.wasm', import.meta.url)));
    return await new Promise((resolve, reject) => {
      const instantiateWasm = (imports, receive) =>
          void WebAssembly.instantiate(code, imports).then(receive).catch(reject);
      createDecoder({instantiateWasm}).then(resolve, reject);
    });
  } catch (cause) {
    ownDecoder = null;
    throw new RegardError(
        `cannot start index.wasm: ${cause.message}; give its address as the option wasm, ` +
            'in a browser from 2023 or later',
        {cause});
  }
}

// Messages name the program's flags, which are options here unless they are for training.
function inCallersWords(message) {
  return message.replace('--help-all', 'index.d.ts')
      .replace(/(?<!train\w* with )--([a-z][a-z-]*)/g, (_, name) => camelCase(name));
}

function callDecoder(decoder, entry, bytes) {
  const start = decoder._malloc(bytes.length + 1) >>> 0;
  if (start === 0) throw new RegardError('out of memory; use a smaller model, or one in int8');
  decoder.HEAPU8.set(bytes, start);
  const {value, error, is_input_error} =
      JSON.parse(decoder.UTF8ToString(decoder[entry](start, bytes.length) >>> 0));
  decoder._free(start);
  if (error === undefined) return value;
  const message = inCallersWords(error);
  throw is_input_error ? new InputError(message) : new RegardError(message);
}

export async function load(bytes, {wasm} = {}) {
  if (!isBytes(bytes)) {
    throw new InputError('load takes the bytes of a model; give it a Uint8Array or an ArrayBuffer');
  }
  const decoder = await startDecoder(wasm);
  const info = withCamelKeys(callDecoder(decoder, '_regard_open', asBytes(bytes)));
  // Half of a surrogate pair has no UTF-8.
  const whole = (_, value) =>
      typeof value === 'string' ? value.replace(/\p{Cs}/gu, '\ufffd') : value;
  const call = request => callDecoder(
      decoder, '_regard_call', new TextEncoder().encode(JSON.stringify(request, whole)));
  return {
    info,
    translate(sources, options) {
      const isOne = typeof sources === 'string';
      const items = isOne ? [sources] : sources;
      const results = withCamelKeys(call({job: 'translate', items, flags: asFlags(options)}));
      return isOne ? results[0] : results;
    },
    score: (items, options) => call({job: 'score', items, flags: asFlags(options)}),
    // For the page of `regard export`. It changes with that page, and is no part of the interface.
    _answerPage: question => call({job: 'page', question}),
  };
}
