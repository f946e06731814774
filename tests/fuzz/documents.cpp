// A document of any format. Its first line is its name.
#include <algorithm>

#include "base/unicode.h"
#include "faithful/inline_codes.h"
#include "formats/catalog_pairs.h"
#include "formats/formats.h"
#include "formats/zip.h"
#include "fuzz/target.h"
#include "regard/error.h"

namespace regard::fuzz {
namespace {

// With its words in reverse, and signs that mean something in one format or another.
std::string scrambled(const std::string& segment) {
  const StrippedText source = strip_codes(segment);
  const std::vector<std::string_view> slots = split_slots(source.text);
  std::string text = "\"ü\\ <&> *";
  std::vector<AttentionRow> attention(7);
  for (int s = static_cast<int>(slots.size()) - 1; s >= 0; --s) {
    attention.push_back({s, {0.7, 0.3}});
    text.append(" ").append(slots[s]);
  }
  std::string placed = place_codes(source, text, attention);
  expect(find_codes(placed).size() >= source.codes.size(), "no code is lost");
  return placed;
}

void try_rebuilding(const std::string& bytes, const DocumentOptions& options) {
  const Document document = read_document(bytes, options);
  const bool is_filled =
      options.format >= DocumentFormat::po && options.format <= DocumentFormat::tmx;
  // Some encodings have two ways to write a character.
  const bool is_plain = is_valid_utf8(bytes) && options.format != DocumentFormat::html;
  const std::string same = document.rebuild(document.segments);
  expect(is_filled || !(is_plain || options.is_fragment) || same == bytes,
         "what is not translated comes back as it was");
  expect(std::ranges::all_of(document.segments, is_valid_utf8), "a segment is UTF-8");

  std::vector<std::string> translations(document.segments.size());
  std::ranges::transform(document.segments, translations.begin(), scrambled);
  const std::string translated = document.rebuild(translations);
  if (options.format != DocumentFormat::po && options.format != DocumentFormat::json) return;
  try {
    read_document(translated, options);
  } catch (const InputError&) {
    expect(!is_plain, "a translation can be read again");
  }
}

}  // namespace

std::vector<std::string> seeds() {
  using namespace std::string_literals;
  return {
      "a.html\n<meta charset=latin1><title>A &amp; b</title><p>A <b>b <a href=x "
      "title='c'>d</a></b><br>e <code>f</code>.<sup>1</sup>"
      "<!-- g --><div translate=no>h<p translate=yes>i<img alt=j></div><script>k</script><svg/>",
      "fragment.html\n<ul><li><a>a</a> <a>#b</a><li>c &lt;g1&gt;<?php d ?><![CDATA[e]]> <f",
      "a.md\n---\na: b\n---\n# A {#b}\n> *a* **b** [c](d 'e') ![f][g] `h`\\\n> <b>i</b> <http://j> "
      "[g] \\* ~~k~~ &amp;[^1]\n\n"
      "|a|b|\n|-|-|\n|c|d|\n\n- [x] a\n\n<div>a</div>\n\n[g]: h\n",
      "a.srt\n1\n00:00:01,000 --> 00:00:02,000\n{\\an8}<i>a b,</i>\n<i>c</i>\n\n2\n00:00:02,000 "
      "--> 00:00:03,000\nd <b>e</b>.\n- JO: [f]\n♪ g ♪\n",
      "a.vtt\nWEBVTT\n\nNOTE a\n\nb\n00:01.000 --> 00:02.000 line:0\n<v A>a &amp; "
      "<c.b>c</c><00:01.500> d\n",
      "a.po\nmsgid \"\"\nmsgstr \"Content-Type: charset=UTF-8\\nPlural-Forms: nplurals=3; "
      "plural=n%10==1 && !(n>2) ? 0 : 1;\\n\"\n\n"
      "#, c-format\nmsgctxt \"a\"\nmsgid \"_a %d\\x41\\101\"\nmsgid_plural \"b c "
      "d\\n\"\n\"e\"\nmsgstr[0] \"\"\n#| msgid \"a\"\nmsgid \"E&xit\"\nmsgstr \"b\"\n",
      "a.mo\n\xDE\x12\x04\x95\0\0\0\0\1\0\0\0\x14\0\0\0\x1C\0\0\0\5\0\0\0\x24\0\0\0\3\0\0\0\x29\0\0\0c\4a\0bA\0B"s,
      R"(a.json
{"a": {"message": "b \"c\"\n", "description": "d"}, "@e": ["f", 1, null], "g": "\u00e9 <x1/>"})",
      "a.xlf\n<?xml version='1.0' "
      "encoding='UTF-8'?><xliff><file><body><group><trans-unit><source>a <g id='1'>b</g><x/><bpt "
      "id='2'>&lt;b></bpt>"
      "<![CDATA[c d]]><ept id='2'/><mrk "
      "mtype='seg'>e</mrk></source><target/></trans-unit><trans-unit><source>a</source><target>b</"
      "target></trans-unit></group></body></file></xliff>",
      "a.xlf\n<xliff version='2.0'><file><unit><segment><source>a <pc id='1'>b</pc><sc "
      "id='2'/>c<ec startRef='2'/></source></segment></unit></file></xliff>",
      "a.tmx\n<tmx><body><tu><tuv "
      "xml:lang='en'><seg>a<ph>&lt;br/></ph><hi>b</hi></seg></tuv></tu></body></tmx>",
      "a.docx\n<w:document><w:p><w:pPr/><w:r><w:rPr><w:b/></w:rPr><w:t>a</w:t><w:br/><w:tab/></"
      "w:r><w:hyperlink><w:r><w:t>b c</w:t></w:r></w:hyperlink>"
      "<w:r><w:fldChar w:fldCharType='begin'/></w:r><w:r><w:fldChar "
      "w:fldCharType='separate'/></w:r><w:sdt><w:sdtContent><w:r><w:t>d</w:t>"
      "<w:drawing><w:p><w:r><w:t>e</w:t></w:r></w:p></w:drawing></w:r></w:sdtContent></"
      "w:sdt><w:r><w:fldChar w:fldCharType='end'/></w:r></w:p></w:document>"};
}

void exercise(std::string_view bytes) {
  const Labelled input(bytes);
  const std::string name(input.label);
  std::string content(input.content);
  const DocumentFormat format = document_format_of(name);
  if (is_named_like_catalog(name)) {
    for (const CatalogPairs::Pair& pair : read_catalog_pairs(content, name, "").pairs)
      as_segment_pairs(pair.source, pair.target);
  }
  if (format == DocumentFormat::docx) {
    ZipWriter zip;
    zip.add("word/document.xml", content);
    content = std::move(zip).finish();
  }
  if (format > DocumentFormat::text)
    try_rebuilding(content, {format, name, "", "en", "de", input.says("fragment")});
}

}  // namespace regard::fuzz
