// Talking to the server. Addresses are relative, so the page works under any path of a proxy.

async function fetchJson(address, options = {}) {
  const response = await fetch(address, options).catch(() => {
    throw new Error('The server does not answer; is it still running?');
  });
  const body = await response.json().catch(() => ({error: `The server said ${response.status}.`}));
  if ('error' in body) throw new Error(body.error);
  return body;
}

function postForm(address, fields) {
  const body = new FormData();
  for (const entry of Object.entries(fields)) body.append(...entry);
  return fetchJson(address, {method: 'POST', body});
}

// The models, and the limits.
function connect() {
  return Promise.all([fetchJson('models'), fetchJson('frontend/settings')]);
}

function askToTranslate(fields) {
  return fetchJson('page/translate', {method: 'POST', body: JSON.stringify(fields)});
}

// Small and upright, in the form that the report's pictures have.
async function previewOf(file) {
  const bitmap = await createImageBitmap(file);
  const size = fitted(bitmap, 640);
  const sheet = html('canvas', size);
  sheet.getContext('2d').drawImage(bitmap, 0, 0, size.width, size.height);
  return {address: sheet.toDataURL(), ...size};
}
