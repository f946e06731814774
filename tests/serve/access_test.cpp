#include "serve/http/access.h"

#include <gtest/gtest.h>

namespace regard::serve {
namespace {

TEST(Access, OnlyTheWholeSecretMatches) {
  EXPECT_TRUE(matches_secret("abab", "abab"));
  for (const char* given : {"", "ab", "ababab", "bbab", "abac", "ABAB"}) {
    EXPECT_FALSE(matches_secret(given, "abab")) << given;
  }
}

TEST(Access, AWideServerAnswersToAnyNameUnlessItIsGivenSome) {
  const Request request{.headers = {{"host", "site.test"}}};
  EXPECT_NO_THROW(Access({}, false).check_site(request));
  EXPECT_THROW(Access({}, true).check_site(request), Rejection);
  EXPECT_THROW(Access({.hosts = {"ours.test"}}, false).check_site(request), Rejection);
}

TEST(Access, ItsOwnPageMayCallItThroughAProxy) {
  Request request{.headers = {{"host", "127.0.0.1:5000"}, {"origin", "https://ours.test"}}};
  EXPECT_THROW(Access({}, true).check_site(request), Rejection);
  EXPECT_NO_THROW(Access({.origins = {"*"}}, true).check_site(request));
  request.headers["sec-fetch-site"] = "same-origin";
  EXPECT_NO_THROW(Access({}, true).check_site(request));
}

}  // namespace
}  // namespace regard::serve
