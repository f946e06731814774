#include "serve/batcher.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <future>

#include "base/fail.h"

namespace regard::serve {
namespace {

using ::testing::ElementsAre;
using Texts = std::vector<std::string>;

// Its jobs give their items back, and fail on "bad". With one thread, hold() lets jobs pile up.
class Batching : public ::testing::Test {
 protected:
  Job job_of(const Texts& texts, const std::string& kind, std::future<Texts>& outcome) {
    const auto promise = std::make_shared<std::promise<Texts>>();
    outcome = promise->get_future();
    Job job{.kind = kind,
            .run = [this](std::span<const Item> items) { return run(items); },
            .is_abandoned = [this, kind] { return kind == "left" && has_left; },
            .finish =
                [promise](std::span<const Outcome> answers) {
                  Texts found;
                  for (const Outcome& answer : answers) {
                    found.push_back(std::get<Result>(answer).source);
                  }
                  promise->set_value(found);
                },
            .fail = [promise](const std::exception_ptr&) { promise->set_value({"failed"}); }};
    for (const std::string& text : texts) job.items.push_back({text});
    return job;
  }

  // The future is not valid if the job was refused.
  std::future<Texts> submit(Batcher& batcher, const Texts& texts, const std::string& kind = "") {
    std::future<Texts> outcome;
    return batcher.submit(job_of(texts, kind, outcome)) ? std::move(outcome) : std::future<Texts>();
  }

  void hold(Batcher& batcher, const Texts& texts = {"hold"}, const std::string& kind = "") {
    submit(batcher, texts, kind);
    is_held_.get_future().wait();
  }
  void release() { is_released_.set_value(); }

  // Each batch but the held one, as its items' first letters.
  Texts batches() {
    const std::lock_guard lock(mutex_);
    return batches_;
  }

  std::atomic<bool> has_left = false;

 private:
  std::vector<Outcome> run(std::span<const Item> items) {
    if (items.front().source == "hold") {
      is_held_.set_value();
      is_released_.get_future().wait();
    } else {
      const std::lock_guard lock(mutex_);
      std::string& batch = batches_.emplace_back();
      for (const Item& item : items) batch += item.source.front();
    }
    std::vector<Outcome> answers;
    for (const Item& item : items) {
      if (item.source == "bad") refuse("a bad item");
      answers.emplace_back(Result{item.source});
    }
    return answers;
  }

  std::promise<void> is_held_, is_released_;
  std::mutex mutex_;
  Texts batches_;
};

TEST_F(Batching, JobsOfOneKindShareABatch) {
  Batcher batcher(1, 8, 8);
  hold(batcher);
  auto first = submit(batcher, {"a"});
  auto other = submit(batcher, {"x"}, "other");
  auto second = submit(batcher, {"b", "cc"});
  release();
  EXPECT_THAT(first.get(), ElementsAre("a"));
  EXPECT_THAT(second.get(), ElementsAre("b", "cc"));
  EXPECT_THAT(other.get(), ElementsAre("x"));
  EXPECT_THAT(batches(), ElementsAre("acb", "x"));
}

TEST_F(Batching, ALargeJobTakesTurnsWithLaterOnes) {
  Batcher batcher(1, 2, 8);
  hold(batcher);
  auto large = submit(batcher, Texts(5, "a"));
  submit(batcher, {"x"}, "other");
  submit(batcher, {"b"});
  release();
  large.wait();
  EXPECT_THAT(batches(), ElementsAre("ab", "x", "aa", "aa"));
}

TEST_F(Batching, LongItemsGoApartAndFewAtATime) {
  Batcher batcher(1, 8, 8);
  hold(batcher);
  auto lengthy = submit(batcher, Texts(3, std::string(900, 'l')));
  submit(batcher, {"a"});
  release();
  lengthy.wait();
  EXPECT_THAT(batches(), ElementsAre("ll", "a", "l"));
}

TEST_F(Batching, ABadItemFailsItsOwnJobAloneAndEndsIt) {
  Batcher batcher(1, 3, 8);
  hold(batcher);
  auto before = submit(batcher, {"a"});
  auto bad = submit(batcher, {"z", "bad", "z"});
  auto after = submit(batcher, {"c"});
  release();
  EXPECT_THAT(before.get(), ElementsAre("a"));
  EXPECT_THAT(bad.get(), ElementsAre("failed"));
  EXPECT_THAT(after.get(), ElementsAre("c"));
  EXPECT_THAT(submit(batcher, {"d"}).get(), ElementsAre("d"));
  EXPECT_THAT(batches(), ElementsAre("abc", "a", "b", "c", "d"));
}

TEST_F(Batching, AFailureToFinishIsAFailure) {
  Batcher batcher(1, 8, 8);
  std::future<Texts> outcome;
  Job job = job_of({"a"}, "", outcome);
  job.finish = [](auto) { fail("no memory"); };
  ASSERT_TRUE(batcher.submit(std::move(job)));
  EXPECT_THAT(outcome.get(), ElementsAre("failed"));
}

TEST_F(Batching, AFullQueueRefusesUntilAJobIsAbandoned) {
  Batcher batcher(1, 8, 2);
  hold(batcher);
  submit(batcher, {"a"}, "left");
  EXPECT_FALSE(submit(batcher, {"b"}).valid());
  has_left = true;
  auto taken = submit(batcher, {"c"});
  release();
  ASSERT_TRUE(taken.valid());
  taken.wait();
  EXPECT_THAT(batches(), ElementsAre("c"));
}

TEST_F(Batching, AJobThatIsAbandonedHalfwayGivesUpItsRestAndItsPlace) {
  Batcher batcher(1, 1, 8);
  hold(batcher, {"hold", "a", "b"}, "left");
  has_left = true;
  release();
  submit(batcher, {"c"}).wait();
  EXPECT_THAT(batches(), ElementsAre("c"));
  EXPECT_EQ(batcher.counts().jobs, 0);
  EXPECT_EQ(batcher.counts().abandoned, 1);
}

TEST_F(Batching, ManyThreadsGiveEachJobItsOwnAnswersInOrder) {
  constexpr int kClients = 6;
  Batcher batcher(3, 4, kClients);
  const auto ask_often = [&](int client) {
    for (int round = 0; round < 200; ++round) {
      Texts texts;
      for (int i = 0; i < round % 11; ++i) texts.push_back(fmt::format("{}:{}", client, i * round));
      const bool is_bad = round % 13 == 0;
      if (is_bad) texts.emplace_back("bad");
      EXPECT_EQ(submit(batcher, texts, round % 3 == 0 ? "other" : "").get(),
                is_bad ? Texts{"failed"} : texts);
    }
  };
  std::vector<std::thread> clients;
  clients.reserve(kClients);
  for (int client = 0; client < kClients; ++client) clients.emplace_back(ask_often, client);
  for (std::thread& client : clients) client.join();
  EXPECT_EQ(batcher.counts().jobs, 0);
}

}  // namespace
}  // namespace regard::serve
