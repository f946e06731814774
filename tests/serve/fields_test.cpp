#include "serve/http/fields.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/refusal.h"

namespace regard::serve {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::refusal;

const std::vector<FieldRule> kRules{
    {"q", FieldRule::Type::texts, FieldRule::Role::required},
    {"beam_size", FieldRule::Type::count, FieldRule::Role::option, "", {1, 8}},
    {"length_penalty", FieldRule::Type::number, FieldRule::Role::option, "", {0, 2}},
    {"document", FieldRule::Type::toggle}};

Fields checked(const std::string& body, const std::string& type = "") {
  Request request{"POST", "/", {{"content-type", type}}, body};
  Fields fields(request, 10);
  fields.check(kRules);
  return fields;
}

std::string refusal_of(const std::string& body, const std::string& type = "") {
  return refusal([&] { checked(body, type); });
}

TEST(Fields, AFormIsDecodedAsLooselyAsClientsWriteIt) {
  EXPECT_EQ(checked("q=a+b%2B%26%c3%A9=").text("q"), "a b+&é=");
  EXPECT_EQ(checked("&&%71=100% é %2&").text("q"), "100% é %2");
  EXPECT_EQ(checked("q=a%00b").text("q"), std::string("a\0b", 3));
  EXPECT_THAT(checked("q&q=b").texts("q"), ElementsAre("", "b"));
  EXPECT_TRUE(checked("q=&document=True").is_on("document"));
  EXPECT_THAT(refusal_of("q=%ff"), HasSubstr("not UTF-8"));
}

TEST(Fields, JsonKeepsListsApartAndTakesNullForNothing) {
  EXPECT_TRUE(checked(R"({"q": ["a"]})").is_list("q"));
  EXPECT_FALSE(checked(R"({"q": ["a"], "q": "b"})").is_list("q"));
  EXPECT_FALSE(checked(R"({"q": "a", "document": null})").has("document"));
  EXPECT_EQ(checked(R"({"x": {"q": 1, "y": [[]]}, "q": "a"})").text("q"), "a");
  EXPECT_EQ(checked(R"({"q": "", "beam_size": 3.0, "length_penalty": 1e-1})").options(kRules),
            (Options{{"beam-size", "3"}, {"length-penalty", "0.1"}}));
}

TEST(Fields, AValueOfAnotherTypeOrRangeIsRefusedByName) {
  for (const char* q : {"1", "true", "{}", "[null]", R"(["a", ["b"]])", R"([{}, "a"])"}) {
    EXPECT_THAT(refusal_of(fmt::format(R"({{"q": {}}})", q)), HasSubstr("'q' must be")) << q;
  }
  for (const char* beam : {"0", "9", "-1", "1.5", "true", "[]", "4294967297", R"("")", "1e99"}) {
    EXPECT_THAT(refusal_of(fmt::format(R"({{"q": "", "beam_size": {}}})", beam)),
                HasSubstr("'beam_size' must be a whole number from 1 to 8"))
        << beam;
  }
  EXPECT_THAT(refusal_of("q=&length_penalty=nan"), HasSubstr("'length_penalty'"));
  EXPECT_THAT(refusal_of(R"({"q": "", "document": "true"})"), HasSubstr("'document'"));
}

TEST(Fields, BrokenOrEndlessJsonIsRefused) {
  for (const char* body : {"[]", "\"q\"", "null"}) {
    EXPECT_THAT(refusal_of(body, "application/json"), HasSubstr("must be an object"));
  }
  EXPECT_THAT(refusal_of(R"({"q": "\ud800"})"), HasSubstr("not JSON"));
  EXPECT_THAT(refusal_of("{\"x\":" + std::string(200'000, '[')), HasSubstr("not JSON"));
  EXPECT_THAT(refusal_of(R"({"q": ["","","","","","","","","",""]})"), HasSubstr("10 values"));
}

TEST(Fields, PartsAreReadWholeWhateverTheyHold) {
  const std::string type = "Multipart/Form-Data; charset=utf-8; Boundary=\"x;y\"";
  const std::string body =
      "preamble\r\n--x;y\r\n"
      "content-disposition: form-data; filename=\"; name=no\"; name=q\r\nA: b\r\n\r\n"
      "\r\none --x;y\r\n\r\n--x;y \r\n"
      "Content-Disposition: form-data; name=\"q\"\r\n\r\n"
      "\r\n--x;y--";
  EXPECT_THAT(checked(body, type).texts("q"), ElementsAre("\r\none --x;y\r\n", ""));
  for (size_t cut = 1; cut < body.size(); ++cut) {
    EXPECT_THAT(refusal_of(body.substr(0, cut), type), HasSubstr("last boundary")) << cut;
  }
  EXPECT_THAT(refusal_of(body, "multipart/form-data"), HasSubstr("no boundary"));
}

}  // namespace
}  // namespace regard::serve
