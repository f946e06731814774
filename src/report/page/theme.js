// Light or dark, as the system prefers until the button is pressed. Figures carry their colours, so
// redraw() is called at the start and at each change.
function followTheme(redraw) {
  const setTheme = dark => {
    document.documentElement.dataset.theme = dark ? 'dark' : 'light';
    fill(byId('theme'), dark ? 'Light' : 'Dark');
    redraw();
  };
  const preference = matchMedia('(prefers-color-scheme: dark)');
  preference.addEventListener('change', () => setTheme(preference.matches));
  byId('theme').addEventListener(
      'click', () => setTheme(document.documentElement.dataset.theme !== 'dark'));
  setTheme(preference.matches);
}
