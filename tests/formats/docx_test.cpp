#include <fmt/format.h>

#include "formats/documents.h"
#include "formats/zip.h"

namespace regard::testing {
namespace {

using ::testing::HasSubstr;

std::string body_of(std::string_view content) {
  return fmt::format("<w:document><w:p><w:pPr/>{}</w:p></w:document>", content);
}

Sample docx(std::string_view content) {
  ZipWriter zip;
  zip.add("word/document.xml", body_of(content));
  zip.add("../picture.png", "bytes");
  return {DocumentFormat::docx, std::move(zip).finish()};
}

std::string run(std::string_view text, std::string_view look = "") {
  return fmt::format("<w:r>{}<w:t xml:space=\"preserve\">{}</w:t></w:r>",
                     look.empty() ? "" : fmt::format("<w:rPr>{}</w:rPr>", look), text);
}

std::string xml_of(const std::string& zip) {
  return zip_member(zip, "word/document.xml", kMostDocumentBytes).value_or("");
}

TEST(Docx, JoinsRunsThatLookAlikeAndMovesTheOthers) {
  const std::string link = "<w:hyperlink r:id=\"1\">";
  const Sample sample =
      docx(run("The ol") + "<w:proofErr/>" + run("d ", "<w:lang/>") + run("dog", "<w:b/>") +
           run(" ") + link + run("sat", "<w:i/>") + "</w:hyperlink>");
  EXPECT_EQ(sample.segments(), Segments{"The old <g1>dog</g1> <g2><g3>sat</g3></g2>"});
  EXPECT_EQ(sample.unchanged(), sample.bytes);
  const std::string translated = sample.with({"<g2><g3>saß</g3></g2> & <g1>Hund</g1>"});
  EXPECT_EQ(xml_of(translated), body_of(link + run("saß", "<w:i/>") + "</w:hyperlink>" +
                                        run(" &amp; ") + run("Hund", "<w:b/>")));
  EXPECT_EQ(zip_member(translated, "../picture.png", 100), "bytes");
}

TEST(Docx, KeepsTabsFieldsAndTheTextBoxesInside) {
  const auto field = [](std::string_view part) {
    return fmt::format("<w:r><w:fldChar w:fldCharType=\"{}\"/></w:r>", part);
  };
  const std::string start =
      field("begin") + "<w:r><w:instrText>PAGE</w:instrText></w:r>" + field("separate");
  const auto box = [](const std::string& inside) {
    return "<w:r><w:drawing><w:p>" + inside + "</w:p></w:drawing></w:r>";
  };
  const Sample sample = docx(run("a") + "<w:r><w:tab/></w:r>" + run("page ") + start + run("3") +
                             field("end") + box(run("b")));
  EXPECT_EQ(sample.segments(), (Segments{"a", "page <g1>3</g1>", "b"}));
  EXPECT_EQ(xml_of(sample.with({"A", "<g1>3</g1>. Seite", "B"})),
            body_of(run("A") + "<w:r><w:tab/></w:r>" + start + run("3") + field("end") +
                    run(". Seite") + box(run("B"))));

  const std::string in_one_run =
      R"(<w:r><w:fldChar w:fldCharType="begin"/><w:fldChar w:fldCharType="end"/></w:r>)";
  const std::string citation = field("begin") +
                               "<w:r><w:instrText> ADDIN ZOTERO</w:instrText></w:r>" +
                               field("separate") + run("(Rice and Bell)") + field("end");
  EXPECT_EQ(docx(run("a ") + in_one_run + run(" b ") + citation + run(" c")).segments(),
            Segments{"a <m1/> b <x2/> c"});
}

TEST(Docx, IsRefusedIfDamagedOrABomb) {
  Sample cut = docx(run("a"));
  cut.bytes.resize(cut.bytes.size() / 2);
  EXPECT_THAT(cut.refused(), HasSubstr("file: the file is damaged"));
  EXPECT_THAT(docx("\n<w:r>").refused(),
              HasSubstr("file, word/document.xml, line 2: the XML is broken"));
  EXPECT_THAT(docx(std::string(40 << 20, ' ')).refused(), HasSubstr("swells"));
}

}  // namespace
}  // namespace regard::testing
