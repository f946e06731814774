#include "fuzz/request.h"

#include <algorithm>

#include "base/unicode.h"
#include "documents/lines.h"
#include "documents/running_text.h"
#include "fuzz/target.h"
#include "serve/http/access.h"
#include "serve/routes/operation.h"

namespace regard::fuzz {
namespace {

using namespace serve;

Request as_request(std::string_view text) {
  Labelled line(text);
  Request request{.method = "POST", .target = std::string(line.label)};
  for (line = Labelled(line.content); !line.label.empty(); line = Labelled(line.content)) {
    const size_t colon = line.label.find(':');
    request.headers.emplace(line.label.substr(0, colon), line.label.substr(colon + 1));
  }
  request.body = line.content;
  return request;
}

void try_documents(std::string_view text) {
  const Document lines = read_as_lines(text);
  expect(lines.rebuild(lines.segments) == text.substr(text.starts_with("\uFEFF") ? 3 : 0),
         "lines go back together as they came");
  const Document document = read_running_text(text, "de");
  expect(std::ranges::none_of(document.segments, is_blank), "a sentence is not blank");
  expect(is_valid_utf8(document.rebuild(document.segments)), "a document comes back as UTF-8");
}

void read_as_server(Request request) {
  constexpr size_t kMostValues = 100;
  static const Access access({"key", {"example.org"}, {"https://example.org"}}, true);
  static const Operation translating = translate_operation({}), captioning = caption_operation({});
  const Operation& operation = request.path() == captioning.path ? captioning : translating;

  access.check_site(request);
  Fields fields(request, kMostValues, operation.reads_pictures ? "image" : "");
  if (!request.header("authorization").empty()) access.check_key(request, fields.text("api_key"));
  expect(std::ranges::all_of(fields.check(operation.fields), is_valid_utf8), "warnings are UTF-8");
  expect(fields.count("n_best", 1) >= 1, "a count that passed its check is within its range");
  // A refusal here would come only once the request had waited for its batch.
  const Options search = fields.options(operation.fields);
  try {
    read_settings<SearchSettings>(search);
  } catch (const InputError& error) {
    expect(false, error.what());
  }
  for (const std::string& text : fields.texts("q")) try_documents(text);
}

}  // namespace

std::vector<std::string> request_seeds() {
  return {
      "/translate?q=a+b%21%zz&n_best=2&document=True&typo\nhost:[::1]:5000\n\n",
      "/translate\nhost:a.localhost\norigin:https://example.org\nauthorization:Bearer key\n\n"
      "q=%23+Dr.+A.+kam,%0D%0Aund+ging.+Ja%3F&q=\uFEFF字。&length_penalty=1e-1",
      "/translate\ncontent-type:application/json; charset=utf-8\n\n"
      R"({"q": ["a\n- b", "\u00e9"], "beam_size": 3.0, "alignments": true, "source": null,)"
      R"( "source_units": "char", "more": {"a": [[1], -2]}, "length_penalty": 0.5})",
      "/translate\ncontent-type:multipart/form-data; a=\";\"; Boundary=\"xy\"\n\n"
      "before\r\n--xy\r\nContent-Disposition: form-data; filename=\"a;b\"; name=q\r\n\r\na\r\n"
      "--xy \r\nA: b\r\nContent-Disposition: form-data; name=\"format\"\r\n\r\ntext\r\n--xy--\r\n",
      "/caption?beam_size=2\nhost:127.0.0.1\ncontent-type:image/png\n\n\x89PNG",
  };
}

void try_request(std::string_view text) try {
  read_as_server(as_request(text));
} catch (const InputError&) {
  expect(is_valid_utf8(error_response(std::current_exception()).body), "a refusal is UTF-8");
  throw;
}

}  // namespace regard::fuzz
