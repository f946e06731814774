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
