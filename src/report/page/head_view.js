// Any one head of a Transformer's attention.

const HEAD_SITES = ['Source to source', 'Output to output', 'Output to source'];

// A decoder reads the token before the one that it writes, and a start mark before the first.
function headAttention({source, target}, map) {
  const read = ['<s>', ...target.slice(0, -1)];
  const [across, down] = [[source, source], [read, target], [source, target]][map.site];
  return Attention.unpack({source: across, target: down, rows: map.rows}, 0);
}

// `choice` has the site, layer and head that were last asked for, and outlasts the panel.
function headsPanel(heads, choice, name) {
  const controls = html('div', {class: 'head-choices'});
  const drawn = html('div');
  const draw = () => {
    let maps = heads.maps;
    const pick = (key, title, label) => {
      const values = [...new Set(maps.map(map => map[key]))];
      const value = values.includes(choice[key]) ? choice[key] : values[values.length - 1];
      maps = maps.filter(map => map[key] === value);
      return choices(title, values.map(each => [each, label(each)]), value, chosen => {
        choice[key] = chosen;
        draw();
      });
    };
    const buttons = [
      pick('site', 'Attention', site => HEAD_SITES[site]),
      pick('layer', 'Layer', layer => `Layer ${layer + 1}`),
      pick('head', 'Head', head => `Head ${head + 1}`),
    ];
    const [map] = maps;
    const attention = headAttention(heads, map);
    const reading = html('p', {class: 'reading muted', role: 'status'});
    const figure = new HeatMap(attention, focus => {
      figure.show(focus);
      fill(reading, describeFocus(attention, focus));
    }, `${HEAD_SITES[map.site]}: what is looked at along the top, and what looks down the side`);
    const title = `${name} ${HEAD_SITES[map.site]} layer ${map.layer + 1} head ${map.head + 1}`;
    keepingFocus(controls, () => fill(controls, buttons, saveButton(figure.drawing, title)));
    fill(drawn, reading, html('div', {class: 'drawing'}, figure.drawing));
  };
  const open = event => {
    choice.isOpen = event.target.open;
    if (choice.isOpen) draw();
  };
  return html(
      'details', {class: 'heads', open: choice.isOpen ? '' : undefined, ontoggle: open},
      html('summary', {}, 'Layers and heads'), controls, drawn);
}
