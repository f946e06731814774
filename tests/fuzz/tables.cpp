// Users' tables in every format. An input's first line gives the file's ending and the flags.
#include <archive.h>
#include <archive_entry.h>

#include <array>
#include <map>

#include "base/unicode.h"
#include "fuzz/target.h"
#include "io/gzip.h"
#include "tables/captions/captions.h"
#include "tables/table_reader.h"
#include "tables/table_writer.h"

namespace regard::fuzz {
namespace {

std::string file_for(const Labelled& input) {
  std::string name = "table";
  for (const char* ending : {".tsv", ".csv", ".json", ".jsonl", ".tmx"}) {
    if (input.says(ending)) name = std::string("table") + ending;
  }
  return scratch().write(name, input.says("gzip") ? gzip(input.content) : input.content);
}

TableOptions options_for(const Labelled& input) {
  constexpr std::array kFormats{"auto",  "tsv",   "csv", "comma", "semicolon", "quoted",
                                "jsonl", "pipes", "tmx", "lines", "lexicon",   "conllu"};
  TableOptions options;
  for (size_t i = 0; i < kFormats.size(); ++i) {
    if (input.says(std::string("=") + kFormats[i])) options.format = static_cast<TableFormat>(i);
  }
  for (const char* encoding : {"utf-16le", "latin1"}) {
    if (input.says(encoding)) options.text.encoding = encoding;
  }
  if (input.says("header")) options.header = HeaderRow::yes;
  if (input.says("bare")) options.header = HeaderRow::no;
  if (input.says("source")) options.source_column = "2";
  if (input.says("target")) options.target_column = "de";
  if (input.says("tags")) options.features_column = "3";
  if (input.says("model")) options.model_has_tags = input.says("tags");
  if (input.says("languages")) options.source_language = "en", options.target_language = "de";
  return options;
}

std::string zipped(const std::map<std::string, std::string>& parts) {
  std::string bytes(size_t{1} << 16, '\0');
  size_t size = 0;
  archive* writer = archive_write_new();
  archive_write_set_format_zip(writer);
  archive_write_set_bytes_per_block(writer, 0);
  archive_write_open_memory(writer, bytes.data(), bytes.size(), &size);
  for (const auto& [name, content] : parts) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(content));
    archive_write_header(writer, entry);
    archive_write_data(writer, content.data(), content.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes.substr(0, size);
}

bool is_one_line(const std::string& text) {
  return is_valid_utf8(text) && text.find('\n') == text.npos;
}

// As `translate --format table` does if it is streamed, and otherwise as `train` does.
void read_table(const std::string& path, const TableOptions& options, bool streamed) {
  TableReader table(path, options, streamed ? NeededSides::source : NeededSides::both,
                    streamed ? ReadMode::streamed : ReadMode::whole);
  TableWriter writer(table, 1);
  for (TableRow row; table.next(row);) {
    expect(is_one_line(row.source) && is_one_line(row.target), "a side is one line of UTF-8");
    const std::vector<std::string> outputs(row.kind == RowKind::data ? 1 : 0, "=a, \"b\"");
    if (streamed) expect(is_valid_utf8(writer.write(row, outputs)), "a table comes back as UTF-8");
  }
  expect(is_one_line(table.note()), "the note is one line of UTF-8");
  table.warnings();
}

}  // namespace

std::vector<std::string> seeds() {
  using namespace std::string_literals;
  return {
      ".tsv\nMy words\n\nEnglish\tDeutsch\nhouse\tHaus\n\"tree\"\tBaum\textra\n",
      ".tsv header tags model\nlemma\tform\tfeatures\ngehen\tging\tV;PST\nsein\twar\tV\n",
      "=tsv bare source streamed\n1\tone\n2\ttwo\n3\tthree\n4\tfour\n5\tfive\n",
      "\nWort\tLaute\nab\tA B E\nce\tC E E\nde\tD E E\nef\tE F F\nge\tG E E\n",
      ".csv languages\n\uFEFFid,de,en\r\n1,\"a \"\"b\"\"\nc\",d\r\n2,é,f\r\nid,de,en\r\n",
      ".csv streamed gzip\nsep=;\nsource;target\na, b; c\n=d; e\n",
      "=semicolon latin1\ncaf\xE9; Kaffee\nth\xE9; Tee\n",
      "=quoted utf-16le\n\xFF\xFE"
      "a\0\t\0\"\0b\0\"\0\n\0"s,
      ".dict\n;;; notes\nread R IY1 D\nread(2) 0.5 R EH1 D # past\n",
      "=lexicon streamed\nread\t0.9\t0.1\t1.0\t1.0\tr i d\nred\tr e d\n",
      "\nread\t/rid/, /red/\n",
      "\n# text = a\n1-2\tau\t_\t_\t_\t_\t_\t_\t_\t_\n1\ta\tb\tADP\t_\tX=Y\t0\troot\t_\t_\n\n",
      "=pipes streamed\na b ||| c d\ne ||| f ||| g\n",
      "=lines streamed model\none line\n\nanother\n",
      "\n" + gzip("a\tb\n") + gzip("c\td\n"),
      "streamed\n# a comment\n,0,1\n0,a,b\n",
      ".csv\n| en | de |\n|---|---|\n| a | b |\n",
      "\n\x28\xB5\x2F\xFD\0\x58\x21\0\0a\tb\n"s,
      "\n" +
          zipped(
              {{"content.xml",
                "<document-content><body><spreadsheet><table name='S'><table-row "
                "number-rows-repeated='2'><table-cell><p>a<s c='2'/>b</p></table-cell><table-cell "
                "value='1'/></table-row></table></spreadsheet></body></document-content>"}}),
      "\n" + zipped({{"xl/workbook.xml",
                      "<workbook><sheets><sheet name='S' r:id='a'/></sheets></workbook>"},
                     {"xl/_rels/workbook.xml.rels",
                      "<Relationships><Relationship Id='a' Type='/worksheet' "
                      "Target='s.xml'/></Relationships>"},
                     {"xl/sharedStrings.xml", "<sst><si><r><t>a_x000D_</t></r></si></sst>"},
                     {"xl/styles.xml",
                      "<styleSheet><numFmts><numFmt numFmtId='164' formatCode='d "
                      "m'/></numFmts><cellXfs><xf numFmtId='164'/></cellXfs></styleSheet>"},
                     {"xl/s.xml",
                      "<worksheet><sheetData><row r='2'><c t='s'><v>0</v></c><c r='C2' "
                      "s='0'><v>45000.5</v></c></row></sheetData></worksheet>"}}),
      ".jsonl target\n{\"translation\": {\"en\": \"a\", \"de\": \"b\\n\"}, \"n\": 1.5}\n\n"
      "{\"translation\": {\"en\": true, \"de\": null}, \"more\": [1, [\"x\", {\"y\": 2}]]}\n",
      "streamed\n{\"source\": \"a\", \"tags\": [\"V\", \"PST\"]}\n{\"source\": \"b\"}\n",
      ".tmx languages\n<?xml version=\"1.0\"?><!DOCTYPE tmx [<!ENTITY e \"x\">]><tmx>"
      "<header srclang=\"en-US\"/><body><tu><tuv xml:lang=\"en-US\"><seg>a<bpt>b</bpt><hi>&e;&#233;"
      "</hi></seg></tuv><tuv lang=\"DE\"><seg><![CDATA[c]]></seg></tuv></tu><tu><tuv lang=\"fr\">"
      "<seg>d</seg></tuv></tu></body></tmx>",
      "captions .csv\nfile,caption 1,caption 2\na.jpg#0,\"A dog's 3.5 t-34, "
      "runs.\",犬。\nb.png,c\n",
      "captions .tsv\n7\ta.jpg\tone dog\n8\tb.jpg\ttwo dogs\n",
      R"(captions .json
{"info": {"a": [1]}, "annotations": [{"image_id": 1, "caption": "a\tb"}],
 "images": [{"id": 1, "file_name": "a.jpg"}, {"id": "x", "file_name": "b.jpg"}]})",
      R"(captions .json gzip
{"images": [{"filepath": "val", "filename": "a.jpg", "split": "restval", "cocoid": 3,
 "sentences": [{"tokens": ["a"], "raw": "A."}]}]})",
      "captions .json\n[{\"image_id\": 1, \"caption\": \"a\"}]",
  };
}

void exercise(std::string_view bytes) {
  const Labelled input(bytes);
  const std::string path = file_for(input);
  if (!input.says("captions")) return read_table(path, options_for(input), input.says("streamed"));
  for (const Caption& caption : read_captions({path}, options_for(input)).captions) {
    expect(is_one_line(caption.text) && is_one_line(plain_caption(caption.text)),
           "a caption is one line of UTF-8");
  }
}

}  // namespace regard::fuzz
