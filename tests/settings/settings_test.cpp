#include "settings/setting_list.h"

#include <gmock/gmock.h>

#include "commands/common/config_file.h"
#include "regard/error.h"
#include "support/refusal.h"
#include "support/scratch.h"

namespace regard {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

enum class Score { dot, general, concat };

struct Example {
  bool input_feeding = true;
  int beam_size = 5;
  int threads = 0;
  double dropout = 0.3;
  Duration max_time;
  std::string model = "out.regard";
  std::vector<std::string> references{"a"};
  std::vector<std::vector<std::string>> train;
  Score score = Score::general;

  void declare(SettingList& list) {
    list.add("input-feeding", input_feeding, "Feed attention back");
    list.group("Search");
    list.add("beam-size", beam_size, {1, 100}, "Hypotheses kept");
    list.add("threads", threads, {1, 64}, "");
    list.add("dropout", dropout, {0, 1}, "").tunable().needs("--input-feeding", [this] {
      return input_feeding;
    });
    list.add("max-time", max_time, "");
    list.add("model", model, "FILE", "");
    list.add("reference", references, "FILE", "");
    list.add("train", train, "PAIRS", "");
    list.add("score", score, {"dot", "general", "concat"}, "");
  }
};

using testing::refusal;

std::string refusal_of(const std::string& name, const std::string& value) {
  return refusal([&] { read_settings<Example>(Options().set(name, value)); });
}

TEST(Options, SetReplacesAddAppendsAndTheStrongerWins) {
  Options options{{"a", "1"}, {"b", "2"}};
  options.add("a", {"3", "4"}).set("b", "5");
  EXPECT_EQ(options.all().at("a"), (Options::Uses{{"1"}, {"3", "4"}}));
  options.override_with({{"a", "6"}, {"c", "7"}}).erase("c");
  EXPECT_EQ(options, (Options{{"a", "6"}, {"b", "5"}}));
}

TEST(Options, NearestNameIsCloseOrEmpty) {
  const std::vector<std::string> known{"train", "translate", "beam-size", "batch-size", "seed"};
  EXPECT_EQ(nearest_name("trian", known), "train");
  EXPECT_EQ(nearest_name("training", known), "train");
  EXPECT_EQ(nearest_name("beam", known), "beam-size");
  EXPECT_EQ(nearest_name("Batch_Size", known), "batch-size");
  EXPECT_EQ(nearest_name("colour", known), "");
  EXPECT_EQ(nearest_name("", known), "");
}

TEST(Settings, SetsOnlyWhatIsNamed) {
  Options options{{"input-feeding", "false"}, {"dropout", "1e-1"}, {"score", "DOT"}};
  options.add("train", {"a", "b"}).add("train", {"c"});
  options.add("reference", {"x", "y"}).add("reference", {"z"});
  const auto settings = read_settings<Example>(options);
  EXPECT_FALSE(settings.input_feeding);
  EXPECT_EQ(settings.dropout, 0.1);
  EXPECT_EQ(settings.score, Score::dot);
  EXPECT_EQ(settings.train, (Options::Uses{{"a", "b"}, {"c"}}));
  EXPECT_EQ(settings.references, (Options::Words{"x", "y", "z"}));
  EXPECT_EQ(settings.beam_size, 5);
}

TEST(Settings, ReadsDurations) {
  for (const auto& [text, seconds] :
       {std::pair("90s", 90), {"10m", 600}, {"1.5h", 5400}, {"7", 7}, {"0", 0}}) {
    EXPECT_EQ(read_settings<Example>({{"max-time", text}}).max_time.seconds, seconds);
  }
}

TEST(Settings, RefusalsNameTheFlagTheValueAndWhatIsAllowed) {
  for (const std::string bad : {"0", "101", "5x", "5.0", " 5", "", "99999999999"}) {
    EXPECT_EQ(refusal_of("beam-size", bad),
              "--beam-size must be a whole number from 1 to 100, not '" + bad + "'");
  }
  for (const char* bad : {"nan", "inf", "1e999", "0,5", "0.5 ", " 0.5", "-0.1", "1e", ""}) {
    EXPECT_THAT(refusal_of("dropout", bad), HasSubstr("a number from 0 to 1")) << bad;
  }
  for (const char* bad : {"-1s", "10ms", "h", "2d", "1e308h", ""}) {
    EXPECT_THAT(refusal_of("max-time", bad), HasSubstr("90s, 10m")) << bad;
  }
  EXPECT_EQ(refusal_of("score", "cos"), "--score must be dot, general or concat, not 'cos'");
  EXPECT_THAT(refusal_of("input-feeding", "maybe"), HasSubstr("true or false"));
  EXPECT_THAT(refusal([] {
                read_settings<Example>(Options().add("model", {"a", "b"}));
              }),
              HasSubstr("--model takes one value"));
}

TEST(Settings, SuggestsTheNearestName) {
  EXPECT_EQ(refusal_of("drpout", "0"), "unknown setting --drpout; did you mean --dropout?");
  EXPECT_THAT(refusal_of("colour", "0"), AllOf(HasSubstr("--colour"), Not(HasSubstr("mean"))));
}

TEST(Settings, ValuesReadBackExactly) {
  const Example changed{.dropout = 0.1 + 0.2,
                        .max_time = {1.0 / 3},
                        .model = "",
                        .references = {},
                        .score = Score::concat};
  const auto back = read_settings<Example>(values_of(changed), {.train = {{"old"}}});
  EXPECT_EQ(back.dropout, changed.dropout);
  EXPECT_EQ(back.max_time.seconds, changed.max_time.seconds);
  EXPECT_EQ(values_of(back), values_of(changed));
  EXPECT_TRUE(back.train.empty());
  EXPECT_FALSE(values_of(changed).contains("threads"));
}

TEST(Settings, DescribesThemInOrder) {
  const std::vector<OptionInfo> infos = describe_settings<Example>();
  ASSERT_EQ(infos.size(), 9U);
  EXPECT_EQ(infos[0].kind, OptionInfo::Kind::toggle);
  EXPECT_EQ(infos[0].group, "");
  EXPECT_EQ(infos[1].group, "Search");
  EXPECT_EQ(infos[1].default_value, "5");
  EXPECT_EQ(infos[2].default_value, "");
  EXPECT_EQ(infos[7].kind, OptionInfo::Kind::list);
  EXPECT_EQ(infos[8].placeholder, "dot|general|concat");
}

TEST(Settings, ANameIsDeclaredOnce) {
  Example settings;
  SettingList list;
  settings.declare(list);
  EXPECT_THROW(settings.declare(list), Error);
}

TEST(Layered, TheStrongerOriginWinsInAnyOrder) {
  Layered<Example> settings;
  settings.apply({{"beam-size", "7"}}, Origin::preset);
  settings.set(settings->beam_size, 8, Origin::data);
  settings.set(settings->threads, 2, Origin::data);
  settings.inherit(*settings, Example{.beam_size = 9, .threads = 3});
  EXPECT_EQ(settings->beam_size, 7);
  EXPECT_EQ(settings->threads, 3);
  EXPECT_EQ(settings.origin(settings->threads), Origin::model);
  settings.apply({{"beam-size", "6"}}, Origin::file);
  EXPECT_EQ(settings->beam_size, 6);
}

TEST(Layered, ACopyHasItsOwnFieldsAndTheSameOrigins) {
  Layered<Example> first;
  first.apply({{"beam-size", "7"}});
  Layered<Example> second = first;
  second.apply({{"threads", "2"}});
  EXPECT_TRUE(second.is_given(second->beam_size));
  EXPECT_EQ(second->threads, 2);
  EXPECT_EQ(first->threads, 0);
  EXPECT_THROW(second.origin(first->threads), Error);
}

TEST(Layered, OnlyADeliberateSettingIsWarnedOfWhenItHasNoEffect) {
  const auto warnings = [](const std::string& dropout, Origin origin) {
    Layered<Example> settings({.input_feeding = false});
    settings.apply({{"dropout", dropout}}, origin);
    return settings.unused();
  };
  const std::vector<std::string> expected{"--dropout has no effect without --input-feeding"};
  EXPECT_EQ(warnings("0.3", Origin::flag), expected);
  EXPECT_EQ(warnings("0.1", Origin::file), expected);
  EXPECT_TRUE(warnings("0.3", Origin::file).empty());
  EXPECT_TRUE(warnings("0.1", Origin::preset).empty());
}

TEST(Layered, TraitsDecideWhatIsOfferedAndWhatIsStructure) {
  Layered<Example> settings;
  EXPECT_TRUE(settings.structure().contains("score"));
  EXPECT_FALSE(settings.structure().contains("dropout"));
  settings[settings->score].offered_if(false);
  EXPECT_THAT(refusal([&] { settings.apply({{"score", "dot"}}); }), HasSubstr("unknown setting"));
  settings.mark_common(settings->threads);
  for (const OptionInfo& info : settings.describe())
    EXPECT_EQ(info.is_common, info.name == "threads");
}

class Config : public ::testing::Test {
 protected:
  Options read(std::string_view text) { return read_config(scratch_.write("run.toml", text)); }
  std::string refusal_of(std::string_view text) {
    return refusal([&] { read(text); });
  }

  testing::Scratch scratch_;
};

TEST_F(Config, TablesAreHeadingsAndArraysAreUses) {
  Options expected{{"beam-size", "4"}, {"dropout", "0.25"}, {"input-feeding", "false"}};
  expected.add("valid", {"a", "b"}).add("train", {"a", "b"}).add("train", {"c"});
  EXPECT_EQ(read("beam_size = 4\r\nvalid = ['a', 'b']\ntrain = [['a', 'b'], ['c']]\n"
                 "[model]\ndropout = 0.25\ninput-feeding = false"),
            expected);
}

TEST_F(Config, RefusalsNameTheFileAndLine) {
  EXPECT_THAT(refusal_of("a = 1\nb = oops\n"), HasSubstr("run.toml, line 2: not valid TOML"));
  EXPECT_THAT(refusal_of("a_b = 1\n[A]\na-b = 2\n"),
              HasSubstr("line 3: a-b is already set on line 1"));
  EXPECT_THAT(refusal_of("\na = 2020-01-01"), HasSubstr("line 2: a must be"));
  EXPECT_THAT(refusal_of("a = ['x', ['y']]"), HasSubstr("line 1: a must be"));
  EXPECT_THAT(refusal_of("config = 'other.toml'"), HasSubstr("cannot name another"));
  EXPECT_THAT(refusal([&] { read_config(scratch_.path("absent")); }), HasSubstr("absent"));
}

TEST_F(Config, RefusesWhatIsTooLargeOrTooDeep) {
  EXPECT_THAT(refusal_of(std::string(2 << 20, '\n')), HasSubstr("too large"));
  EXPECT_THAT(refusal_of("a = " + std::string(1000, '[')), HasSubstr("line 1"));
  std::string key = "a";
  for (int i = 0; i < 200'000; ++i) key += ".a";
  EXPECT_THAT(refusal_of(key + " = 1"), HasSubstr("line 1"));
}

TEST_F(Config, FlagsBeatTheFile) {
  struct WithConfig : Example {
    std::string config;
    void declare(SettingList& list) {  // NOLINT(bugprone-derived-method-shadowing-base-method)
      Example::declare(list);
      list.add("config", config, "FILE", "");
    }
  };
  const std::string path = scratch_.write("run.toml", "threads = 1\nbeam-size = 2\n");
  const auto settings = parse_settings<WithConfig>({{"config", path}, {"beam-size", "3"}});
  EXPECT_EQ(settings->threads, 1);
  EXPECT_EQ(settings->beam_size, 3);
  EXPECT_EQ(settings.origin(settings->threads), Origin::file);
  EXPECT_EQ(settings.origin(settings->beam_size), Origin::flag);
  EXPECT_EQ(settings.origin(settings->dropout), Origin::built_in);
}

TEST_F(Config, WrittenTomlReadsBack) {
  EXPECT_EQ(to_toml({{"a", "5"}, {"b", "true"}, {"c", "1e-05"}, {"d", "10m"}}),
            "a = 5\nb = true\nc = 1e-05\nd = \"10m\"\n");
  Options options = values_of(Example());
  options.add("odd", {"007", "1.50", "-0", "inf", "", "a\"b\\c\n\t\x01", "pʰ#", "1e+16", "+1"});
  options.add("odd", {"9007199254740993"}).add("odd", {}).set("a b", "c");
  EXPECT_EQ(read(to_toml(options)), options);
}

}  // namespace
}  // namespace regard
