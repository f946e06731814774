#include "search/minimum_risk.h"

#include <gtest/gtest.h>

#include "metrics/metric.h"

namespace regard {
namespace {

TEST(MinimumRisk, GivesTheMeanOfTheMetricsOwnChrf) {
  const std::vector<DrawnText> texts{{"the cat sat on the mat", 3},
                                     {"ein Kätzchen saß", 1},
                                     {"the the cat", 2},
                                     {"at", 1},
                                     {"", 1}};
  const std::vector<double> found = expected_chrf(texts);
  const std::unique_ptr<Metric> chrf = make_metric("chrf");
  for (size_t i = 0; i < texts.size(); ++i) {
    double sum = 0;
    for (const auto& [text, draws] : texts)
      sum += draws * chrf->score(chrf->statistics(texts[i].text, std::vector{std::string(text)}));
    EXPECT_NEAR(100 * found[i], sum / 8, 1e-9) << texts[i].text;
  }
}

}  // namespace
}  // namespace regard
