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

// One question at a time. While it is out, only the latest of any further ones is kept, so fast
// typing costs little and answers never come out of order.
class Asker {
  // Calls onBusy(true) as it starts, and onBusy(false) once nothing is left to ask.
  constructor(onBusy) {
    this.onBusy = onBusy;
    this.next = null;
    this.isBusy = false;
  }

  // `question` is an async function that deals with its own failures.
  async ask(question) {
    this.next = question;
    if (this.isBusy) return;
    this.onBusy(this.isBusy = true);
    while (this.next) {
      const current = this.next;
      this.next = null;
      await current();
    }
    this.onBusy(this.isBusy = false);
  }
}

// Small and upright, in the form that the report's pictures have.
async function previewOf(file) {
  const bitmap = await createImageBitmap(file);
  const size = fitted(bitmap, 640);
  const sheet = html('canvas', size);
  sheet.getContext('2d').drawImage(bitmap, 0, 0, size.width, size.height);
  return {address: sheet.toDataURL(), ...size};
}
