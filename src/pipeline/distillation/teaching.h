#pragma once

#include <string>
#include <vector>

#include "data/text_corpus.h"
#include "engine/session.h"
#include "train/hyperparameters.h"

namespace regard {

// A teacher's answers for some sources, which a file keeps between sittings.
class Lessons {
 public:
  // `sources` must outlive it. They have their targets, but for those of plain text, which come
  // last. `teacher` tells one teacher from another.
  Lessons(std::string path, const TextCorpus& sources, std::string teacher);

  // Takes what an earlier sitting left, unless that was for other text or another teacher.
  bool load();
  // Goes on to the last source, or until it has worked for `allowed` in all, if that is not 0.
  // Throws Stopped if it is asked to stop.
  void teach(const Session& teacher, Duration allowed, Duration save_every, Listener& listener);

  size_t taught() const { return answers_.size(); }
  double seconds() const { return seconds_; }
  std::vector<TrainingPair> pairs() const;

 private:
  void answer_next(const Session& teacher, size_t count);
  void save() const;

  std::string path_;
  const TextCorpus* sources_;
  std::string key_;
  std::vector<std::string> answers_;  // empty where the teacher had nothing to add
  double seconds_ = 0;
};

}  // namespace regard
